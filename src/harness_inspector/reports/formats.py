"""Every format that a snapshot can be written in."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from importlib import import_module

from harness_inspector.catalog import libraries
from harness_inspector.document import formats
from harness_inspector.document.model import Document
from harness_inspector.snapshot.model import Snapshot

# Modules with a `dump(snapshot)`, imported only when asked for.
_DATA_FORMATS = {
    "json": "native",
    "compact": "compact",
    "explorer": "explorer_export",
    "requirements": "pins",
    "cyclonedx": "cyclonedx",
}
FORMATS = (*formats.RENDERERS, *_DATA_FORMATS)


class Renditions:
    """One snapshot in any number of formats. Those for people share one document."""

    def __init__(self, snapshot: Snapshot, catalog: libraries.Catalog | None = None) -> None:
        self.snapshot, self._catalog = snapshot, catalog

    @cached_property
    def document(self) -> Document:
        from harness_inspector.reports.snapshot_report import report

        return report(self.snapshot, self._catalog or libraries.load())

    def render(self, format: str) -> str:
        if format in formats.RENDERERS:
            return formats.render(self.document, format)
        dump: Callable[[Snapshot], str] = import_module(
            f"harness_inspector.snapshot.formats.{_DATA_FORMATS[format]}"
        ).dump
        return dump(self.snapshot)
