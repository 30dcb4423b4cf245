from typing import Annotated

from typer import Argument

from harness_inspector.cli.options import Force, Out, format_option
from harness_inspector.cli.running import examples, finish
from harness_inspector.commands.report import report
from harness_inspector.reports.formats import FORMATS

EXAMPLES = examples("report snapshot.json", "report snapshot.json --out report.md")


def command(
    snapshot: Annotated[str, Argument(metavar="SNAPSHOT")],
    format: Annotated[str | None, format_option(", ".join(FORMATS))] = None,
    out: Out = None,
    force: Force = False,
) -> None:
    """Show a snapshot, or write it in another format."""
    finish(lambda: report(snapshot, format=format, out=out, force=force))
