"""The verdicts of `fit`, for people and as JSON."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Sequence
from typing import Any

from harness_inspector.document.model import (
    Bad,
    Badge,
    Block,
    Code,
    Document,
    Fold,
    Good,
    Line,
    Paragraph,
    Section,
    Table,
    Unknown,
    counted,
    joined,
)
from harness_inspector.fit.judging import TO_SUPPLY, WARNING, Item
from harness_inspector.fit.verdicts import Fit, Script
from harness_inspector.reports.wording import identity, inspected, provenance, which_and_when
from harness_inspector.requirements.verdict import Status, worst

_HEADLINES = {"pass": Good("Fits"), "fail": Bad("Does not fit"), "unverified": Unknown("Cannot tell")}
_VERDICTS = {"fail": Bad("does not fit"), "unverified": Unknown("cannot tell"), "pass": Good("fits")}
_SECTIONS = {
    "fail": "Missing",
    "unverified": "Not verified",
    TO_SUPPLY: "For you to supply",
    WARNING: "Warnings",
    "excused": "Not counted",
    "pass": "Met",
}
_BADGES = {"fail": Bad("missing"), "unverified": Unknown("unverified"), "pass": Good("met")}
_COLUMNS = ("Verdict", "Kind", "Needs", "Found", "Where", "Note")
_CAVEAT = "The skill's own code was not run."
_MOST_CAUSES = 3

_Groups = dict[str, dict[tuple[str, ...], list[Item]]]


def overall(fits: Sequence[Fit]) -> Status:
    return worst(each.status for each in fits)


def document(fits: Sequence[Fit]) -> Document:
    return _document(fits)._replace(
        about=f"In {which_and_when({each.sandbox: each.snapshot for each in fits})}"
    )


def _document(fits: Sequence[Fit]) -> Document:
    sandboxes = {each.sandbox: each.snapshot for each in fits}
    about: list[Block] = [
        Paragraph(
            [f"{name}: " if len(sandboxes) > 1 else "Snapshot: ", *provenance(each), f". {inspected(each)}"]
        )
        for name, each in sandboxes.items()
    ]
    about.append(Paragraph(_CAVEAT))
    if len(fits) == 1:
        return _of_one(fits[0], about)
    ranked = sorted(fits, key=lambda each: list(_VERDICTS).index(each.status))
    tallies: list[Block] = [
        Paragraph(f"{name}: {_tally([each for each in fits if each.sandbox == name])}.") for name in sandboxes
    ]
    headline = Paragraph([_HEADLINES[overall(fits)], f": {_tally(fits)}." if len(sandboxes) == 1 else "."])
    table = _by_skill(ranked) if len(sandboxes) == 1 else _by_sandbox(ranked, list(sandboxes))
    details = [
        Fold(
            [_VERDICTS[each.status], f" {each.path}", f" in {each.sandbox}" if len(sandboxes) > 1 else ""],
            _all_but_met(each),
            optional=True,
        )
        for each in ranked
    ]
    advice = Paragraph("For all that one skill needs, run fit on its folder.")
    lead = [headline, *(tallies if len(sandboxes) > 1 else ()), *about]
    return Document("Fit", lead, [Section("Skills", [table, advice, *details])])


def _of_one(fit: Fit, about: list[Block]) -> Document:
    groups = _grouped(fit.items)
    counts = [
        f"{len(groups[group]):,} {title.lower()}" for group, title in _SECTIONS.items() if groups[group]
    ]
    summary = f": {', '.join(counts) or 'it needs nothing of the sandbox'}."
    sections = [
        Section(title, [_table(fit, group, groups)]) for group, title in _SECTIONS.items() if groups[group]
    ]
    if len(fit.scripts) > 1:
        summary += f" {_scripts_that_fit(fit.scripts)} scripts fit."
        rows = [
            (
                _VERDICTS[each.status],
                Code(_inside(fit, each.file)),
                _causes(each.items, each.status),
                each.excuse,
            )
            for each in sorted(
                fit.scripts, key=lambda each: (bool(each.excuse), list(_VERDICTS).index(each.status))
            )
        ]
        first = sum(bool(groups[each]) for each in ("fail", "unverified", TO_SUPPLY, WARNING))
        sections.insert(
            first, Section("Scripts", [Table(("Verdict", "Script", "Lacks", "Not counted as it is"), rows)])
        )
    headline = Paragraph([_HEADLINES[fit.status], f"{summary} {_without(fit)}".rstrip()])
    return Document("Fit", [headline, *about], sections)


def _without(fit: Fit) -> str:
    names = "".join(_first_few(fit.goes_without))
    return f"It goes on without {names}, so its result may lack a part." if names else ""


def _tally(fits: Sequence[Fit]) -> str:
    counts = Counter(each.status for each in fits)
    words: dict[Status, str] = {"fail": "not fitting", "unverified": "undecided", "pass": "fitting"}
    return f"{counted(len(fits), 'skill')}, with " + ", ".join(
        f"{counts[each]:,} {word}" for each, word in words.items() if counts[each]
    )


def _scripts_that_fit(scripts: Sequence[Script]) -> str:
    return f"{sum(each.status == 'pass' for each in scripts):,} of {len(scripts):,}"


def _by_skill(fits: Sequence[Fit]) -> Table:
    names = _names(fits)
    rows = [
        (
            _VERDICTS[each.status],
            Code(names[each.path]),
            _scripts_that_fit(each.scripts) if each.scripts else "",
            *_cause(each),
        )
        for each in fits
    ]
    return Table(("Verdict", "Skill", "Scripts that fit", "Cause", "Note"), rows)


def _by_sandbox(fits: Sequence[Fit], sandboxes: list[str]) -> Table:
    cells: dict[tuple[str, str], Line] = {
        (each.path, each.sandbox): [_VERDICTS[each.status], " ", *_in_brief(each)] for each in fits
    }
    rows = [(Code(name), *(cells[path, each] for each in sandboxes)) for path, name in _names(fits).items()]
    return Table(("Skill", *sandboxes), rows)


def _in_brief(fit: Fit) -> list[str]:
    if fit.status == "pass" and fit.goes_without:
        return ["without ", *_first_few([*map(Code, fit.goes_without)])]
    return _causes(fit.items, fit.status)


def _names(fits: Sequence[Fit]) -> dict[str, str]:
    """Skills that share a name are told apart by their paths."""
    names = {each.path: each.name for each in fits}
    counts = Counter(names.values())
    return {path: name if counts[name] == 1 else path for path, name in names.items()}


def _cause(fit: Fit) -> tuple[Line, str]:
    if fit.status == "pass":
        supplied = list(dict.fromkeys(each.name for each in fit.items if _group(each) == TO_SUPPLY))
        to_supply = f"Supply {', '.join(supplied[:_MOST_CAUSES])}." if supplied else ""
        return "", f"{_without(fit)} {to_supply}".strip()
    lacking = [each for each in fit.items if _group(each) == fit.status]
    best = max(lacking, key=lambda each: (each.kind == "upload", each.verdict.has_alternative))
    return _causes([best, *lacking], fit.status), best.verdict.hint


def _causes(items: Sequence[Item], status: Status) -> list[str]:
    lacking = (each for each in items if _group(each) == status != "pass")
    names = list(
        dict.fromkeys("the network" if each.kind == "network" else Code(each.name) for each in lacking)
    )
    return _first_few(names)


def _first_few(names: Sequence[str]) -> list[str]:
    more = len(names) - _MOST_CAUSES
    return [*joined(names[:_MOST_CAUSES]), *([f" and {more:,} more"] if more > 0 else [])]


def _group(item: Item) -> str:
    status = item.verdict.status
    if status == "pass" or item.excuse in (TO_SUPPLY, WARNING):
        return "pass" if status == "pass" else item.excuse
    return "excused" if item.excuse or status == "skip" else status


def _grouped(items: Sequence[Item]) -> _Groups:
    groups: _Groups = {group: {} for group in _SECTIONS}
    for item in items:
        group = _group(item)
        name = "" if item.verdict.is_routine else item.name
        excuse = "" if group == "pass" else item.excuse
        groups[group].setdefault((item.kind, name, item.verdict.found, excuse), []).append(item)
    return groups


def _all_but_met(fit: Fit) -> list[Block]:
    groups = _grouped(fit.items)
    rows = [row for group in _SECTIONS if group != "pass" for row in _table(fit, group, groups).rows]
    return [Table(_COLUMNS, rows) if rows else Paragraph("All that it needs is there.")]


def _table(fit: Fit, group: str, groups: _Groups) -> Table:
    rows: list[Sequence[Line]] = []
    for (_, name, *_), items in groups[group].items():
        first, file = items[0], _inside(fit, items[0].file)
        where = [
            Code(f"{file}:{first.line}" if first.line else file),
            f" and {len(items) - 1:,} more" if items[1:] else "",
        ]
        needs = Code(name) if name else counted(len({each.name for each in items}), "module")
        badge = _BADGES.get(group) or Badge(first.excuse or "not needed")
        rows.append((badge, first.kind, needs, first.verdict.found, where, first.verdict.hint))
    return Table(_COLUMNS, rows)


def _inside(fit: Fit, file: str) -> str:
    return file.removeprefix(f"{fit.path}/") if file != fit.path else posixpath.basename(file)


def data(fits: Sequence[Fit]) -> dict[str, Any]:
    projects = [
        {
            "name": fit.name,
            "path": fit.path,
            "status": fit.status,
            "snapshot": fit.sandbox,
            "goesWithout": list(fit.goes_without),
            "scripts": [
                {"file": each.file, "status": each.status, "excuse": each.excuse} for each in fit.scripts
            ],
        }
        for fit in fits
    ]
    needs = [
        {
            "kind": each.kind,
            "name": each.name,
            "file": each.file,
            "line": each.line,
            "status": each.verdict.status,
            "found": each.verdict.found,
            "hint": each.verdict.hint,
            "excuse": each.excuse,
            "project": fit.path,
            "snapshot": fit.sandbox,
        }
        for fit in fits
        for each in fit.items
    ]
    return {
        "status": overall(fits),
        "snapshot": identity(fits[0].snapshot),
        "projects": projects,
        "needs": needs,
    }
