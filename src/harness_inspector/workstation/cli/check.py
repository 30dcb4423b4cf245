from typing import Annotated

from typer import Argument, Option

from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.commands.console import Result
from harness_inspector.store.folder import DEFAULT_STORE
from harness_inspector.workstation.cli.options import Force, Ignore, Out, SnapshotOption, Store, format_option

EXAMPLES = (
    "check policy.yaml --image my-agent:latest --junit results.xml",
    "check policy.yaml --root image.tar --baseline approved.json",
)


def command(
    look: CaptureOptions,
    policy: Annotated[str, Argument(metavar="POLICY", help="A YAML file. `policy init` writes a first one.")],
    snapshot: SnapshotOption = None,
    baseline: Annotated[
        str | None, Option("--baseline", metavar="SNAPSHOT", help="Also fail on drift from this.")
    ] = None,
    ignore: Ignore = None,
    format: Annotated[str | None, format_option("text, md, html, json")] = None,
    junit: Annotated[str | None, Option("--junit", metavar="FILE", help="Also write JUnit XML here.")] = None,
    out: Out = None,
    force: Force = False,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Hold a target against a policy. Exit 1 if a rule fails, and 3 if one cannot be verified."""
    from harness_inspector.workstation.commands.check import check

    return check(
        look,
        policy,
        snapshot=snapshot,
        baseline=baseline,
        ignore=ignore or (),
        format=format,
        junit=junit,
        out=out,
        force=force,
        store=store,
    )
