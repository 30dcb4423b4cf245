"""A store's timeline, for people and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from harness_inspector.document.model import (
    Bad,
    Code,
    Document,
    Good,
    Line,
    Paragraph,
    Section,
    Table,
    Unknown,
    joined,
)
from harness_inspector.reports.wording import brief, named
from harness_inspector.snapshot.fingerprint import short
from harness_inspector.store.timeline import State, Step


def of_store(steps: Sequence[Step], warning: str) -> Document:
    rows = [
        (Code(step.name), marks(step), Code(short(step.fingerprint)), what_changed(step)) for step in steps
    ]
    return _document(
        "History",
        ("Snapshot", "Label", "Fingerprint", "Since the one before"),
        rows[::-1],
        steps[::-1],
        warning,
    )


def _document(
    title: str,
    columns: Sequence[str],
    rows: Sequence[Sequence[Line]],
    items: Sequence[Step | State],
    warning: str,
) -> Document:
    """One table for each environment."""
    groups: dict[str, list[Sequence[Line]]] = {}
    for item, row in zip(items, rows, strict=True):
        groups.setdefault(item.environment, []).append(row)
    lead = [Paragraph(warning)] if warning else []
    if "" in groups:
        return Document(title, [*lead, Table(columns, rows)])
    return Document(
        title, lead, [Section(name, [Table(columns, own)]) for name, own in sorted(groups.items())]
    )


def marks(step: Step) -> Line:
    words = [
        step.label or "",
        Good("baseline") if step.baseline else "",
        Bad("edited") if step.edited else "",
    ]
    return joined([word for word in words if word], " ")


def what_changed(step: Step) -> Line:
    if not step.counts:
        return "first capture" if step.counts is None else "" if step.edited else "no change"
    words = {"removed": "removed from the list"} if step.from_list else {}
    line = [", ".join(f"{count} {words.get(kind, kind)}" for kind, count in step.counts.items())]
    line += [" (", Bad(f"{step.breaking} breaking"), ")"] if step.breaking else []
    return line + ([": ", *joined([named(id) for id in step.foremost])] if step.foremost else [])


def of_id(wanted: str, states: Sequence[State], warning: str) -> Document:
    rows = [(named(state.id), Code(state.name), _state(state)) for state in states]
    return _document(f"History of {wanted}", ("Id", "From snapshot", "State"), rows, states, warning)


def _state(state: State) -> Line:
    shown = {
        "observed": "present" if state.value is True else brief(state.value),
        "absent": "not in the list" if state.from_list else "absent",
    }
    return [shown.get(state.status, Unknown(state.status)), *([" ", Bad("edited")] if state.edited else [])]


def data(rows: Sequence[Step] | Sequence[State]) -> list[dict[str, Any]]:
    return [
        {key.replace("_at", "At").replace("_list", "List"): value for key, value in row._asdict().items()}
        for row in rows
    ]
