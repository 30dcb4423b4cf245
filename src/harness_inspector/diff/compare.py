"""Compares two snapshots, and accounts for all that it could not compare."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from harness_inspector.diff import coverage
from harness_inspector.diff.changes import changes_between
from harness_inspector.diff.model import Diff
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import is_host
from harness_probes import families


def compare(old: Snapshot, new: Snapshot, ignore: Sequence[str] = ()) -> Diff:
    edited = {side: why for side, why in (("old", tampering(old)), ("new", tampering(new))) if why}
    globs = _globs(ignore, old, new)
    found, set_aside = changes_between(old, new)
    kept = [each for each in found if not _matches(each.id, globs)]
    changes = [each for each in kept if not is_host(each.id)]
    unread = [*coverage.not_compared(old, new, {each.id for each in found}), *set_aside]
    return Diff(
        old,
        new,
        changes,
        [each for each in kept if is_host(each.id)],
        sorted({each.id: each for each in unread if not _matches(each.id, globs)}.values()),
        *coverage.compared(old, new),
        edited,
        [*_notes(old, new), *_idle_patterns(globs, old, new)],
        ignored=sum(not is_host(each.id) for each in found) - len(changes),
    )


def _globs(patterns: Sequence[str], old: Snapshot, new: Snapshot) -> list[str]:
    """cmd.exe passes single quotes on, and people join patterns with commas as they do for --only."""
    globs = []
    for pattern in patterns:
        is_an_id = pattern in old.by_id or pattern in new.by_id
        for glob in [pattern] if is_an_id else pattern.split(","):
            glob = glob.strip(" '\"")
            try:
                globs.append(families.spelled(glob))
            except ValueError:  # it has a wildcard
                globs.append(glob)
    return globs


def _matches(id: str, globs: Sequence[str]) -> bool:
    return any(id == glob or fnmatchcase(id, glob) for glob in globs)


def _idle_patterns(globs: Sequence[str], old: Snapshot, new: Snapshot) -> Iterator[str]:
    for glob in globs:
        if not any(_matches(id, [glob]) for side in (old, new) for id in side.by_id):
            yield f"--ignore {glob} matches no id in either snapshot."


def _notes(old: Snapshot, new: Snapshot) -> Iterator[str]:
    if old.made_by != new.made_by:
        yield f"The old snapshot was made by {old.made_by}, and the new one by {new.made_by}."
    else:
        versions = {probe.id: probe.version for probe in old.probes}
        for probe in new.probes:
            if versions.get(probe.id, probe.version) != probe.version:
                yield f"The probe {probe.id} went from version {versions[probe.id]} to {probe.version}."
    if old.is_compact or new.is_compact:
        yield "One side is a compact record, so host facts are not compared, and long values only by digest."
    elif old.target | {"id": ""} != new.target | {"id": ""}:
        yield "The two snapshots are of different targets."
    if old.captured_at > new.captured_at:
        yield "The old snapshot was captured later than the new one."
