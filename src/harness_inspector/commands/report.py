"""`report`: a saved snapshot in another format."""

from __future__ import annotations

from harness_inspector.catalog import libraries
from harness_inspector.commands.console import Result
from harness_inspector.commands.opening import open_snapshot
from harness_inspector.commands.output import choose_format, deliver
from harness_inspector.reports.formats import FORMATS, Renditions
from harness_inspector.snapshot.formats.native import within_limit

_SNAPSHOT_FORMATS = ("json", "compact", "explorer")


def report(
    snapshot: str,
    *,
    store: str,
    format: str | None = None,
    out: str | None = None,
    catalog: str | None = None,
    force: bool = False,
) -> Result:
    format = choose_format(format, out, FORMATS)
    renditions = Renditions(
        open_snapshot(snapshot, store), None if catalog is None else libraries.load(catalog)
    )
    if format == "text":
        return Result(deliver(renditions.document, out, force))
    content = renditions.render(format)
    return Result(deliver(within_limit(content) if format in _SNAPSHOT_FORMATS else content, out, force))
