"""What the sandbox can do, in a report."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.catalog.tasks import ABLE, Ability, Way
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
    counted,
    joined,
    row,
)
from harness_inspector.reports.advice import next_step
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families

BADGES: dict[str, type[Badge]] = {
    "proven": Good,
    "installed": Good,
    "listed": Good,
    "unknown": Unknown,
    "failed": Bad,
    "missing": Badge,
}
_MEANINGS = {
    "proven": "Proven means that it was really done.",
    "installed": "Installed means that all the parts are there, by our catalog of tasks, but it was not tried.",
    "listed": "Listed means that the list names all the parts that our catalog knows of. It cannot show that they work together.",
    "failed": "Failed means that it was tried and did not work.",
    "missing": "Missing means that none of the ways in the catalog is complete.",
    "unknown": "Unknown means that a part has an unmet requirement, or was not looked at; the last section says how to look.",
}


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
        "listed": "Listed for",
        "failed": "Failed",
        "missing": "Missing parts for",
        "unknown": "Cannot tell",
    }
    titles = {
        status: [_leading_to_row(each) for each in abilities if each.status == status] for status in labels
    }
    if len(titles["unknown"]) == len(abilities) and not any(each.doubt for each in abilities):
        return []
    return [
        (label, joined(titles[status], Separator("; "))) for status, label in labels.items() if titles[status]
    ]


def in_brief(abilities: Sequence[Ability]) -> list[tuple[str, Line]]:
    """For the summary of a capture, which names what is there and counts the rest."""
    there = [each.task.title for each in abilities if each.status in ABLE]
    lacking = sum(each.status in ("missing", "failed") for each in abilities)
    rest = f". It lacks parts for {counted(lacking, 'other task')}." if lacking else "."
    is_listed = any(each.status == "listed" for each in abilities)
    return (
        [("Lists the parts to" if is_listed else "Has the parts to", "; ".join(there) + rest)]
        if there
        else []
    )


def _leading_to_row(ability: Ability) -> Badge:
    badge = BADGES[ability.status](ability.task.title)
    badge.anchor = _anchor(ability)
    return badge


def _anchor(ability: Ability) -> str:
    return f"task-{ability.task.id}"


def blocks(abilities: Sequence[Ability], snapshot: Snapshot) -> list[Block]:
    if not answers(abilities):
        return []
    rows = [
        row(
            (each.task.title, BADGES[each.status](each.status), _how(each)),
            anchor=_anchor(each),
            words=" ".join([*each.task.asked_as, *each.task.verbs]),
        )
        for each in abilities
    ]
    statuses = {each.status for each in abilities}
    meaning = [" ".join(text for status, text in _MEANINGS.items() if status in statuses)]
    if "installed" in statuses and snapshot.gap(families.PYTHON_PROOF):
        meaning += [" ", *next_step(snapshot, ["--active-safe", "--prove"], "To have it tried")]
    return [Paragraph(meaning), Table(("Task", "Status", "With what"), rows, kind="task")]


def _how(ability: Ability) -> Line:
    working = [way for way in ability.ways if way.status in ABLE]
    failures = [f"{way.needs[0].name} failed: {way.why} " for way in ability.ways if way.status == "failed"]
    if not working:
        best = ability.ways[0]
        if best.status == "unknown":
            return [*failures, best.why_unknown]
        there = [need.label for need in best.needs if need.status == "installed"]
        return failures or [
            f"{' and '.join(there)} {best.why}" if there and best.status == "missing" else best.why
        ]
    return failures + joined([Code(_parts(way)) for way in working[:3]], " or ")


def _parts(way: Way) -> str:
    return " + ".join(need.name if need.kind == "program" else need.with_version for need in way.needs)
