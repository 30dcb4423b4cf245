"""What a snapshot does not show, and how to find out."""

from __future__ import annotations

from harness_inspector.document.model import Block, Paragraph, Table, Unknown
from harness_inspector.reports.wording import some_ids
from harness_inspector.snapshot.model import Snapshot


def by_reason(snapshot: Snapshot) -> dict[tuple[str, str], list[str]]:
    """The ids that were not observed, under their status and reason."""
    grouped: dict[tuple[str, str], list[str]] = {}
    for finding in snapshot.findings:
        if finding.status != "observed":
            grouped.setdefault((finding.status, finding.reason or ""), []).append(finding.id)
    return grouped


def blocks(snapshot: Snapshot) -> list[Block]:
    rows = [(Unknown(status), some_ids(ids), reason) for (status, reason), ids in by_reason(snapshot).items()]
    caveat = "Installed is not the same as working, and a sandbox can change between one run and the next."
    if snapshot.imported:
        caveat += " This snapshot was read from another format, and holds only what that format records."
    table: list[Block] = [Table(("Status", "Checks", "Why, and how to find out"), rows)] if rows else []
    return [*table, Paragraph(caveat)]
