"""What bash runs and dash, the sh of Debian and Ubuntu, surely does not."""

from __future__ import annotations

import re
from typing import NamedTuple

from harness_probes.shell.syntax import Command, Function, Node


class Bashism(NamedTuple):
    what: str
    ends_the_shell: bool = True


def bashism(node: Node) -> Bashism | None:
    if isinstance(node, Function) and node.has_keyword:
        return Bashism("`function`")
    if not isinstance(node, Command) or not node.words:
        return None
    name, *rest = node.words
    if name in ("[[", "source"):
        return Bashism(f"`{name}`", ends_the_shell=False)
    if any(re.match(r"\w+\+?=\(", word) for word in node.words):
        return Bashism("an array")
    # Further into a word, it may be quoted or never expanded.
    if any(re.match(r'(?:\w+=)?"?\$\{(?:\w+|@)(?::\d|\[|/|\^|,)', word) for word in node.words):
        return Bashism("one of bash's forms of ${...}")
    if name == "trap" and any(re.fullmatch("SIG[A-Z12]+|ERR", word) for word in rest[1:]):
        return Bashism("`trap` with ERR or a name that starts with SIG", ends_the_shell=False)
    return None
