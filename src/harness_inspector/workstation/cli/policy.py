import os
from typing import Annotated

from typer import Option

from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.commands.console import Result
from harness_inspector.commands.opening import open_or_take
from harness_inspector.commands.output import deliver
from harness_inspector.errors import InputError
from harness_inspector.snapshot.fingerprint import require_intact
from harness_inspector.store.folder import DEFAULT_STORE
from harness_inspector.workstation.cli.options import Out, SnapshotOption, Store
from harness_probes.hosts.files import MIB

EXAMPLES = ("policy init --image my-agent:latest --out policy.yaml", "policy init --snapshot latest")


def command(
    look: CaptureOptions,
    snapshot: SnapshotOption = None,
    out: Out = None,
    force: Annotated[bool, Option("--force", help="Let --out replace a file.")] = False,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Write a starter policy that the target passes today."""
    from harness_inspector.files.yaml_reading import SIZE_LIMIT
    from harness_inspector.workstation.policy.starter import starter

    if out and os.path.isfile(out) and not force:
        raise InputError(f"{out} exists. Choose another name, or replace it with --force.")
    seen = open_or_take(snapshot, look, store)
    require_intact(seen, "the start of a policy")
    policy = starter(seen)
    if len(policy.encode(errors="backslashreplace")) > SIZE_LIMIT:
        raise InputError(
            f"The starter policy would be larger than the limit of {SIZE_LIMIT // MIB} MiB for a policy."
            " Start from a smaller capture, with --only or --skip."
        )
    return Result(deliver(policy, out, force))
