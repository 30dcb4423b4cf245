"""Options that several commands share."""

from typing import Annotated

from typer import Option

Out = Annotated[
    str | None, Option("--out", metavar="FILE", help="Write to this file, not to standard output.")
]
Force = Annotated[bool, Option("--force", help="Let --out replace a file that holds a snapshot.")]


def format_option(choices: str) -> object:
    return Option("--format", metavar="FORMAT", help=f"{choices}. Default: by --out's extension, else text.")
