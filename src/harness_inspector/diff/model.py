"""The result of comparing two snapshots."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from harness_inspector.snapshot.model import Snapshot
from harness_probes.model import Finding

Kind = Literal["added", "removed", "changed", "newly-observed", "no-longer-verified"]
REAL_KINDS = ("removed", "changed", "added")


class Impact(NamedTuple):
    breaking: bool = False
    why: str = ""
    undecided: bool = False  # it may be breaking, but what was recorded cannot say


class Change(NamedTuple):
    id: str
    kind: Kind
    old: Finding | None  # None if it is known to be absent
    new: Finding | None
    impact: Impact

    @property
    def is_real(self) -> bool:
        return self.kind in REAL_KINDS

    @property
    def why(self) -> str:
        """What makes it matter, or why one side does not show it."""
        unseen = [each for each in (self.old, self.new) if each and each.status != "observed"]
        return (unseen[0].reason or unseen[0].status) if unseen else self.impact.why

    @property
    def values(self) -> tuple[Any, Any]:
        old, new = (
            each.value if each and each.status == "observed" else None for each in (self.old, self.new)
        )
        return old, new


class Diff(NamedTuple):
    old: Snapshot
    new: Snapshot
    changes: list[Change]  # those that matter most come first
    host_changes: list[Change]
    edited: dict[str, str]  # the evidence, by side: "old" or "new"
    notes: list[str]
    ignored: int

    def ids_by_cause(self, kind: Kind) -> dict[str, list[str]]:
        """For the kinds that are not changes, which come in hundreds when a probe is skipped."""
        grouped: dict[str, list[str]] = {}
        for change in self.changes:
            if change.kind == kind:
                grouped.setdefault(change.why, []).append(change.id)
        return grouped

    @property
    def identical(self) -> bool:
        return not (self.changes or self.edited or self.ignored)
