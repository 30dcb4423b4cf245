"""Opens a snapshot by any of the names that a user can give it."""

from __future__ import annotations

from harness_inspector.commands.console import note
from harness_inspector.snapshot.loading import load
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.store import references


def open_snapshot(reference: str, store: str) -> Snapshot:
    return load(references.find(reference, store, note))
