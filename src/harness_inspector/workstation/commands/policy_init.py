import os
from typing import Annotated

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.commands.console import Result
from harness_inspector.commands.opening import open_or_take
from harness_inspector.commands.options import Force, Out, SavedSnapshot, Store
from harness_inspector.commands.output import deliver
from harness_inspector.declaration import Option
from harness_inspector.errors import InputError
from harness_inspector.files.reading import display_name, read_bytes
from harness_inspector.notices import note
from harness_inspector.snapshot.fingerprint import require_intact
from harness_inspector.store.folder import DEFAULT_STORE
from harness_probes.request import EVERY_PACKAGE

EXAMPLES = ("policy init --image my-agent:latest --out policy.yaml", "policy init --snapshot latest")


def policy_init(
    options: CaptureOptions,
    snapshot: SavedSnapshot = None,
    source: Annotated[
        str | None, Option("--from FILE", "Capture nothing, and convert this container-structure-test file.")
    ] = None,
    out: Out = None,
    force: Force = False,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Write a starter policy that the target passes today, or convert another tool's tests."""
    from harness_inspector.files.yaml_reading import SIZE_LIMIT
    from harness_inspector.workstation.policy.starter import starter

    if out and os.path.isfile(out) and not force:
        raise InputError(f"{out} exists. Choose another name, or replace it with --force.")
    if source is not None:
        from harness_inspector.workstation.policy.structure_test.conversion import convert

        options.refuse_with("--from")
        if snapshot is not None:
            raise InputError("Give either --from or --snapshot.")
        converted = convert(read_bytes(source, SIZE_LIMIT), display_name(source))
        for line in converted.remarks:
            note(line)
        return Result(deliver(converted.policy, out, force))
    options = options._replace(packages=[EVERY_PACKAGE]) if snapshot is None else options
    seen = open_or_take(snapshot, options, store)
    require_intact(seen, "the start of a policy")
    policy = starter(seen)
    if len(policy.encode(errors="backslashreplace")) > SIZE_LIMIT:
        raise InputError(
            f"The starter policy would be larger than the limit of {SIZE_LIMIT >> 20} MiB for a policy."
            " Start from a smaller capture, with --only or --skip."
        )
    return Result(deliver(policy, out, force))
