"""Tells a change in the target from a difference in how release 0.1.0, with version 1 of each probe, recorded it."""

from __future__ import annotations

from harness_inspector.diff.first_release import python, skills, tools
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.model import Finding


def explains(
    id: str, earlier: Finding | None, later: Finding | None, snapshots: tuple[Snapshot, Snapshot]
) -> bool:
    """A finding is None where the id is absent. The snapshots are the earlier one and the later one."""
    row = families.of(id)
    subject = row.owner or row
    if subject in (families.TOOL, families.MCP_TOOL):
        return tools.explains(earlier, later, snapshots[0])
    if subject in (families.SKILL, families.MCP_SERVER):
        return skills.explains(earlier, later, snapshots[0])
    return subject in python.SUBJECTS and python.explains(id, earlier, later, snapshots[1])
