"""Applies rules to a snapshot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.capture.recapture import files_of
from harness_inspector.requirements.verdict import Status, worst
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.workstation.policy.rule import Rule
from harness_probes import families
from harness_probes.names import normalise
from harness_probes.registry import PROBES

if TYPE_CHECKING:
    from harness_inspector.diff.model import Diff


class Outcome(NamedTuple):
    rule: str
    status: Status
    expected: str
    found: str
    hint: str = ""
    where: str = ""
    warning: bool = False


def asking_for(rules: Sequence[Rule], options: CaptureOptions, baseline: Snapshot | None) -> CaptureOptions:
    """The options, with what a capture must also look at to answer these rules."""
    needs_network = baseline or options.https_target or any(each.needs_network for each in rules)
    # With no reason to try the network, --active-safe contacts nobody, and its container has none.
    unneeded = [
        each.id
        for each in PROBES
        if families.HTTPS in each.covers and options.active_safe and not needs_network
    ]
    return options._replace(
        programs=[each.program for each in rules if each.program],
        packages=sorted({normalise(each.package) for each in rules if each.package}),
        questions=list(dict.fromkeys(question for each in rules for question in each.questions)),
        file=options.file or (files_of(baseline) if baseline else ()),
        skip=[*options.skip, *unneeded],
    )


def only_what_is_read(rules: Sequence[Rule], options: CaptureOptions) -> CaptureOptions:
    """For a capture that serves nothing but these rules."""
    if options.active_safe or any(each.reads is None for each in rules):
        return options
    read = {family for each in rules for family in each.reads or ()}
    if options.target and "python" in options.target.description:  # a wrong --python is still an error
        read |= {families.PYTHON, families.PYTHON_ENVIRONMENT}
    unread = [each.id for each in PROBES if not each.answers and read.isdisjoint(each.covers)]
    return options._replace(skip=[*options.skip, *unread])


def apply(
    rules: Sequence[Rule],
    snapshot: Snapshot,
    baseline: Snapshot | None = None,
    ignore: Sequence[str] = (),
    fail_on: str = "any",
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
    if baseline:
        from harness_inspector.diff.compare import compare

        drift = compare(baseline, snapshot, ignore)
        passes = drift.status(fail_on) == "pass"
        outcomes += [
            each._replace(warning=each.warning or (passes and each.status != "pass"))
            for each in _of_drift(drift, fail_on)
        ]
    return outcomes


def overall(outcomes: Sequence[Outcome]) -> Status:
    return worst(each.status for each in outcomes if not each.warning)


def _of_drift(drift: Diff, fail_on: str) -> Iterator[Outcome]:
    from harness_inspector.diff.causes import causes_of
    from harness_inspector.reports.diff_report import cause_in_words, not_compared_in_words

    if "old" in drift.edited:
        yield Outcome("baseline", "fail", "intact", "edited", f"After capture: {drift.edited['old']}.")
    changes = drift.real_changes + [each for each in drift.host_changes if each.is_real and fail_on == "host"]
    for cause in causes_of(changes):
        change, (subject, value, note) = cause.lead, cause_in_words(cause)
        is_let_through = fail_on == "breaking" and not change.impact.breaking
        status: Status = "unverified" if is_let_through and change.impact.undecided else "fail"
        is_a_warning = is_let_through and not change.impact.undecided
        yield Outcome(
            "baseline",
            status,
            f"{subject} unchanged",
            f"{change.kind} {value}".strip(),
            note,
            warning=is_a_warning,
        )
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
