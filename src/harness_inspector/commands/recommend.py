"""`recommend`: which library to use for a task."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.catalog import libraries
from harness_inspector.commands.console import Result
from harness_inspector.commands.opening import open_or_take
from harness_inspector.commands.output import VIEW_FORMATS, choose, present
from harness_inspector.reports import recommendation
from harness_inspector.snapshot.fingerprint import require_intact


def recommend(
    look: CaptureOptions,
    words: Sequence[str],
    *,
    store: str,
    snapshot: str | None = None,
    catalog: str | None = None,
    format: str = "text",
) -> Result:
    choose("format", format, VIEW_FORMATS)
    query, known = " ".join(words), libraries.load(catalog)
    seen = open_or_take(snapshot, look, store)
    require_intact(seen, "judged")
    found = recommendation.choices(query, seen, known)
    return Result(
        present(
            format,
            lambda: recommendation.document(query, found, seen),
            lambda: recommendation.data(query, found, seen),
        )
    )
