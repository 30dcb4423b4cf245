"""What a project says that it needs: in a pyproject.toml, or in a script's inline metadata."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import Any

from harness_inspector.requirements import python
from harness_inspector.requirements.parsing import parse_requirement, parse_specifier
from harness_inspector.requirements.verdict import Verdict
from harness_inspector.snapshot.model import Snapshot

_INVALID = Verdict("unverified", "not read", "It is not a valid requirement or range.")

Declared = tuple[str, int, Verdict]  # what, on which line, and the verdict


def inline_metadata(source: str) -> tuple[str, int] | None:
    """The TOML of a `# /// script` block, and the number of lines before it."""
    start = re.search(r"(?m)^# /// script[ \t]*\n((?:#.*\n?)*)", source)
    block, end, _ = f"\n{start[1]}".rpartition("\n# ///") if start else ("", "", "")
    return (
        (re.sub(r"(?m)^# ?", "", block[1:]), source.count("\n", 0, start.start(1))) if start and end else None
    )


def judge_toml(text: str, lines_before: int, snapshot: Snapshot) -> Iterator[Declared]:
    if sys.version_info < (3, 11):
        yield "TOML", lines_before + 1, _unread("Python reads TOML from 3.11 on. Run fit with a later one.")
        return
    import tomllib

    def line_of(needle: str) -> int:
        quoted = re.search(
            rf"""(?m)["']{re.escape(needle[:40].partition('"')[0])}|^[ \t]*{re.escape(needle)}[ \t]*=""", text
        )
        return lines_before + 1 + (text.count("\n", 0, quoted.end()) if quoted else 0)

    try:
        data = tomllib.loads(text)
        for name, needle, verdict in _judge_table(data, snapshot):
            yield name, line_of(needle), verdict
    except (ValueError, RecursionError, TypeError, AttributeError) as error:
        at = re.search(r"at line (\d+)", str(error))
        line = lines_before + (int(at[1]) if at else 1)
        yield "TOML", line, _unread("It is not valid TOML, or a field has the wrong type.")


def _judge_table(data: dict[str, Any], snapshot: Snapshot) -> Iterator[tuple[str, str, Verdict]]:
    table = data.get("project", data)
    if "requires-python" in table:
        specifier = parse_specifier(table["requires-python"])
        verdict = _INVALID if specifier is None else python.judge_python(specifier, snapshot)
        yield f"python{table['requires-python']}", "requires-python", verdict
    if not isinstance(table.get("dependencies", []), list):
        raise TypeError
    for text in table.get("dependencies", ()):
        requirement = parse_requirement(text)
        name = python.shown(requirement) if requirement else "a dependency"
        yield name, text, python.judge(requirement, snapshot) if requirement else _INVALID
    by_poetry = set(data.get("tool", {}).get("poetry", {}).get("dependencies", ())) - {"python"}
    if "dependencies" in table.get("dynamic", ()) or (by_poetry and "dependencies" not in table):
        hint = "They are not under [project]. Export them as a requirements file."
        yield "dependencies", "dynamic", _unread(hint)


def _unread(hint: str) -> Verdict:
    return Verdict("unverified", "not read", hint)
