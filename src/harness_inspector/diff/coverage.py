"""What a diff could not compare, and whether it compared anything."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from harness_inspector.diff.model import NotCompared
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import is_host
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding, is_prefix
from harness_probes.python.sources import ADDRESS, UNPINNED

_MOST_PARTS_NAMED = 5


def not_compared(old: Snapshot, new: Snapshot, listed: Collection[str]) -> Iterator[NotCompared]:
    """`listed` are the ids that the diff already shows as coming, going or seen on one side only."""
    gaps = {cover: _gap(cover, old, new) for cover in _covers(old, new) if not is_host(cover)}
    for cover, gap in gaps.items():
        # Where the tools were not compared, it goes without saying that their schemas were not.
        if gap and not gaps.get(families.of(cover).owner or ""):
            yield gap
    for side in (old, new):
        for source in side.families.get(families.PYTHON_SOURCE, ()):
            if str(source.value).startswith(ADDRESS) and old.value(source.id) == new.value(source.id):
                yield NotCompared(source.id, f"{UNPINNED} The address is the same, and the code may not be.")
        stand_ins = {probe.id for probe in side.probes}
        for finding in side.findings:
            if finding.status == "observed":
                withheld = finding.details and finding.read(Details).withheld
                if withheld and finding.id in old.by_id and finding.id in new.by_id:
                    yield NotCompared(finding.id, _withheld([*withheld]))
            elif not (is_host(finding.id) or any(finding.id in each for each in (gaps, stand_ins, listed))):
                yield _of_sides(finding.id, [(each, each.by_id.get(finding.id)) for each in (old, new)])


def compared(old: Snapshot, new: Snapshot) -> tuple[bool, bool]:
    """Whether anything was compared of the sandbox, and of the host."""
    ids = [
        cover for cover in _covers(old, new) if not _gap(cover, old, new) or _share_a_place(cover, old, new)
    ]
    of_host = any(map(is_host, ids))
    of_sandbox = not all(map(is_host, ids)) or any(
        each.status == "observed" and not is_host(each.id) and new.value(each.id) is not None
        for each in old.findings
    )
    return of_sandbox, of_host


def _covers(old: Snapshot, new: Snapshot) -> list[str]:
    return list(
        dict.fromkeys(cover for side in (old, new) for probe in side.probes for cover in probe.covers)
    )


def _share_a_place(cover: str, old: Snapshot, new: Snapshot) -> bool:
    before, after = (
        {place for probe in side.covers(cover) for place in probe.searched or ()} for side in (old, new)
    )
    return bool(before & after)


def _gap(cover: str, old: Snapshot, new: Snapshot) -> NotCompared | None:
    # A compact record keeps a whole long list as one digest.
    found = [(side, side.by_id.get(f"{cover}*") or side.lookup(cover)) for side in (old, new)]
    if all(finding is None or finding.status == "observed" for _, finding in found):
        return None
    return _of_sides(cover, found)


def _of_sides(id: str, found: list[tuple[Snapshot, Finding | None]]) -> NotCompared:
    unseen = [(side, finding) for side, finding in found if finding and finding.status != "observed"]
    # A compact record keeps no reasons.
    explained = [(side, finding) for side, finding in unseen if not side.is_compact]
    reasons = dict.fromkeys(finding.reason or finding.status for _, finding in explained or unseen)
    where = "" if len(unseen) != 1 else f"In the {'old' if unseen[0][0] is found[0][0] else 'new'} snapshot: "
    is_usual = bool(explained) and all(_is_usual(id, side, finding) for side, finding in explained)
    return NotCompared(id, where + " ".join(reasons), is_usual)


def _is_usual(id: str, snapshot: Snapshot, finding: Finding) -> bool:
    probes = snapshot.covers(id)
    if finding.status == "not-visible":
        return True
    if any(probe.safety == "active-safe" for probe in probes):
        return all(probe.outcome == "skipped" for probe in probes)
    # A single fact that the target does not give, such as the C library of a static image.
    return (
        not is_prefix(families.of(id)) and bool(probes) and all(each.outcome == "complete" for each in probes)
    )


def _withheld(parts: list[str]) -> str:
    more = f" and {len(parts) - _MOST_PARTS_NAMED:,} more" if len(parts) > _MOST_PARTS_NAMED else ""
    return f"Withheld at capture: {', '.join(parts[:_MOST_PARTS_NAMED])}{more}. The rest was compared."
