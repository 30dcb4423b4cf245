"""Keeps inspected text from being obeyed by a CI runner, which reads commands from a job's output.

GitHub's runner takes `::` after a line's leading space, and `##[` anywhere. Azure's takes `##vso[` anywhere.
"""

from __future__ import annotations

import re

# Both search as .NET does by default, which passes over invisible characters.
_GAP = r"[^\x00-\x7f]*"
_ANYWHERE = "(" + _GAP.join("##") + f"{_GAP}(?:{_GAP.join('vso')}{_GAP})?)" + r"\["
_AT_LINE_START = rf"(\n[^!-~\n]*):(?={_GAP}:.*:)"


def inert(text: str) -> str:
    """One character of each command is written as its escape, which in JSON means the same."""
    text = re.sub(_ANYWHERE, r"\1\\u005b", text)
    return re.sub(_AT_LINE_START, r"\1\\u003a", "\n" + text)[1:]


def annotation(runner: str, level: str, where: str, title: str, message: str) -> str:
    """The command that marks a line. `where` is `file:line`, a file, or empty."""
    file, line = (found[1], found[2]) if (found := re.fullmatch(r"(.*):(\d+)", where)) else (where, "")
    if runner == "github":
        properties = {"file": file, "line": line, "title": title}
        listed = ",".join(f"{key}={_escaped(each, '%25', ':,')}" for key, each in properties.items() if each)
        return f"::{level} {listed}::{_escaped(message, '%25')}\n"
    properties = {"type": level, "sourcepath": file, "linenumber": line}
    listed = "".join(f"{key}={_escaped(each, '%AZP25', ';]')};" for key, each in properties.items() if each)
    return f"##vso[task.logissue {listed}]{_escaped(f'{title}: {message}', '%AZP25')}\n"


def _escaped(text: str, percent: str, separators: str = "") -> str:
    codes = {ord(each): f"%{ord(each):02X}" for each in f"\r\n{separators}"}
    return inert(text).translate({**codes, ord("%"): percent})
