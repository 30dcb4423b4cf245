"""Applies rules to a snapshot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.diff.compare import compare
from harness_inspector.diff.model import Diff
from harness_inspector.reports.diff_report import change_in_words, not_compared_in_words
from harness_inspector.requirements.verdict import Status, worst
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.workstation.policy.rules import Rule


class Outcome(NamedTuple):
    rule: str
    status: Status
    expected: str
    found: str
    hint: str = ""
    where: str = ""
    warning: bool = False


def asking_for(rules: Sequence[Rule], options: CaptureOptions) -> CaptureOptions:
    """The options, with what a capture must also look at to answer these rules."""
    return options._replace(programs=[each.program for each in rules if each.program])


def apply(
    rules: Sequence[Rule], snapshot: Snapshot, baseline: Snapshot | None = None, ignore: Sequence[str] = ()
) -> list[Outcome]:
    outcomes = [
        Outcome(rule.name, verdict.status, expected, verdict.found, verdict.hint, rule.where, rule.warning)
        for rule in rules
        for expected, verdict in rule.apply(snapshot)
    ]
    evidence = tampering(snapshot)
    outcomes += (
        [Outcome("snapshot", "fail", "intact", "edited", f"After capture: {evidence}.")] if evidence else []
    )
    return outcomes + (list(_of_drift(compare(baseline, snapshot, ignore))) if baseline else [])


def overall(outcomes: Sequence[Outcome]) -> Status:
    return worst(each.status for each in outcomes if not each.warning)


def _of_drift(drift: Diff) -> Iterator[Outcome]:
    if "old" in drift.edited:
        yield Outcome("baseline", "fail", "intact", "edited", f"After capture: {drift.edited['old']}.")
    changes = drift.real_changes
    for change in changes:
        found = f"{change.kind} {change_in_words(change)}".strip()
        yield Outcome("baseline", "fail", f"{change.id} unchanged", found, change.why)
    unseen = drift.ids_by_cause("no-longer-verified")
    for why, (first, *others) in unseen.items():
        more = f" and {len(others):,} more" if others else ""
        yield Outcome("baseline", "unverified", f"{first}{more} unchanged", "no longer verified", why)
    if not drift.compared_sandbox:
        hint = "The two snapshots show nothing in common. Capture both without --only or --skip."
        yield Outcome("baseline", "unverified", "no drift", "nothing was compared", hint)
    elif not changes and not unseen and "old" not in drift.edited:
        yield Outcome("baseline", "pass", "no drift", "no change in what was compared")
    unusual = [each for each in drift.not_compared if not each.is_usual]
    if unusual:
        found = f"not compared: {not_compared_in_words(unusual)}"
        yield Outcome("baseline", "unverified", "all compared", found, unusual[0].reason, warning=True)
