from typing import Annotated

from harness_inspector.commands.console import Result
from harness_inspector.commands.report import report
from harness_inspector.reports.formats import FORMATS
from harness_inspector.store.folder import DEFAULT_STORE
from harness_inspector.workstation.cli.options import (
    CatalogOption,
    Force,
    Out,
    Store,
    format_option,
    snapshot_argument,
)

EXAMPLES = ("report latest", "report snapshot.json --out report.md", "report baseline --format compact")


def command(
    snapshot: Annotated[str, snapshot_argument("SNAPSHOT")],
    format: Annotated[str | None, format_option(", ".join(FORMATS))] = None,
    out: Out = None,
    catalog: CatalogOption = None,
    force: Force = False,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Show a snapshot, or write it in another format."""
    return report(snapshot, store=store, format=format, out=out, catalog=catalog, force=force)
