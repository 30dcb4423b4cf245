"""Compares each capture of one environment with the last that looked at the same things."""

from __future__ import annotations

from collections.abc import Iterable

from harness_inspector.diff.compare import compare
from harness_inspector.diff.model import Change
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import is_host
from harness_inspector.store.reading import Capture
from harness_probes.details import Details

_MOST_COMPARISONS_KEPT = 64


class Trail:
    def __init__(self, first: Capture) -> None:
        self._last = first
        # Newest first: the captures before the last, each with the ids and families that none since has looked at.
        self._earlier: list[tuple[Capture, set[str]]] = []
        self._compared: dict[tuple[str, str], tuple[list[Change], set[str]]] = {}

    def advance(self, new: Capture) -> dict[str, list[Change]]:
        """The changes, by the capture that they are measured from. The one just before comes first."""
        last, self._last = self._last, new
        if new.body == last.body:
            return {last.name: []}
        changes, out_of_sight = self._compare(last, new)
        across: dict[str, list[Change]] = {}
        between = [last.snapshot]
        for old, _ in self._earlier:
            missed = [each for each in self._compare(old, new)[0] if _was_missed(each, between)]
            if missed:
                across[old.name] = missed
            between.append(old.snapshot)
        earlier = [(old, _unseen(ids, old.snapshot, new.snapshot)) for old, ids in self._earlier]
        self._earlier = [(old, ids) for old, ids in [(last, out_of_sight), *earlier] if ids]
        explained = {each.id for missed in across.values() for each in missed}
        return {last.name: [each for each in changes if each.id not in explained], **across}

    def _compare(self, old: Capture, new: Capture) -> tuple[list[Change], set[str]]:
        """The changes, and what the old one knew that the new one does not."""
        pair = old.body, new.body
        if pair not in self._compared:
            if len(self._compared) == _MOST_COMPARISONS_KEPT:
                self._compared.clear()
            before, after = old.snapshot, new.snapshot
            ids = [*before.by_id, *(cover for probe in before.probes for cover in probe.covers)]
            known = [id for id in _unseen(ids, before, after) if _knows(before, id) and not is_host(id)]
            self._compared[pair] = compare(before, after).changes, set(known)
        return self._compared[pair]


def _knows(snapshot: Snapshot, id: str, seen_in: Iterable[str] = ()) -> bool:
    finding = snapshot.lookup(id, seen_in)
    return finding is None or finding.status == "observed"


def _unseen(ids: Iterable[str], old: Snapshot, new: Snapshot) -> set[str]:
    return {id for id in ids if new.value(id) is None and not _knows(new, id, old.read(id, Details).seenIn)}


def _was_missed(change: Change, between: list[Snapshot]) -> bool:
    seen = change.old or change.new
    places = seen.read(Details).seenIn if seen else ()
    return change.is_real and not any(_knows(each, change.id, places) for each in between)
