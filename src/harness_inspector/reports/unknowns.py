"""What a snapshot does not show, and how to find out."""

from __future__ import annotations

from harness_inspector.document.model import Block, Line, Paragraph, Table, Unknown, counted
from harness_inspector.reports.wording import some_ids
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import is_host

_MOST_CAUSES_NAMED = 3


def by_reason(snapshot: Snapshot) -> dict[tuple[str, str], list[str]]:
    """The ids that were not observed, under their status and reason."""
    grouped: dict[tuple[str, str], list[str]] = {}
    for finding in snapshot.findings:
        if finding.status != "observed":
            grouped.setdefault((finding.status, finding.reason or ""), []).append(finding.id)
    return grouped


def answers(snapshot: Snapshot) -> list[tuple[str, Line]]:
    """The causes behind most of what is unknown, for the top of a report. Host facts are seldom missed."""
    causes = {reason: ids for (_, reason), ids in by_reason(snapshot).items() if not all(map(is_host, ids))}
    foremost = sorted(causes, key=lambda reason: -len(causes[reason]))[:_MOST_CAUSES_NAMED]
    rows: list[tuple[str, Line]] = [
        ("Unknown", [*some_ids(causes[reason], 3), f": {reason}"]) for reason in foremost
    ]
    more = len(causes) - len(foremost)
    return [*rows, ("Unknown", f"{counted(more, 'more cause')}, in the last section.")] if more else rows


def blocks(snapshot: Snapshot) -> list[Block]:
    rows = [(Unknown(status), some_ids(ids), reason) for (status, reason), ids in by_reason(snapshot).items()]
    caveat = "Installed is not the same as working, and a sandbox can change between one run and the next."
    if snapshot.imported:
        caveat += " This snapshot was read from another format, and holds only what that format records."
    table: list[Block] = [Table(("Status", "Checks", "Why, and how to find out"), rows)] if rows else []
    return [*table, Paragraph(caveat)]
