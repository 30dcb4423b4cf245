"""What happened from one capture to the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple

from harness_inspector.diff.spelling import comparable
from harness_inspector.errors import InputError
from harness_inspector.snapshot.values import canonical_json
from harness_inspector.store.reading import Capture
from harness_inspector.store.trail import Trail
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding, Status, family, is_prefix
from harness_probes.python.details import PackageDetails

_MOST_IDS_NAMED = 3


class Step(NamedTuple):
    name: str
    captured_at: str
    label: str | None
    fingerprint: str
    baseline: bool
    edited: bool
    counts: dict[str, int] | None  # by kind; None for an environment's first capture
    breaking: int
    foremost: list[str]  # the ids of the changes that matter most
    environment: str  # empty unless several take turns in the store
    since: list[str]  # the capture before, then any earlier one that shows a change across a partial capture
    from_list: bool  # what it lacks is then only not in that list


class State(NamedTuple):
    id: str
    name: str
    captured_at: str
    status: Status | Literal["absent"]
    value: Any
    edited: bool
    environment: str
    from_list: bool  # an absence then says only that it is not in that list


def steps(captures: Iterable[Capture], baseline: str) -> list[Step]:
    found = []
    trails: dict[str, Trail] = {}
    for capture in captures:
        snapshot, trail = capture.snapshot, trails.get(capture.environment)
        if trail is None:
            trails[capture.environment] = Trail(capture)
        since = trail.advance(capture) if trail else {}
        changes = [each for group in since.values() for each in group]
        changes.sort(key=lambda each: (not each.impact.breaking, not each.is_real))
        found.append(
            Step(
                capture.name,
                snapshot.captured_at,
                snapshot.label,
                snapshot.known_as,
                capture.name == baseline,
                capture.edited,
                dict(Counter(each.kind for each in changes)) if trail else None,
                sum(each.impact.breaking for each in changes),
                [each.id for each in changes if each.is_real][:_MOST_IDS_NAMED],
                capture.environment,
                list(since),
                snapshot.is_package_list,
            )
        )
    return found


def states(wanted: str, captures: Iterable[Capture]) -> list[State]:
    """Each state that the id, or any id of that name, went through in each environment."""
    # Until the last file it is not known which ids match, so each is cut down to those and its probes.
    thinned = []
    matching: dict[str, list[Finding]] = {}
    places: dict[str, set[str]] = {}
    for capture in captures:
        if capture.body not in matching:
            matching[capture.body] = [
                each
                for each in capture.snapshot.findings
                if _is_called(each.id, wanted) or _has_module(each, wanted)
            ]
            for each in matching[capture.body]:
                places.setdefault(each.id, set()).update(each.read(Details).seenIn)
        thinned.append(capture._replace(snapshot=replace(capture.snapshot, findings=matching[capture.body])))
    if not places:
        raise InputError(
            f"No snapshot in the store has {wanted!r}. Give an id such as python.package:pandas, a name, or a store's folder."
        )
    thinned.sort(key=lambda capture: capture.environment)
    found = []
    for id in sorted(places):
        last = None
        for name, environment, snapshot, edited, _ in thinned:
            finding = snapshot.lookup(id, places[id])
            status: Status | Literal["absent"] = finding.status if finding else "absent"
            value = finding.value if finding else None
            state = environment, status, canonical_json(finding and comparable(value, finding))
            if state != last:
                last = state
                found.append(
                    State(
                        id,
                        name,
                        snapshot.captured_at,
                        status,
                        value,
                        edited,
                        environment,
                        snapshot.is_package_list,
                    )
                )
    return found


def _has_module(finding: Finding, wanted: str) -> bool:
    return finding.id.startswith(families.PYTHON_PACKAGE) and wanted in finding.read(PackageDetails).imports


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
