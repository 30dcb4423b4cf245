"""What the sandbox can do, in a report."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.catalog.tasks import Ability, Way
from harness_inspector.document.model import (
    Bad,
    Badge,
    Block,
    Code,
    Good,
    Line,
    Paragraph,
    Separator,
    Table,
    Unknown,
    joined,
)
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families

_BADGES = {"proven": Good, "installed": Good, "unknown": Unknown, "failed": Bad, "missing": Badge}
_MEANING = (
    "Installed means that all the parts are there, by our catalog of tasks. Proven means that it was really done:"
    " capture with --active-safe --prove. Missing means that none of the ways in the catalog is complete."
)


def proofs(snapshot: Snapshot) -> list[tuple[str, Line]]:
    tried = snapshot.members(families.PYTHON_PROOF).items()
    names = {
        label: [name for name, each in tried if each.value is value]
        for label, value in (("Proven", True), ("Proof failed", False))
    }
    return [(label, ", ".join(each)) for label, each in names.items() if each]


def answers(abilities: Sequence[Ability]) -> list[tuple[str, Line]]:
    """One row for each status, for the top of a report."""
    labels = {
        "proven": "Proven",
        "installed": "Installed for",
        "failed": "Failed",
        "missing": "Missing parts for",
        "unknown": "Cannot tell",
    }
    titles = {status: [each.task.title for each in abilities if each.status == status] for status in labels}
    if len(titles["unknown"]) == len(abilities):
        return []
    return [
        (label, joined([*map(_BADGES[status], titles[status])], Separator("; ")))
        for status, label in labels.items()
        if titles[status]
    ]


def blocks(abilities: Sequence[Ability]) -> list[Block]:
    if not answers(abilities):
        return []
    rows = [(each.task.title, _BADGES[each.status](each.status), _how(each)) for each in abilities]
    return [Paragraph(_MEANING), Table(("Task", "Status", "With what"), rows)]


def _how(ability: Ability) -> Line:
    working = [way for way in ability.ways if way.status in ("proven", "installed")]
    failures = [f"{way.needs[0].name} failed: {way.why} " for way in ability.ways if way.status == "failed"]
    if not working:
        best = ability.ways[0]
        there = [need.label for need in best.needs if need.status == "installed"]
        return failures or [
            f"{' and '.join(there)} {best.why}" if there and best.status == "missing" else best.why
        ]
    return failures + joined([Code(_parts(way)) for way in working[:3]], " or ")


def _parts(way: Way) -> str:
    return " + ".join(
        need.name if need.kind == "program" else f"{need.label} {need.version}".strip() for need in way.needs
    )
