from typing import Annotated

from typer import Argument

from harness_inspector.cli.running import examples, finish
from harness_inspector.commands.verify import verify

EXAMPLES = examples("verify snapshot.json")


def command(snapshot: Annotated[str, Argument(metavar="SNAPSHOT")]) -> None:
    """Check that a snapshot still matches its fingerprints."""
    finish(lambda: verify(snapshot))
