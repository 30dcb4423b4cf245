from typing import Annotated

from typer import Option

from harness_inspector.commands.console import Result
from harness_inspector.commands.probes import probes

EXAMPLES = ("probes", "probes --format json")


def command(
    format: Annotated[str, Option("--format", metavar="FORMAT", help="text, md or json.")] = "text",
) -> Result:
    """List the probes, with their safety level and what each reads."""
    return probes(format=format)
