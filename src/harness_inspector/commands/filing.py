"""Puts a snapshot into a store."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.commands.console import note
from harness_inspector.errors import InputError
from harness_inspector.reports.formats import Renditions
from harness_inspector.snapshot.loading import load
from harness_inspector.store import folder, index

DEFAULT_FORMATS = "json,md,html"


def file_new(store: str, renditions: Renditions, formats: Sequence[str]) -> list[str]:
    contents = {format: renditions.render(format) for format in formats}
    written = folder.add(store, renditions.snapshot.captured_at, contents)
    refresh_index(store)
    return written


def file_existing(store: str, renditions: Renditions, formats: Sequence[str]) -> list[str]:
    """Filing the same snapshot twice makes no second copy."""
    snapshot = renditions.snapshot
    for entry in folder.listing(store).entries:
        if entry.header.captured_at == snapshot.captured_at and load(entry.path) == snapshot:
            return [entry.path]
    return file_new(store, renditions, formats)


def refresh_index(store: str) -> None:
    try:
        index.refresh(store)
    except (InputError, OSError) as error:
        # The snapshot is safe, and the next capture makes the index again.
        note(f"Warning: {index.NAME} is out of date. {error}")
