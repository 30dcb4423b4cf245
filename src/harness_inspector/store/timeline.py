"""What happened from one capture to the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple

from harness_inspector.diff.changes import changes_between
from harness_inspector.errors import InputError
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import canonical_json, is_host
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Status, family, is_prefix

_MOST_IDS_NAMED = 3


class Step(NamedTuple):
    name: str
    captured_at: str
    label: str | None
    fingerprint: str
    baseline: bool
    edited: bool
    counts: dict[str, int] | None  # by kind; None for the first capture
    breaking: int
    foremost: list[str]  # the ids of the changes that matter most


class State(NamedTuple):
    id: str
    name: str
    captured_at: str
    status: Status | Literal["absent"]
    value: Any
    edited: bool


def steps(snapshots: Iterable[tuple[str, Snapshot]], baseline: str) -> list[Step]:
    found = []
    previous: Snapshot | None = None
    for name, snapshot in snapshots:
        changes = (
            [each for each in changes_between(previous, snapshot)[0] if not is_host(each.id)]
            if previous
            else []
        )
        found.append(
            Step(
                name,
                snapshot.captured_at,
                snapshot.label,
                snapshot.known_as,
                name == baseline,
                bool(tampering(snapshot)),
                dict(Counter(each.kind for each in changes)) if previous else None,
                sum(each.impact.breaking for each in changes),
                [each.id for each in changes if each.is_real][:_MOST_IDS_NAMED],
            )
        )
        previous = snapshot
    return found


def states(wanted: str, snapshots: Iterable[tuple[str, Snapshot]]) -> list[State]:
    """Each state that the id, or any id of that name, went through."""
    # Until the last file it is not known which ids match, so each is cut down to those and its probes.
    thinned = []
    places: dict[str, set[str]] = {}
    for name, snapshot in snapshots:
        edited = bool(tampering(snapshot))
        matching = [each for each in snapshot.findings if _is_called(each.id, wanted)]
        for each in matching:
            places.setdefault(each.id, set()).update(each.read(Details).seenIn)
        thinned.append((name, edited, replace(snapshot, findings=matching)))
    if not places:
        raise InputError(
            f"No snapshot in the store has {wanted!r}. Give an id such as python.package:pandas, or a name."
        )
    found = []
    for id in sorted(places):
        last = None
        for name, edited, snapshot in thinned:
            finding = snapshot.lookup(id, places[id])
            status: Status | Literal["absent"] = finding.status if finding else "absent"
            value = finding.value if finding else None
            state = status, canonical_json(value)
            if state != last:
                last = state
                found.append(State(id, name, snapshot.captured_at, status, value, edited))
    return found


def _is_called(id: str, wanted: str) -> bool:
    return id == _as_id(family(id), wanted)


@cache
def _as_id(prefix: str, wanted: str) -> str:
    """The id in this family that the user's word would stand for."""
    id = prefix + wanted.removeprefix(prefix) if is_prefix(prefix) else wanted
    try:
        return families.spelled(id)
    except ValueError:
        return id
