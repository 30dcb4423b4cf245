from typing import Annotated

from typer import Option

from harness_inspector.cli.running import examples, finish
from harness_inspector.commands.probes import probes

EXAMPLES = examples("probes", "probes --format json")


def command(
    format: Annotated[str, Option("--format", metavar="FORMAT", help="text, md or json.")] = "text",
) -> None:
    """List the probes, with their safety level and what each reads."""
    finish(lambda: probes(format=format))
