"""Options that several verbs share."""

from collections.abc import Sequence
from typing import Annotated

from harness_inspector.declaration import FAIL_ON, Option
from harness_inspector.store import KINDS_OF_REFERENCE

ANY_SNAPSHOT = f"It may be {KINDS_OF_REFERENCE}."

# fmt: off
Out = Annotated[str | None, Option("--out FILE", "Write to this file, not to standard output.")]
Force = Annotated[bool, Option("--force", "Let --out replace a snapshot, or a file that this tool did not write.")]
Store = Annotated[str, Option("--store --out-dir DIR", "The folder of dated snapshots.")]
Ignore = Annotated[Sequence[str], Option("--ignore GLOB", "Leave out changes to ids that match this pattern, such as 'system.font:*'.")]
FailOn = Annotated[str, Option("--fail-on WHAT", "Which changes give exit 1. `any` leaves out facts of the machine, such as its memory, and `host` takes them in too.", FAIL_ON)]
OwnCatalog = Annotated[str | None, Option("--catalog FILE", "A YAML file with your own descriptions of libraries, which add to the built-in ones.")]
SavedSnapshot = Annotated[str | None, Option("--snapshot SNAPSHOT", f"Capture nothing, and use {KINDS_OF_REFERENCE}.")]
# fmt: on


def format_option(choices: Sequence[str]) -> Option:
    return Option(
        "--format FORMAT",
        "The format of the output. By default it follows the extension of --out, or else is text.",
        choices,
    )
