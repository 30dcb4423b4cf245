"""Options that several verbs share."""

from collections.abc import Sequence
from typing import Annotated

from harness_inspector.declaration import FAIL_ON, Option
from harness_inspector.store import KINDS_OF_REFERENCE

ANY_SNAPSHOT = f"It may be {KINDS_OF_REFERENCE}."

# fmt: off
Out = Annotated[str | None, Option("--out FILE", "Write to this file, not to standard output.")]
Force = Annotated[bool, Option("--force", "Let --out replace a snapshot, or a file that is no earlier report.")]
Store = Annotated[str, Option("--store --out-dir DIR", "The folder of dated snapshots.")]
Ignore = Annotated[Sequence[str], Option("--ignore GLOB", "Leave out changes to ids that match.")]
FailOn = Annotated[str, Option("--fail-on WHAT", "Which changes fail. host adds those of the machine to any.", FAIL_ON)]
OwnCatalog = Annotated[str | None, Option("--catalog FILE", "Your own descriptions of libraries, as YAML.")]
SavedSnapshot = Annotated[str | None, Option("--snapshot SNAPSHOT", f"Capture nothing, and use {KINDS_OF_REFERENCE}.")]
# fmt: on


def format_option(choices: Sequence[str]) -> Option:
    return Option("--format FORMAT", "By default it follows the extension of --out, or is text.", choices)
