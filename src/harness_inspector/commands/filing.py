"""Puts a snapshot into a store."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from harness_inspector.errors import InputError
from harness_inspector.files.claims import Clash
from harness_inspector.notices import note
from harness_inspector.reports.formats import Renditions
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.loading import load
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.store import folder, index
from harness_inspector.store.names import Place

DEFAULT_FORMATS = ("json", "md", "html")


def file_new(store: str, renditions: Renditions, formats: Sequence[str]) -> list[str]:
    place = folder.place_for_new(store, renditions.snapshot.captured_at)
    if place.follows:
        note(
            f"Warning: the store has a capture of {place.time}, so a clock is or was wrong. This one is filed after it."
        )
    return _file(store, renditions, formats, place)


def _file(
    store: str, renditions: Renditions, formats: Sequence[str], place: Place | None = None
) -> list[str]:
    contents = {format: renditions.render(format) for format in formats}
    written = folder.add(store, renditions.snapshot.captured_at, contents, place)
    refresh_index(store)
    return written


def file_existing(store: str, renditions: Renditions, formats: Sequence[str]) -> list[str]:
    """Filing the same snapshot twice makes no second copy."""
    path = filed_as(store, renditions.snapshot)
    return [path] if path else _file(store, renditions, formats)


def filed_as(store: str, snapshot: Snapshot) -> str | None:
    """The store's file that already holds this snapshot."""
    for entry in folder.listing(store).entries:
        if entry.header.captured_at == snapshot.captured_at and _holds(entry.path, snapshot):
            return entry.path
    return None


def _holds(path: str, snapshot: Snapshot) -> bool:
    try:
        filed = load(path)
    except Clash:
        raise
    except InputError:
        return False  # a damaged copy is no reason not to file a sound one
    # A new label makes a new checksum, but only once it is written.
    return replace(filed, checksum=snapshot.checksum) == snapshot and tampering(filed) == tampering(snapshot)


def refresh_index(store: str) -> None:
    try:
        index.refresh(store)
    except (InputError, OSError) as error:
        # The snapshot is safe, and the next capture makes the index again.
        note(f"Warning: {index.NAME} is out of date. {error}")
