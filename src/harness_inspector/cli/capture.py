from typing import Annotated

from typer import Context, Option

from harness_inspector.cli import look_options as look
from harness_inspector.cli.options import Force
from harness_inspector.cli.running import examples, finish
from harness_inspector.commands.capture import DEFAULT_FORMATS, capture
from harness_inspector.targets.choice import DEFAULT_SECONDS

EXAMPLES = examples("capture", "capture --python .venv/bin/python --out snapshot.json --out report.md")


def command(
    context: Context,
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
        Option("--out-dir", metavar="DIR", help="The store for dated files. Default: harness-snapshots."),
    ] = None,
    formats: Annotated[
        str, Option("--formats", metavar="LIST", help="What to put in the store.")
    ] = DEFAULT_FORMATS,
    label: Annotated[str | None, Option("--label", metavar="NAME", help="A name to refer to it by.")] = None,
    force: Force = False,
    python: look.Python = None,
    timeout: look.Timeout = DEFAULT_SECONDS,
    only: look.Only = None,
    skip: look.Skip = None,
    active_safe: look.ActiveSafe = False,
    https_target: look.HttpsTarget = None,
) -> None:
    """Take a fingerprinted snapshot. Passive unless --active-safe is given."""
    finish(
        lambda: capture(
            look.look_from(context.params),
            look.target_from(context.params),
            out=out or (),
            out_dir=out_dir,
            formats=formats,
            label=label,
            force=force,
        )
    )
