from typing import Annotated

from harness_inspector.commands.baseline import baseline
from harness_inspector.commands.console import Result
from harness_inspector.store.folder import DEFAULT_STORE
from harness_inspector.workstation.cli.options import Store, snapshot_argument

EXAMPLES = ("baseline latest", "baseline")


def command(
    snapshot: Annotated[str | None, snapshot_argument("[SNAPSHOT]")] = None, store: Store = DEFAULT_STORE
) -> Result:
    """Make a snapshot the baseline, or show which one is."""
    return baseline(snapshot, store=store)
