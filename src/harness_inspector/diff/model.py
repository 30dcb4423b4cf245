"""The result of comparing two snapshots."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from harness_inspector.declaration import FAIL_ON, choose
from harness_inspector.snapshot.model import LEFT_OUT, Snapshot
from harness_probes import families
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
    parts: Sequence[Change] = ()  # what came or went with it, such as a tool's schema

    @property
    def is_real(self) -> bool:
        return self.kind in REAL_KINDS

    @property
    def why(self) -> str:
        """What makes it matter, or why one side does not show it."""
        unseen = [each for each in (self.old, self.new) if each and each.status != "observed"]
        return (unseen[0].reason or unseen[0].status) if unseen and not self.is_real else self.impact.why

    @property
    def values(self) -> tuple[Any, Any]:
        old, new = (
            each.value if each and each.status == "observed" else None for each in (self.old, self.new)
        )
        return old, new


class NotCompared(NamedTuple):
    id: str  # one id, or a family's prefix
    reason: str
    # No passive capture of such a target shows it, so leaving it out does not stand against "Identical".
    is_usual: bool = False


class Diff(NamedTuple):
    old: Snapshot
    new: Snapshot
    changes: list[Change]  # those that matter most come first
    host_changes: list[Change]
    not_compared: list[NotCompared]
    compared_sandbox: bool  # whether anything at all was compared, outside `host.`
    compared_host: bool
    edited: dict[str, str]  # the evidence, by side: "old" or "new"
    notes: list[str]
    ignored: int

    @property
    def real_changes(self) -> list[Change]:
        return [each for each in self.changes if each.is_real]

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(each.kind for each in self.changes))

    def ids_by_cause(self, kind: Kind) -> dict[str, list[str]]:
        """For the kinds that are not changes, which come in hundreds when a probe is skipped."""
        grouped: dict[str, list[str]] = {}
        for change in self.changes:
            if change.kind == kind:
                grouped.setdefault(change.why, []).append(change.id)
        return grouped

    @property
    def lists_differ_unseen(self) -> bool:
        """Whether two package lists differ in a way that cannot be called a change, as one was read in part."""
        if not (self.old.is_package_list and self.new.is_package_list):
            return False
        may_have_gained = self.old.gap(families.PYTHON_PACKAGE) and any(
            each.kind == "newly-observed" and families.of(each.id) is families.PYTHON_PACKAGE
            for each in self.changes
        )
        return bool(may_have_gained) or self.old.imported.get(LEFT_OUT) != self.new.imported.get(LEFT_OUT)

    @property
    def identical(self) -> bool:
        all_was_read = self.compared_sandbox and all(each.is_usual for each in self.not_compared)
        return all_was_read and not (self.changes or self.edited or self.ignored)

    def status(self, fail_on: str = "any") -> Literal["pass", "fail", "unverified"]:
        """Whether it lets a build through. `fail_on` is one of `FAIL_ON`."""
        if choose("fail-on", fail_on, FAIL_ON) == "never":
            return "pass"
        changes = self.changes + (self.host_changes if fail_on == "host" else [])
        if self.edited or any(
            each.impact.breaking if fail_on == "breaking" else each.is_real for each in changes
        ):
            return "fail"
        compared_any = self.compared_sandbox or (fail_on == "host" and self.compared_host)
        unsure = any(each.kind == "no-longer-verified" or each.impact.undecided for each in changes)
        return "unverified" if unsure or self.lists_differ_unseen or not compared_any else "pass"

    def __bool__(self) -> bool:
        # `assert compare(old, new)` would else pass whatever changed.
        raise TypeError("A diff is neither true nor false. Use its status() or identical.")
