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
    Table,
    Unknown,
    joined,
)
from harness_inspector.reports.wording import brief
from harness_inspector.snapshot.fingerprint import short
from harness_inspector.store.timeline import State, Step


def of_store(store: str, steps: Sequence[Step]) -> Document:
    if not steps:
        return Document(
            "History", [Paragraph([Code(store), " holds no snapshots. Make one with ", Code("capture"), "."])]
        )
    rows = [
        (Code(step.name), _label(step), Code(short(step.fingerprint)), _what_changed(step))
        for step in reversed(steps)
    ]
    return Document("History", [Table(("Snapshot", "Label", "Fingerprint", "Since the one before"), rows)])


def _label(step: Step) -> Line:
    marks = [
        step.label or "",
        Good("baseline") if step.baseline else "",
        Bad("edited") if step.edited else "",
    ]
    return joined([mark for mark in marks if mark], " ")


def _what_changed(step: Step) -> Line:
    if not step.counts:
        return "first capture" if step.counts is None else "" if step.edited else "no change"
    line = [", ".join(f"{count} {kind}" for kind, count in step.counts.items())]
    line += [" (", Bad(f"{step.breaking} breaking"), ")"] if step.breaking else []
    return line + ([": ", *joined([Code(id) for id in step.foremost])] if step.foremost else [])


def of_id(wanted: str, states: Sequence[State]) -> Document:
    rows = [(Code(state.id), Code(state.name), _state(state)) for state in states]
    return Document(f"History of {wanted}", [Table(("Id", "From snapshot", "State"), rows)])


def _state(state: State) -> Line:
    shown = {"observed": "present" if state.value is True else brief(state.value), "absent": "absent"}
    return [shown.get(state.status, Unknown(state.status)), *([" ", Bad("edited")] if state.edited else [])]


def data(rows: Sequence[Step] | Sequence[State]) -> list[dict[str, Any]]:
    return [{key.replace("_at", "At"): value for key, value in row._asdict().items()} for row in rows]
