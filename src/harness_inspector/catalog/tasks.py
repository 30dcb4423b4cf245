"""What a sandbox can do. A task has several ways, and a way may need packages, programs and fonts together.

In tasks.json a way is its needs, separated by spaces. A need is a package, or starts with `program:`,
`office:`, `font:` or `ocr-language:`. `|` separates names of which one will do, and `*` is a wildcard.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from harness_inspector.catalog.conflicts import first_conflict
from harness_inspector.catalog.dependencies import first_damage, first_unmet, remains_of
from harness_inspector.files.resources import resource
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.details import Details

_PREFIXES = {
    "": families.PYTHON_PACKAGE,
    "program": families.PROGRAM,
    "office": families.OFFICE_PART,
    "font": families.FONT,
    "ocr-language": families.OCR_LANGUAGE,
}
FAMILIES = tuple(_PREFIXES.values())
_WILDCARDS = {"font": "a font for it", "ocr-language": "Tesseract language data"}
_NEED_A_TEMP_FOLDER = ("chromium", "chromium-browser", "google-chrome", "soffice", "libreoffice")
_MOST_ALTERNATIVES = 2
# A package list shows neither requirements nor files, so what it has is "listed", and never "installed".
ABLE = ("proven", "installed", "listed")
_BEST_FIRST = (*ABLE, "unknown", "failed", "missing")


class Task(NamedTuple):
    id: str
    title: str
    verbs: Sequence[str]
    asked_as: Sequence[str]  # each is groups of words joined by " + ", and needs a word of every group
    ways: Sequence[str]
    proofs: Sequence[str]  # the packages whose proof really does this task


class Need(NamedTuple):
    kind: str
    name: str
    status: str  # installed, missing or unknown
    version: str = ""
    why: str = ""
    is_in_doubt: bool = False  # it is there, and something that it requires is amiss

    @property
    def label(self) -> str:
        if self.kind == "office":
            return f"LibreOffice {self.name.title()}"
        return f"the {self.name} program" if self.kind == "program" else _WILDCARDS.get(self.kind, self.name)

    @property
    def with_version(self) -> str:
        return f"{self.label} {self.version}".strip()


class Way(NamedTuple):
    status: str
    needs: Sequence[Need]
    why: str

    @property
    def doubt(self) -> str:
        """Why it may not work, if all its parts are there."""
        unknown = [need for need in self.needs if need.status == "unknown"]
        return self.why if self.status == "unknown" and all(need.is_in_doubt for need in unknown) else ""

    @property
    def why_unknown(self) -> str:
        unseen = [need.label for need in self.needs if need.status == "unknown" and not need.is_in_doubt]
        return self.doubt or f"not looked at: {' and '.join(unseen)}"


class Ability(NamedTuple):
    task: Task
    status: str
    ways: Sequence[Way]  # the best first

    @property
    def doubt(self) -> str:
        return self.ways[0].doubt if self.status == "unknown" else ""


@cache
def load() -> list[Task]:
    return [Task(id, **entry) for id, entry in json.loads(resource("catalog/tasks.json")).items()]


def assess(task: Task, snapshot: Snapshot) -> Ability:
    def rank(way: Way) -> tuple[int, bool, bool]:
        """Among those that are missing, one that is partly there says the most."""
        has_no_part = all(need.status != "installed" for need in way.needs)
        return _BEST_FIRST.index(way.status), not way.doubt, has_no_part

    ways = sorted((_way(task, each, snapshot) for each in task.ways), key=rank)
    statuses = [way.status for way in ways]
    # A failed proof outweighs an alternative that is only known to be installed.
    return Ability(task, "failed" if "failed" in statuses and "proven" not in statuses else statuses[0], ways)


def _way(task: Task, text: str, snapshot: Snapshot) -> Way:
    needs = [_need(each, snapshot) for each in text.split()]
    if snapshot.value(families.TEMP_FOLDER) is False:
        needs = [_without_a_temp_folder(each, task, snapshot) for each in needs]
    main = needs[0].name
    proof = snapshot.value(families.PYTHON_PROOF + main) if main in task.proofs else None
    lacking = [need for need in needs if need.status == "missing"]
    unknown = [need for need in needs if need.status == "unknown"]
    if proof:
        return Way("proven", needs, "")
    if proof is False and all(need.why for need in lacking):
        return Way("failed", needs, snapshot.read(families.PYTHON_PROOF + main, Details).cause or "")
    if lacking:
        why = "needs " + " and ".join(f"{need.label}{need.why}" for need in lacking)
        return Way("missing", needs, f"{why} ({snapshot.absence})" if snapshot.is_package_list else why)
    if unknown:
        return Way("unknown", needs, f"{unknown[0].label}: {unknown[0].why}")
    return Way("listed" if snapshot.is_package_list else "installed", needs, "")


def _without_a_temp_folder(need: Need, task: Task, snapshot: Snapshot) -> Need:
    from harness_inspector.catalog.library_needs import SET_TMPDIR, USES_TEMP_FILES, lacks_temp_files

    writes = need.name in USES_TEMP_FILES and "read" not in task.verbs and lacks_temp_files(snapshot)
    if need.status != "installed" or not (writes or need.name in _NEED_A_TEMP_FOLDER):
        return need
    return need._replace(status="unknown", why=f"it needs a temp folder. {SET_TMPDIR[:-1]}", is_in_doubt=True)


def _need(text: str, snapshot: Snapshot) -> Need:
    kind, _, names = text.rpartition(":")
    prefix, choices = _PREFIXES[kind], names.split("|")
    if kind in _WILDCARDS:
        if any(_matches(name, choices) for name in snapshot.members(prefix)):
            return Need(kind, names, "installed")
        gap = snapshot.gap(prefix)
        return Need(kind, names, "unknown", why=gap.reason or "") if gap else Need(kind, names, "missing")
    options = [_named(kind, name, snapshot) for name in choices]
    return min(options, key=lambda need: _BEST_FIRST.index(need.status))


def _named(kind: str, name: str, snapshot: Snapshot) -> Need:
    id = _PREFIXES[kind] + name
    finding = snapshot.lookup(id) or remains_of(id, snapshot)
    if finding is None or snapshot.fault(finding.id):
        return Need(kind, name, "missing", why=", which is broken" if finding else "")
    if finding.status != "observed":
        return Need(kind, name, "unknown", why=finding.reason or "")
    if not kind and (unmet := first_unmet(snapshot, name)):
        needed = families.PYTHON_PACKAGE + unmet
        other = snapshot.lookup(needed) or remains_of(needed, snapshot)
        if snapshot.is_package_list:
            why = f"by the catalog it needs {unmet}, which the list does not show"
            return Need(kind, name, "unknown", why=why, is_in_doubt=True)
        if other and other.id not in snapshot.by_id:
            return Need(kind, name, "unknown", why=f"It needs {unmet}. {other.reason}")
        why = f", whose dependency {unmet} is {'broken' if other else 'absent'}"
        return Need(kind, name, "missing", why=f"{why} (by the catalog)" if snapshot.imported else why)
    if not kind and (damage := first_damage(snapshot, name)):
        return Need(kind, name, "unknown", str(finding.value), damage, is_in_doubt=True)
    if not kind and (conflict := first_conflict(snapshot, name)):
        return Need(kind, name, "unknown", str(finding.value), str(conflict), is_in_doubt=True)
    return Need(kind, name, "installed", "" if kind else str(finding.value))


def _matches(name: str, patterns: Sequence[str]) -> bool:
    from fnmatch import fnmatchcase

    return any(fnmatchcase(name.lower(), pattern) for pattern in patterns)


def instead_of(need: str, snapshot: Snapshot) -> str:
    """An installed way to do what a missing package, or `program:NAME`, is for."""
    kind, _, name = need.rpartition(":")
    found: dict[str, list[str]] = {}
    for task in [each for each in load() if name in " ".join(each.ways)]:
        best, *others = assess(task, snapshot).ways
        if best.status in ABLE and any(way.needs[0][:2] == (kind, name) for way in others):
            found.setdefault(best.needs[0].with_version, []).append(task.title)
    there = "listed" if snapshot.is_package_list else "installed"
    return " ".join(
        f'For "{titles[0]}", {way} is {there}.' for way, titles in list(found.items())[:_MOST_ALTERNATIVES]
    )
