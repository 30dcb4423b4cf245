"""A check's outcomes for people, as JSON and as JUnit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from harness_inspector.document.ci_logs import annotation
from harness_inspector.document.model import (
    Bad,
    Badge,
    Code,
    Document,
    Fold,
    Good,
    Paragraph,
    Section,
    Table,
    Unknown,
    printable,
)
from harness_inspector.reports.wording import identity, inspected, provenance, target_in_words
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.workstation.policy.results import Outcome, overall

_HEADLINES = {"pass": Good("Passed"), "fail": Bad("Failed"), "unverified": Unknown("Not verified")}
_BADGES = {"fail": Bad, "unverified": Unknown, "warning": Unknown, "pass": Good, "skip": Badge}


def _label(outcome: Outcome) -> str:
    return "warning" if outcome.warning and outcome.status in ("fail", "unverified") else outcome.status


def _counts(outcomes: Sequence[Outcome]) -> dict[str, int]:
    counts = Counter(map(_label, outcomes))
    return {label: counts[label] for label in _BADGES}


def document(outcomes: Sequence[Outcome], snapshot: Snapshot) -> Document:
    counts = ", ".join(f"{count:,} {label}" for label, count in _counts(outcomes).items() if count)
    rows: dict[str, list[Any]] = {label: [] for label in _BADGES}
    for each in outcomes:
        label = _label(each)
        rows[label].append(
            (_BADGES[label](label), each.rule, Code(each.expected), each.found, each.where, each.hint)
        )
    columns = ("Result", "Rule", "Expected", "Found", "Where", "What to do")
    open_rows = rows["fail"] + rows["unverified"] + rows["warning"]
    settled = [row[:4] for row in rows["pass"] + rows["skip"]]
    sections = [Section("Needs attention", [Table(columns, open_rows)])] if open_rows else []
    sections += (
        [Section("Holds", [Fold(f"{len(settled):,} of {len(outcomes):,}", [Table(columns[:4], settled)])])]
        if settled
        else []
    )
    lead = [
        Paragraph([_HEADLINES[overall(outcomes)], f": {counts}."]),
        Paragraph(["Snapshot: ", *provenance(snapshot), f". {inspected(snapshot)}"]),
    ]
    return Document("Policy check", lead, sections)


def data(outcomes: Sequence[Outcome], snapshot: Snapshot) -> dict[str, Any]:
    return {
        "status": overall(outcomes),
        "summary": _counts(outcomes),
        "snapshot": identity(snapshot),
        "rules": [each._asdict() for each in outcomes],
    }


def _message(outcome: Outcome) -> str:
    return printable(
        f"{_label(outcome)}: expected {outcome.expected}, found {outcome.found}. {outcome.hint}".strip()
    )


def marks_for(outcomes: Sequence[Outcome], runner: str) -> str:
    return "".join(
        annotation(runner, "warning" if each.warning else "error", each.where, each.rule, _message(each))
        for each in outcomes
        if each.status in ("fail", "unverified")
    )


def junit(outcomes: Sequence[Outcome], snapshot: Snapshot) -> bytes:
    """What could not be verified is an error, so that no CI page shows it green."""
    from xml.etree import ElementTree

    counts = _counts(outcomes)
    totals = {
        "tests": len(outcomes),
        "failures": counts["fail"],
        "errors": counts["unverified"],
        "skipped": counts["skip"] + counts["warning"],
    }
    attributes = {"name": "harness-inspector", **{key: str(value) for key, value in totals.items()}}
    root = ElementTree.Element("testsuites", attributes)
    suite = ElementTree.SubElement(root, "testsuite", attributes, timestamp=snapshot.captured_at.rstrip("Z"))
    properties = ElementTree.SubElement(suite, "properties")
    for name, value in (("target", target_in_words(snapshot)), ("inspected", inspected(snapshot))):
        ElementTree.SubElement(properties, "property", name=name, value=printable(value))
    for each in outcomes:
        case = ElementTree.SubElement(
            suite, "testcase", classname=printable(each.rule), name=printable(each.expected), time="0"
        )
        tag = {"fail": "failure", "unverified": "error", "skip": "skipped", "warning": "skipped"}.get(
            _label(each)
        )
        if tag:
            message = _message(each)
            ElementTree.SubElement(
                case, tag, message=message
            ).text = f"{message} {printable(each.where)}".strip()
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
