"""Reads what `pip freeze`, `pip list` and `uv pip list` print, claiming no more than such a list shows.

A line may hold a URL with a token in it. So only names, versions, digests and line numbers leave this module.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from urllib.parse import unquote

from harness_inspector.errors import InputError
from harness_inspector.notices import note
from harness_inspector.snapshot.fingerprint import seal
from harness_inspector.snapshot.known_requirements import REQUIREMENTS, required_by
from harness_inspector.snapshot.model import LEFT_OUT, PACKAGE_LIST, Snapshot
from harness_inspector.snapshot.values import digest
from harness_probes import families
from harness_probes.model import Finding, Outcome, ProbeRecord, observed, unverified
from harness_probes.names import normalise
from harness_probes.python.details import PackageDetails
from harness_probes.python.sources import source_finding
from harness_probes.redact import scrub
from harness_probes.registry import PROBES

FORMAT = "package-list"
SIZE_LIMIT = 4 << 20

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}"
_VERSION = r"[0-9][A-Za-z0-9.!+_-]{0,99}(?<![.!+_-])"
_PIN = re.compile(rf"({_NAME}) ?===? ?({_VERSION})(?:\s+#.*)?")
_FROM_URL = re.compile(rf"({_NAME}) @ (\S.*)")
_WHEEL = re.compile(rf"({_NAME}?)-([0-9][A-Za-z0-9.!+_]{{0,99}})(?:-[\w.]+){{3,4}}\.whl")
_UNPINNED = re.compile(rf"({_NAME}) ?(?:\[[\w, .-]*\])?\s*(?:(?:[<>;#]|[=~!]=).*)?")
_EDITABLE_ABOVE = re.compile(rf"# Editable .{{0,99}}\(({_NAME})==({_VERSION})\)")
_EGG = re.compile(rf"-e .*[#&]egg=({_NAME})(?:&.*)?")
_COMMENTED_OUT = re.compile(rf"#+ ?({_NAME})==")
_HEADER = re.compile(r"Package\s+Version(\s+(?:Build|Editable|Location|Installer|Latest)\b.*)?")
_ROW = re.compile(rf"({_NAME})\s+({_VERSION})(\s.*)?")
_COMMAND = re.compile(r"(?:.{0,200}[\s$>!%#/\\`])?pip[\d.]*(?:\.exe)? (?:freeze|list)\b(.*)")
# Any other option, or a pipe, may have filtered the list.
_HARMLESS_OPTIONS = re.compile(
    r"(?:\s+(?:--all|-v+|--verbose|-q|--system|--no-color|--disable-pip-version-check|2>&1"
    r"|--(?:format|python)[= ]\S+|2?> ?[^\s|]+))*`?:?"
)
_NOTICE = re.compile(
    r"\[notice\]|DEPRECATION:|(?i:warning):|You are using pip |You should consider upgrading "
    r"|Using Python \S+ environment at|Note: you may need to restart"
)
_SKIPPED_ONE = re.compile(r"Could not generate|Error parsing|Skipping|Ignoring(?! invalid distribution [-~])")
# GitHub Actions and Azure Pipelines time each line, and `gh run view --log` puts the job and step first.
# BuildKit gives each its step and seconds.
_LOG_PREFIX = re.compile(
    r"(?m)^(?:(?:[^\t\n]{1,200}\t[^\t\n]{1,200}\t)?\d{4}-\d\d-\d\dT[\d:.]{8,20}Z ?(?:#\d+ \d+\.\d+ )?|#\d+ \d+\.\d+ )"
)
_ONLY_LOCAL = re.compile(r"\s(?:-l|--local)\b")
_PROMPT = re.compile(r"(?:\(\S+\) )?(?:(?:\S+@\S+ ?\S*)?[$%#]|(?:PS )?(?:[A-Z]:\\|/)[^>]*>)")
# Our own pins and a compiled requirements file say what to install, and not all that is there.
_REQUIREMENTS_FILE = re.compile(r"# (?:Rebuild with: |via\b)|#.*\b(?:truncated|omitted)\b|# ?\.\.\.")

_NEVER_LISTED = ("argparse", "wsgiref")  # pip takes them for the standard library
_NOT_FROZEN = ("pip", "setuptools", "wheel", "distribute")
_ONLY_PACKAGES = "A package list shows only Python packages. Capture with harness-inspector to see the rest."
_NO_SOURCES = "A package list may not say which commit a package came from."
_MOST_LINES_NAMED = 5
_SHORTEST_FILTER = 3


@dataclass
class _Reading:
    command: str = "pip freeze"
    packages: dict[str, Finding] = field(default_factory=dict)
    sources: dict[str, Finding] = field(default_factory=dict)
    unpinned: dict[str, int] = field(default_factory=dict)  # the line of each name
    commented_out: dict[str, int] = field(default_factory=dict)
    foreign: list[int] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # why any package may be missing from the list
    left_out: list[str] = field(default_factory=list)  # the lines about a package that gave no finding
    repeated: set[str] = field(default_factory=set)
    header: str = ""
    has_rows: bool = False  # its header or its command says that columns follow

    def add(self, name: str, version: str | None, why: str = "", **details: Any) -> None:
        """The package is installed. Without a version, `why` says why that is not known."""
        id, known = families.PYTHON_PACKAGE + normalise(name), PackageDetails(name=name, **details)
        if id in self.packages:
            self.repeated.add(id)
        if id in self.packages and self.packages[id].value != version:
            version, why = None, "The list has it twice, with different versions."
        self.packages[id] = (
            observed(id, version, "imported", known) if version else unverified(id, why, "imported", known)
        )

    def add_source(self, name: str, url: str) -> None:
        if finding := source_finding(normalise(name), url, "imported"):
            self.sources[finding.id] = finding


def parse(content: bytes, name: str, saved_at: str) -> Snapshot | None:
    """None if it is no package list."""
    text = content.decode(json.detect_encoding(content), "replace").replace("\ufeff", "")
    text = re.sub(r"\x1b\[[0-9;]*m", "", re.sub(r"\r+\n?", "\n", text))
    text = _LOG_PREFIX.sub("", text)
    if content.strip() and _is_empty_output(text):
        raise InputError(f"{name} is not a snapshot. It lists no package. Give all that `pip list` prints.")
    reading = _Reading()
    _read_lines(_without_json(text, reading), reading)
    if len(reading.foreign) > len(reading.packages) + len(reading.unpinned):
        return None
    if len(reading.unpinned) > len(reading.packages):
        if not reading.packages and not re.search("[<>=]", text):
            return None  # mere words
        raise InputError(f"{name} is not a snapshot. It lists requirements. Give the output of `pip freeze`.")
    if not reading.packages:
        return None
    if max(1, len(reading.packages) // 4) < len(reading.repeated) < len(reading.packages):
        raise InputError(f"{name} holds several lists that differ, as after `>>`. Give one of them.")
    if not reading.doubts:
        reading.doubts += islice(_signs_of_a_filter(reading), 1)
    if reading.foreign:
        reading.doubts.append(f"Left out, and may name any package: {_lines(reading.foreign)}.")
    warnings = []
    if reading.unpinned:
        warnings.append(f"Left out as unpinned: {_lines([*reading.unpinned.values()])}.")
    if reading.doubts:
        warnings += [*dict.fromkeys(reading.doubts), "So no package is known to be absent."]
    if warnings:
        note(f"Warning: {name} was read in part. {' '.join(warnings)}")
    return seal(
        saved_at,
        {"name": reading.command, "version": ""},
        {"kind": PACKAGE_LIST},
        list(_probes(reading)),
        [*reading.packages.values(), *reading.sources.values()],
        imported={"format": FORMAT, "credit": "imported and dated by its file", **_left_out(reading)},
    )


def _left_out(reading: _Reading) -> dict[str, str]:
    """Two lists that differ only there are not known to be the same. A login or a query may be a secret."""
    lines = sorted(scrub(re.sub(r"//[^/]*@|\?.*", "", each)) for each in reading.left_out)
    return {LEFT_OUT: digest(lines)[:8]} if lines else {}


def _is_empty_output(text: str) -> bool:
    lines = (line.strip() for line in text.split("\n") if line.strip("- \t`"))
    frames = (_HEADER.fullmatch, _NOTICE.match, _COMMAND.fullmatch, _PROMPT.fullmatch)
    return all(line == "[]" or any(fits(line) for fits in frames) for line in lines)


def _signs_of_a_filter(reading: _Reading) -> Iterator[str]:
    """What the packages themselves show, where no command line was saved."""
    names = [id.removeprefix(families.PYTHON_PACKAGE) for id in reading.packages]
    named = {*names, *reading.unpinned, *reading.commented_out}
    for name in filter(REQUIREMENTS.__contains__, names):
        for other in required_by(name, reading.packages):
            if other not in named:
                yield (
                    f"By the catalog, {name} requires {other}, which is not in the list."
                    " Either the list was filtered or cut, or that install is broken."
                )
    if reading.command == "pip list" and all(
        each.read(PackageDetails).editable for each in reading.packages.values()
    ):
        yield "Every package in it is editable, as after `pip list -e`."
    for start in range(len(names[0]) - _SHORTEST_FILTER + 1) if names[1:] else ():
        part = names[0][start : start + _SHORTEST_FILTER]
        if all(part in each for each in names):
            yield f'Every name in it has "{part}", as after a filter such as grep.'


def _without_json(text: str, reading: _Reading) -> str:
    """Reads a list in JSON, and leaves the lines round it where they were."""
    start = re.search(r"(?m)^[ \t]*(\[)\s*\{", text)
    if not start:
        return text
    try:
        entries, end = json.JSONDecoder().raw_decode(text, start.start(1))
    except (ValueError, RecursionError):
        return ""
    if not all(isinstance(each, dict) and {"name", "version"} <= each.keys() for each in entries):
        return ""
    if any("channel" in each for each in entries):
        return ""  # conda's list, whose names are not those of Python packages
    reading.command = "pip list"
    for number, each in enumerate(entries, 1):
        name, version = each["name"], each["version"]
        if not (isinstance(name, str) and re.fullmatch(_NAME, name)):
            reading.doubts.append("An entry has no valid name.")
            continue
        is_version = isinstance(version, str) and re.fullmatch(_VERSION, version)
        why = f"Entry {number} of the list has no valid version."
        reading.add(name, version if is_version else None, why, editable="editable_project_location" in each)
        if "latest_version" in each:
            reading.doubts.append("It lists packages by whether they are outdated.")
    return text[: start.start()] + "\n" * text.count("\n", start.start(), end) + text[end:] + "\n"


def _read_lines(text: str, reading: _Reading) -> None:
    lines = [line.strip() for line in text.split("\n")]
    in_fence, above = False, ""
    if any(lines) and all((row := _ROW.fullmatch(line)) and "." in row[2] for line in lines if line):
        reading.command, reading.has_rows = "pip list", True
        reading.doubts.append("Its columns have no header, as after a filter such as grep.")
    for number, line in enumerate(lines, 1):
        if line.startswith(("```", "~~~")):
            in_fence = not in_fence
        elif not line or _PROMPT.fullmatch(line) or not line.strip("- \t"):
            continue
        elif number == len(lines) and not _NOTICE.match(line):
            _read_unfinished(line, number, reading)
        elif not (_read_package(line, above, reading) or _read_remark(line, number, reading)):
            match = _UNPINNED.fullmatch(line)
            # A word by itself may as well be a token, or stand for lines that were cut out.
            if match and scrub(match[1]) == match[1] and len(match[1]) < 32 and not reading.has_rows:
                reading.unpinned[normalise(match[1])] = number
                reading.left_out.append(line)
            else:
                reading.foreign.append(number)
                reading.left_out += [line] if line.startswith("-e ") or "://" in line else []
        above = line
    if in_fence:
        reading.doubts.append("Its code fence is not closed, so it may be cut off.")


def _read_unfinished(line: str, number: int, reading: _Reading) -> None:
    """pip ends every line, and `a==1.2` may be what is left of `a==1.26.4`."""
    why = f"Line {number} has no line break, so the list may be cut off. If it is whole, add one."
    reading.doubts.append(why)
    if (
        match := _PIN.fullmatch(line)
        or _FROM_URL.fullmatch(line)
        or (reading.has_rows and _ROW.fullmatch(line))
    ):
        reading.add(match[1], None, why)
        reading.left_out.append(" ".join(line.split()))
    elif re.search("[<>~]", line) and (match := _UNPINNED.fullmatch(line)):
        reading.unpinned[normalise(match[1])] = number


def _read_package(line: str, above: str, reading: _Reading) -> bool:
    if match := _PIN.fullmatch(line):
        reading.add(match[1], match[2])
    elif match := _FROM_URL.fullmatch(line):
        wheel = _WHEEL.fullmatch(unquote(re.split("[?#]", match[2])[0].rpartition("/")[2])[:300])
        version = wheel[2] if wheel and normalise(wheel[1]) == normalise(match[1]) else None
        why = "The list gives its source and no version. Save `pip list` instead."
        reading.add(match[1], version, why, notFromIndex=True)
        reading.add_source(match[1], match[2].split()[0])
    elif line.startswith("-e ") and (match := _EDITABLE_ABOVE.fullmatch(above)):
        reading.add(match[1], match[2], editable=True)
    elif match := _EGG.fullmatch(line):
        why = "The list gives no version of an editable package. Save `pip list` instead."
        reading.add(match[1], None, why, editable=True)
        reading.add_source(match[1], line.split()[1])
    elif reading.has_rows and (match := _ROW.fullmatch(line)):
        is_aligned = match.start(2) == reading.header.find("Version")
        has_room = not match[3] or not reading.header.endswith("Version")
        # A paste may lose the alignment, but "Showing 50 more" is no package.
        if not (has_room and (is_aligned or "." in match[2])):
            return False
        column = reading.header.find("Editable")
        reading.add(match[1], match[2], editable=column > 0 and bool(line[column : column + 1].strip()))
    else:
        return False
    return True


def _read_remark(line: str, number: int, reading: _Reading) -> bool:
    """Whether it is one of the lines that come with a list. Some show that the list is not whole."""
    if match := _HEADER.fullmatch(line):
        reading.command, reading.header, reading.has_rows = "pip list", line, True
        is_whole = "Latest" not in line
    elif _NOTICE.match(line):
        is_whole = not _SKIPPED_ONE.search(line)
    elif match := _COMMAND.fullmatch(line):
        is_whole = bool(_HARMLESS_OPTIONS.fullmatch(match[1]))
        if _ONLY_LOCAL.search(match[1]):
            reading.doubts.append(
                f"Line {number} has --local, which hides what a venv gets from the system's Python."
                " Save the list without it."
            )
        # A filter such as grep takes the header away.
        reading.has_rows = reading.has_rows or bool(re.search(r" list\b.*\|", line))
    elif line.startswith("#"):
        if match := _COMMENTED_OUT.match(line):
            reading.commented_out[normalise(match[1])] = number
        is_whole = not _REQUIREMENTS_FILE.match(line)
    else:
        return False
    if not is_whole and not reading.doubts:
        reading.doubts.append(f"Line {number} shows that it may not list every package.")
    return True


def _probes(reading: _Reading) -> Iterator[ProbeRecord]:
    for probe in PROBES:
        if rest := [
            cover for cover in probe.covers if cover not in (families.PYTHON_PACKAGE, families.PYTHON_SOURCE)
        ]:
            yield ProbeRecord(probe.id, probe.version, probe.safety, "skipped", rest, _ONLY_PACKAGES)
    version = next(probe.version for probe in PROBES if families.PYTHON_PACKAGE in probe.covers)
    doubt = " ".join(dict.fromkeys(reading.doubts)) or None
    outcome: Outcome = "partial" if doubt else "complete"
    yield ProbeRecord(FORMAT, version, "passive", outcome, [families.PYTHON_PACKAGE], doubt)
    # `pip list --format=freeze` writes a plain pin even for a package from a repository.
    yield ProbeRecord(
        f"{FORMAT}.sources", version, "passive", "partial", [families.PYTHON_SOURCE], _NO_SOURCES
    )

    # A list of pins that has pip in it came from `pip freeze --all`, `pip list` or uv.
    hides_installers = (
        reading.command == "pip freeze" and families.PYTHON_PACKAGE + "pip" not in reading.packages
    )
    unknown = {
        "unpinned": ([*reading.unpinned, *reading.commented_out], "The list names it without pinning it."),
        "hidden": (
            [*(_NOT_FROZEN if hides_installers else ()), *_NEVER_LISTED],
            f"`{reading.command}` leaves it out even where it is installed.",
        ),
    }
    for key, (names, reason) in unknown.items():
        # An unverified finding would say that the package is installed. A gap in the coverage does not.
        ids = [id for name in names if (id := families.PYTHON_PACKAGE + name) not in reading.packages]
        if ids:
            yield ProbeRecord(f"{FORMAT}.{key}", version, "passive", "partial", ids, reason, searched=[])


def _lines(numbers: list[int]) -> str:
    more = len(numbers) - _MOST_LINES_NAMED
    named = ", ".join(map(str, numbers[:_MOST_LINES_NAMED])) + (f" and {more:,} more" if more > 0 else "")
    return f"line {named}" if len(numbers) == 1 else f"lines {named}"
