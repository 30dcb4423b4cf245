"""What a snapshot does not show, and how to find out."""

from __future__ import annotations

from harness_inspector.document.model import Block, Code, Paragraph, Table, Unknown, joined
from harness_inspector.snapshot.model import Snapshot

_MOST_IDS_NAMED = 12


def by_reason(snapshot: Snapshot) -> dict[tuple[str, str], list[str]]:
    """The ids that were not observed, under their status and reason."""
    grouped: dict[tuple[str, str], list[str]] = {}
    for finding in snapshot.findings:
        if finding.status != "observed":
            grouped.setdefault((finding.status, finding.reason or ""), []).append(finding.id)
    return grouped


def blocks(snapshot: Snapshot) -> list[Block]:
    rows = []
    for (status, reason), ids in by_reason(snapshot).items():
        more = [f" and {len(ids) - _MOST_IDS_NAMED} more"] * (len(ids) > _MOST_IDS_NAMED)
        rows.append((Unknown(status), joined([Code(id) for id in ids[:_MOST_IDS_NAMED]]) + more, reason))
    caveat = "Installed is not the same as working, and a sandbox can change between one run and the next."
    if snapshot.imported:
        caveat += " This snapshot was read from another format, and holds only what that format records."
    table: list[Block] = [Table(("Status", "Checks", "Why, and how to find out"), rows)] if rows else []
    return [*table, Paragraph(caveat)]
