"""What a project says that it needs: in a pyproject.toml, or in a script's inline metadata."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

from harness_inspector.fit.need import CALLED_OPTIONAL, Need
from harness_inspector.fit.sources import Project
from harness_inspector.requirements import files, python
from harness_inspector.snapshot.requirement_text import parse_requirement, parse_specifier
from harness_inspector.versions.schemes import leading_numbers
from harness_probes.encoding import decode_file

_CALLS_OPTIONAL = re.compile(r"(?i)\b(?:optional(?:ly)?|not required)\b")
_CALLS_NEEDED = re.compile(r"(?i)\b(?:no[nt][ -]optional|(?<!not )required|mandatory)\b")
_INVALID = "It is not a valid requirement or range."
# A run of signs is tried from its start alone, which keeps the search linear.
_POETRY_RANGE = r"(\^|~(?!=)|(?<![<>=!~])[<>=!~]*) ?(\d[\w.*]*)"


def needs_of_requirements(project: Project, file: str) -> Iterator[Need]:
    optional = cache(lambda path: _lines_called_optional(decode_file(project.read(path))))
    for line in files.read(file, project.read):
        name = python.shown(line.requirement) if line.requirement else "a line"
        is_optional = project.skill_file and line.number in optional(line.file)
        yield Need("requirement", name, line.file, line.number, line, CALLED_OPTIONAL if is_optional else "")


def _lines_called_optional(text: str) -> set[int]:
    """A comment on a line of its own speaks of the lines below it, as far as a blank line or the next comment."""
    found, above = set(), ""
    for number, line in enumerate(text.splitlines(), 1):
        wanted, _, comment = line.partition("#")
        if not wanted.strip():
            # A rule under a heading says nothing new.
            above = above if comment and not re.search(r"\w", comment) else comment
        elif _CALLS_OPTIONAL.search(said := f"{above[:200]} {comment[:200]}") and not _CALLS_NEEDED.search(
            said
        ):
            found.add(number)
    return found


_parsed = lru_cache(maxsize=4096)(parse_requirement)  # pages repeat their install lines


def requirement(text: str, file: str, line: int) -> Need:
    parsed = _parsed(text)
    if parsed is None:
        return Need("unread", "a dependency", file, line, _INVALID)
    return Need("requirement", python.shown(parsed), file, line, files.Line(file, line, parsed))


def inline_metadata(source: str) -> tuple[str, int] | None:
    """The TOML of a `# /// script` block, and the number of lines before it."""
    start = re.search(r"(?m)^# /// script[ \t]*\n((?:#.*\n?)*)", source)
    block, end, _ = f"\n{start[1]}".rpartition("\n# ///") if start else ("", "", "")
    return (
        (re.sub(r"(?m)^# ?", "", block[1:]), source.count("\n", 0, start.start(1))) if start and end else None
    )


def needs_of_toml(text: str, file: str, lines_before: int = 0) -> Iterator[Need]:
    if sys.version_info < (3, 11):
        yield Need(
            "unread",
            "TOML",
            file,
            lines_before + 1,
            "Python reads TOML from 3.11 on. Run fit with a later one.",
        )
        return
    import tomllib

    lines = _first_lines(text)

    def line_of(needle: str) -> int:
        return lines_before + lines.get(_before_a_quote(needle), 1)

    try:
        data = tomllib.loads(text)
        yield from _of_table(data, file, line_of)
    except (ValueError, RecursionError, TypeError, AttributeError) as error:
        at = re.search(r"at line (\d+)", str(error))
        line = lines_before + (int(at[1]) if at else 1)
        yield Need("unread", "TOML", file, line, "It is not valid TOML, or a field has the wrong type.")


def _first_lines(toml: str) -> dict[str, int]:
    """Where each key and each string first stands, which tomllib does not tell."""
    lines: dict[str, int] = {}
    for number, line in enumerate(toml.split("\n"), 1):
        key, equals, _ = line.partition("=")
        for text in (*([key.strip()] if equals else []), *line.split('"')[1:], *line.split("'")[1:]):
            lines.setdefault(_before_a_quote(text), number)
    return lines


def _before_a_quote(text: str) -> str:
    """The part of a string that is written alike in every way of quoting it."""
    return text.partition('"')[0].rstrip("\\")


def _of_table(data: dict[str, Any], file: str, line_of: Callable[[str], int]) -> Iterator[Need]:
    table = data.get("project", data)
    if "requires-python" in table:
        yield python_range(table["requires-python"], file, line_of("requires-python"))
    if not isinstance(table.get("dependencies", []), list):
        raise TypeError
    yield from (requirement(text, file, line_of(text)) for text in table.get("dependencies", ()))
    by_poetry = data.get("tool", {}).get("poetry", {}).get("dependencies", {})
    if by_poetry and "dependencies" not in table:
        for name, wanted in by_poetry.items():
            yield from _of_poetry(name, wanted, file, line_of(name))
    elif "dependencies" in table.get("dynamic", ()):
        hint = "They are not under [project]. Export them as a requirements file."
        yield Need("unread", "dependencies", file, line_of("dynamic"), hint)


def python_range(text: str, file: str, line: int) -> Need:
    specifier = parse_specifier(text)
    if specifier is None:
        return Need("unread", f"python{text}", file, line, _INVALID)
    return Need("python", f"python{text}", file, line, specifier)


def _of_poetry(name: str, wanted: Any, file: str, line: int) -> Iterator[Need]:
    if isinstance(wanted, list):
        yield Need("unread", name, file, line, "It has several constraints. Export a requirements file.")
        return
    table = {"version": wanted} if isinstance(wanted, str) else wanted
    versions = re.sub(_POETRY_RANGE, _poetry_range, " ".join(table.get("version", "").split()))
    versions = "" if versions == "*" else versions
    if name == "python":
        yield python_range(versions, file, line)
    elif not table.get("optional"):
        extras = f"[{','.join(table['extras'])}]" if table.get("extras") else ""
        marker = f"; {table['markers']}" if "markers" in table else ""
        need = requirement(name + extras + versions + marker, file, line)
        is_conditional = "python" in table or "platform" in table
        yield need._replace(doubt="It is only for some platforms or Pythons.") if is_conditional else need


def _poetry_range(match: re.Match[str]) -> str:
    """`^1.2` allows up to 2, `^0.2` up to 0.3, and `~1.2.3` up to 1.3."""
    sign, version = match.groups()
    if sign not in ("^", "~"):
        return f"{sign if sign.strip('=') else '=='}{version}"
    numbers = leading_numbers(version)
    first_set = next((index for index, each in enumerate(numbers) if each), len(numbers) - 1)
    raised = first_set if sign == "^" else min(1, len(numbers) - 1)
    return f">={version},<{'.'.join(map(str, [*numbers[:raised], numbers[raised] + 1]))}"
