from typing import Annotated

from harness_inspector.catalog import libraries
from harness_inspector.commands.console import Result
from harness_inspector.commands.opening import open_snapshot
from harness_inspector.commands.options import ANY_SNAPSHOT, Force, Out, OwnCatalog, Store, format_option
from harness_inspector.commands.output import Output, deliver
from harness_inspector.declaration import Option
from harness_inspector.reports.formats import FORMATS, Renditions
from harness_inspector.snapshot.formats.native import within_limit
from harness_inspector.store.folder import DEFAULT_STORE

EXAMPLES = ("report latest", "report snapshot.json --out report.md", "report baseline --format compact")

_SNAPSHOT_FORMATS = ("json", "compact", "explorer")


def report(
    snapshot: Annotated[str, Option("SNAPSHOT", ANY_SNAPSHOT)],
    format: Annotated[str | None, format_option(FORMATS)] = None,
    out: Out = None,
    catalog: OwnCatalog = None,
    force: Force = False,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Show a snapshot, or write it in another format."""
    format = Output(format, out).chosen_format
    renditions = Renditions(
        open_snapshot(snapshot, store), None if catalog is None else libraries.load(catalog)
    )
    if format == "text":
        return Result(deliver(renditions.document, out, force))
    content = renditions.render(format)
    return Result(deliver(within_limit(content) if format in _SNAPSHOT_FORMATS else content, out, force))
