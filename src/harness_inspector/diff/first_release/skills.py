"""How release 0.1.0 recorded skills."""

from __future__ import annotations

from harness_inspector.snapshot.model import Snapshot
from harness_probes.model import Finding


def explains(earlier: Finding | None, later: Finding | None, earlier_snapshot: Snapshot) -> bool:
    return False
