"""Compares findings of any kind. An absence counts only where it was really observed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from harness_inspector.diff.impact import assess
from harness_inspector.diff.model import REAL_KINDS, Change, Diff, Impact, Kind
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import is_host, same_value
from harness_probes.model import Finding

_KIND_ORDER = (*REAL_KINDS, "no-longer-verified", "newly-observed")


def compare(old: Snapshot, new: Snapshot, ignore: Sequence[str] = ()) -> Diff:
    edited = {side: why for side, why in (("old", tampering(old)), ("new", tampering(new))) if why}
    notes = list(_notes(old, new))
    found = changes_between(old, new)
    kept = _without(found, ignore) if ignore else found
    changes = [each for each in kept if not is_host(each.id)]
    ignored = sum(not is_host(each.id) for each in found) - len(changes)
    return Diff(old, new, changes, [each for each in kept if is_host(each.id)], edited, notes, ignored)


def changes_between(old: Snapshot, new: Snapshot) -> list[Change]:
    if old.is_compact or new.is_compact:
        from harness_inspector.snapshot.compact import reduced

        old, new = reduced(old), reduced(new)
    changes = []
    was, now = (
        {each.id: each.value for each in side.findings if each.status == "observed"} for side in (old, new)
    )
    for id, value in was.items():
        if id not in now:
            after = new.lookup(id, old.by_id[id].details.get("seenIn", ()))
            changes.append(_change("no-longer-verified" if after else "removed", id, old.by_id[id], after))
        elif value is not now[id] and not same_value(value, now[id]):
            changes.append(_change("changed", id, old.by_id[id], new.by_id[id]))
    for id in sorted(now.keys() - was.keys()):
        before = old.lookup(id, new.by_id[id].details.get("seenIn", ()))
        changes.append(_change("newly-observed" if before else "added", id, before, new.by_id[id]))
    changes.sort(key=lambda each: (not each.impact.breaking, _KIND_ORDER.index(each.kind)))
    return changes


def _change(kind: Kind, id: str, old: Finding | None, new: Finding | None) -> Change:
    matters = kind in REAL_KINDS and not is_host(id)
    return Change(id, kind, old, new, assess(old, new) if matters else Impact())


def _without(changes: list[Change], globs: Sequence[str]) -> list[Change]:
    from fnmatch import fnmatchcase

    return [each for each in changes if not any(fnmatchcase(each.id, glob) for glob in globs)]


def _notes(old: Snapshot, new: Snapshot) -> Iterator[str]:
    versions = {probe.id: probe.version for probe in old.probes}
    for probe in new.probes:
        if versions.get(probe.id, probe.version) != probe.version:
            yield (
                f"The probe {probe.id} went from version {versions[probe.id]} to {probe.version},"
                " so a change may be in how it looks."
            )
    if old.made_by != new.made_by:
        yield f"The old snapshot was made by {old.made_by}, and the new one by {new.made_by}."
    if old.is_compact or new.is_compact:
        yield "One side is a compact record, so host facts are not compared, and long values only by digest."
    elif old.target != new.target:
        yield "The two snapshots are of different targets."
    if old.captured_at > new.captured_at:
        yield "The old snapshot was captured later than the new one."
