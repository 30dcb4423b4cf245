from typing import Annotated

from typer import Argument

from harness_inspector.commands.console import Result
from harness_inspector.commands.history import history
from harness_inspector.store.folder import DEFAULT_STORE
from harness_inspector.workstation.cli.options import Force, Out, Store, format_option

EXAMPLES = ("history", "history python.runtime")


def command(
    id: Annotated[
        str | None, Argument(metavar="[ID]", help="An id, or the name of a package or tool.")
    ] = None,
    format: Annotated[str | None, format_option("text, md, html, json")] = None,
    out: Out = None,
    force: Force = False,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Show what changed from each capture to the next, or when one thing changed."""
    return history(id, store=store, format=format, out=out, force=force)
