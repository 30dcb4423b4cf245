"""Finds the changes between findings of any kind. An absence counts only where it was really observed."""

from __future__ import annotations

from harness_inspector.catalog.dependencies import remains_of
from harness_inspector.diff.folding import folded
from harness_inspector.diff.impact import assess
from harness_inspector.diff.model import REAL_KINDS, Change, Impact, Kind, NotCompared
from harness_inspector.diff.spelling import is_respelled
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import is_host, same_value
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding, unverified
from harness_probes.python.details import SourceDetails
from harness_probes.python.sources import ADDRESS, UNPINNED, WHEEL_ADDRESS

_KIND_ORDER = (*REAL_KINDS, "no-longer-verified", "newly-observed")
_LOOKED_ELSEWHERE = "The earlier release did not look there."
_RECORDED_OTHERWISE = "The earlier release recorded it another way. Capture a new baseline to compare it."


def changes_between(old: Snapshot, new: Snapshot) -> tuple[list[Change], list[NotCompared]]:
    """The changes, and the differences that are set aside because they may lie in the inspector's release."""
    wholes = old, new
    if old.is_compact or new.is_compact:
        from harness_inspector.snapshot.formats.compact import reduced

        old, new = reduced(old), reduced(new)
    changes, set_aside = [], []
    for id in sorted(_differing(old, new)):
        before, after = (
            side.lookup(id, other.read(id, Details).seenIn) or remains_of(id, side)
            for side, other in ((old, new), (new, old))
        )
        if _is_newer_than(after, old):
            before = unverified(id, _LOOKED_ELSEWHERE)
        elif _is_newer_than(before, new):
            after = unverified(id, _LOOKED_ELSEWHERE)
        elif id.startswith(families.PYTHON_SOURCE) and before and after:
            before, after = _beside(before, after), _beside(after, before)
        kind = _kind(id, before, after, old, new)
        if kind and _lies_in_the_release(id, before, after, wholes):
            set_aside.append(NotCompared(id, _RECORDED_OTHERWISE))
        elif kind:
            matters = kind in REAL_KINDS and not is_host(id)
            impact = assess(before, after) if matters else Impact()
            if before is None and old.is_package_list:
                impact = impact._replace(why="not in the old list")
            elif after is None and new.is_package_list:
                impact = impact._replace(why="not in the new list")
            changes.append(Change(id, kind, before, after, impact))
    changes = folded(changes, new)
    changes.sort(key=lambda each: (not each.impact.breaking, _KIND_ORDER.index(each.kind)))
    return changes, set_aside


def counterpart(id: str, seen: Finding | None, snapshot: Snapshot) -> Finding | None:
    """What a snapshot says of something that another one saw. None if it is known to be absent."""
    if _is_newer_than(seen, snapshot):
        return unverified(id, _LOOKED_ELSEWHERE)
    return snapshot.lookup(id, seen.read(Details).seenIn if seen else ()) or remains_of(id, snapshot)


def _beside(source: Finding, other: Finding) -> Finding:
    """An address and a commit or checksum may be of the same code: pip prints a checksum where uv prints none."""
    is_address, other_is = (str(each.value).startswith((ADDRESS, WHEEL_ADDRESS)) for each in (source, other))
    has_moved = other.read(SourceDetails).address not in ("", source.value)
    is_outdone = is_address and not other_is and other.status == "observed" and not has_moved
    return unverified(source.id, UNPINNED) if is_outdone else source


def _differing(old: Snapshot, new: Snapshot) -> set[str]:
    was, now = old.by_id, new.by_id
    return (was.keys() ^ now.keys()) | {
        id
        for id, before in was.items()
        if (after := now.get(id))
        and (before.status != after.status or not same_value(before.value, after.value))
    }


def _is_newer_than(finding: Finding | None, other: Snapshot) -> bool:
    """Whether it was found in a place that the other snapshot's probe did not yet know of."""
    since = finding.read(Details).since if finding else None
    return bool(finding and since and 0 < other.probe_version(finding.id) < since)


def _kind(
    id: str, before: Finding | None, after: Finding | None, old: Snapshot, new: Snapshot
) -> Kind | None:
    if before is None:
        return "added" if _is_there(id, after, new) else None
    if after is None:
        return "removed" if _is_there(id, before, old) else None
    if before.status == "observed":
        if after.status != "observed":
            return "no-longer-verified"
        return None if is_respelled(before, after) else "changed"
    return "newly-observed" if after.status == "observed" else None


def _is_there(id: str, finding: Finding | None, snapshot: Snapshot) -> bool:
    """A package whose version cannot be told is installed all the same."""
    if finding is None:
        return False
    return finding.status == "observed" or bool(families.of(id).purl and id in snapshot.by_id)


def _lies_in_the_release(
    id: str, before: Finding | None, after: Finding | None, wholes: tuple[Snapshot, Snapshot]
) -> bool:
    sides = [
        (whole.probe_version(id), whole, finding)
        for whole, finding in zip(wholes, (before, after), strict=True)
    ]
    (first, earlier, recorded), (second, later, found) = sorted(sides, key=lambda side: side[0])
    if first != 1 or second == 1 or (recorded and recorded.status != "observed"):
        return False
    from harness_inspector.diff import first_release

    # Against a compact record, the later finding was cut down too.
    return first_release.explains(id, recorded, later.by_id.get(id, found), (earlier, later))
