from typing import Annotated

from typer import Option

from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.commands.capture import capture
from harness_inspector.commands.console import Result
from harness_inspector.commands.filing import DEFAULT_FORMATS
from harness_inspector.workstation.cli.options import CatalogOption, Force

EXAMPLES = ("capture", "capture --python .venv/bin/python --out snapshot.json --out report.md")


def command(
    look: CaptureOptions,
    out: Annotated[
        list[str] | None,
        Option(
            "--out",
            metavar="FILE",
            help="Write this file, in the format of its extension. - is JSON on stdout.",
        ),
    ] = None,
    out_dir: Annotated[
        str | None,
        Option(
            "--out-dir",
            "--store",
            metavar="DIR",
            help="The store for dated files. Default: harness-snapshots.",
        ),
    ] = None,
    formats: Annotated[
        str, Option("--formats", metavar="LIST", help="What to put in the store.")
    ] = DEFAULT_FORMATS,
    label: Annotated[str | None, Option("--label", metavar="NAME", help="A name to refer to it by.")] = None,
    snapshot: Annotated[
        str | None,
        Option("--snapshot", metavar="FILE", help="File this snapshot under its own time, and take none."),
    ] = None,
    catalog: CatalogOption = None,
    force: Force = False,
) -> Result:
    """Take a fingerprinted snapshot. Passive unless --active-safe is given."""
    return capture(
        look,
        out=out or (),
        out_dir=out_dir,
        formats=formats,
        label=label,
        snapshot=snapshot,
        catalog=catalog,
        force=force,
    )
