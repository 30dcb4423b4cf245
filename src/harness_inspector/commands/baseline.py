"""`baseline`: set or show the snapshot that later ones are held against."""

from __future__ import annotations

import os

from harness_inspector.commands.console import Result, note
from harness_inspector.commands.filing import DEFAULT_FORMATS, file_existing, refresh_index
from harness_inspector.commands.opening import open_snapshot
from harness_inspector.commands.output import comma_list
from harness_inspector.document.model import Code, Document, Facts, Paragraph
from harness_inspector.reports.formats import Renditions
from harness_inspector.reports.summary import edit_warning
from harness_inspector.reports.wording import dated
from harness_inspector.snapshot.fingerprint import require_intact, short
from harness_inspector.store import baseline as pointer
from harness_inspector.store import references


def baseline(snapshot: str | None = None, *, store: str) -> Result:
    if snapshot is None and pointer.file_name(store) is None:
        return Result(
            Document("Baseline", [Paragraph(["None is set. Set one with ", Code("baseline latest"), "."])])
        )
    path = (
        snapshot
        if snapshot == references.REFERENCE_SNAPSHOT
        else references.find(snapshot or "baseline", store, note)
    )
    loaded = open_snapshot(path, store)
    if snapshot is not None:
        require_intact(loaded, "the baseline")
        if os.path.realpath(os.path.dirname(path)) != os.path.realpath(store) or not path.endswith(".json"):
            path = file_existing(store, Renditions(loaded), comma_list([DEFAULT_FORMATS]))[0]
        pointer.point_at(store, path)
        refresh_index(store)
    facts = Facts(
        [("Captured", dated(loaded)), ("Fingerprint", Code(short(loaded.known_as))), ("File", Code(path))]
    )
    return Result(Document("Baseline", [*edit_warning(loaded), facts]))
