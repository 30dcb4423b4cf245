"""The verdicts of `fit`, for people and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from harness_inspector.document.model import (
    Bad,
    Badge,
    Code,
    Document,
    Good,
    Line,
    Paragraph,
    Section,
    Table,
    Unknown,
    counted,
)
from harness_inspector.fit.judging import Item
from harness_inspector.fit.verdicts import overall
from harness_inspector.reports.wording import identity, inspected, provenance
from harness_inspector.snapshot.model import Snapshot

_HEADLINES = {"pass": Good("Fits"), "fail": Bad("Does not fit"), "unverified": Unknown("Cannot tell")}
_SECTIONS = {"fail": "Missing", "unverified": "Not verified", "excused": "Not counted", "pass": "Met"}
_BADGES = {"fail": Bad("missing"), "unverified": Unknown("unverified"), "pass": Good("met")}
_CAVEAT = (
    "Nothing was run. What a library itself needs at run time, such as a model or a browser, is not seen."
)


def _group(item: Item) -> str:
    status = item.verdict.status
    return "pass" if status == "pass" else "excused" if item.excuse or status == "skip" else status


def document(items: Sequence[Item], snapshot: Snapshot) -> Document:
    grouped: dict[str, dict[tuple[str, ...], list[Item]]] = {group: {} for group in _SECTIONS}
    for item in items:
        group = _group(item)
        name = "" if item.verdict.is_routine and group == "pass" else item.name
        excuse = "" if group == "pass" else item.excuse
        grouped[group].setdefault((item.kind, name, item.verdict.found, excuse), []).append(item)
    columns = ("Verdict", "Kind", "Needs", "Found", "Where", "Note")
    sections = [
        Section(
            title,
            [Table(columns, [_row(group, name, each) for (_, name, *_), each in grouped[group].items()])],
        )
        for group, title in _SECTIONS.items()
        if grouped[group]
    ]
    counts = ", ".join(
        f"{len(grouped[group]):,} {title.lower()}" for group, title in _SECTIONS.items() if grouped[group]
    )
    lead = [
        Paragraph([_HEADLINES[overall(items)], f": {counts}."]),
        Paragraph(["Snapshot: ", *provenance(snapshot), f". {inspected(snapshot)}"]),
        Paragraph(_CAVEAT),
    ]
    return Document("Fit", lead, sections)


def _row(group: str, name: str, items: Sequence[Item]) -> Sequence[Line]:
    first = items[0]
    where = [Code(f"{first.file}:{first.line}" if first.line else first.file)]
    more = [f" and {len(items) - 1:,} more"] if len(items) > 1 else []
    needs = Code(name) if name else counted(len({each.name for each in items}), "module")
    badge = _BADGES.get(group) or Badge(first.excuse or "not needed")
    return badge, first.kind, needs, first.verdict.found, [*where, *more], first.verdict.hint


def data(items: Sequence[Item], snapshot: Snapshot) -> dict[str, Any]:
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
        }
        for each in items
    ]
    return {"status": overall(items), "snapshot": identity(snapshot), "needs": needs}
