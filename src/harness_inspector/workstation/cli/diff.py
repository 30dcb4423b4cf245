from typing import Annotated

from typer import Argument, Option

from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.commands.console import Result
from harness_inspector.commands.diff import diff
from harness_inspector.store.folder import DEFAULT_STORE
from harness_inspector.workstation.cli.options import (
    Force,
    Ignore,
    Out,
    Store,
    format_option,
    snapshot_argument,
)
from harness_inspector.workstation.targets.choice import choose_target

EXAMPLES = ("diff previous latest", "diff baseline --fail-on breaking", "diff 7d latest --out changes.md")


def command(
    look: CaptureOptions,
    old: Annotated[str, snapshot_argument("OLD")],
    new: Annotated[
        str | None, Argument(metavar="[NEW]", help="Default: capture now, as OLD was captured.")
    ] = None,
    format: Annotated[str | None, format_option("text, md, html, json")] = None,
    markdown: Annotated[bool, Option("--markdown", help="The same as --format md.")] = False,
    out: Out = None,
    force: Force = False,
    ignore: Ignore = None,
    fail_on: Annotated[
        str,
        Option("--fail-on", metavar="WHAT", help="any, breaking, host (any, and the host's too) or never."),
    ] = "any",
    store: Store = DEFAULT_STORE,
) -> Result:
    """Show what changed. Exit 1 for a change, and 3 if something seen before could not be verified."""
    return diff(
        look,
        old,
        new,
        store=store,
        format=format,
        markdown=markdown,
        out=out,
        force=force,
        ignore=ignore or (),
        fail_on=fail_on,
        open_root=lambda path, python: choose_target(root=path, python=python),
    )
