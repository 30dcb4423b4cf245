from typing import Annotated

from typer import Argument

from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.commands.console import Result
from harness_inspector.commands.fit import fit
from harness_inspector.store.folder import DEFAULT_STORE
from harness_inspector.workstation.cli.options import (
    CatalogOption,
    Force,
    Out,
    SnapshotOption,
    Store,
    format_option,
)

EXAMPLES = ("fit my-skill --snapshot copilot-studio", "fit requirements.txt --image my-agent:latest")


def command(
    look: CaptureOptions,
    paths: Annotated[
        list[str],
        Argument(
            metavar="PATH...",
            help="A skill's folder or zip, a script, a requirements file or a pyproject.toml.",
        ),
    ],
    snapshot: SnapshotOption = None,
    catalog: CatalogOption = None,
    format: Annotated[str | None, format_option("text, md, html, json")] = None,
    out: Out = None,
    force: Force = False,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Tell whether code would run in a sandbox, without running it. Exit 1 if not, and 3 if unsure."""
    return fit(
        look, paths, store=store, snapshot=snapshot, catalog=catalog, format=format, out=out, force=force
    )
