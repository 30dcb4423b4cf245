"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from harness_inspector.store.references import KINDS

Out = Annotated[
    str | None, Option("--out", metavar="FILE", help="Write to this file, not to standard output.")
]
Force = Annotated[bool, Option("--force", help="Let --out replace a file that holds a snapshot.")]
Store = Annotated[str, Option("--store", "--out-dir", metavar="DIR", help="The folder of dated snapshots.")]
Ignore = Annotated[
    list[str] | None, Option("--ignore", metavar="GLOB", help="Leave out changes to ids that match.")
]
CatalogOption = Annotated[
    str | None, Option("--catalog", metavar="FILE", help="Your own descriptions of libraries, as YAML.")
]
SnapshotOption = Annotated[
    str | None, Option("--snapshot", metavar="SNAPSHOT", help=f"Capture nothing, and use {KINDS}.")
]


def format_option(choices: str) -> object:
    return Option("--format", metavar="FORMAT", help=f"{choices}. Default: by --out's extension, else text.")


def snapshot_argument(metavar: str) -> object:
    return Argument(metavar=metavar, help=f"It may be {KINDS}.")
