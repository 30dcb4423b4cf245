from typing import Annotated

from harness_inspector.commands.console import Result
from harness_inspector.commands.verify import verify
from harness_inspector.store.folder import DEFAULT_STORE
from harness_inspector.workstation.cli.options import Store, snapshot_argument

EXAMPLES = ("verify snapshot.json", "verify baseline")


def command(snapshot: Annotated[str, snapshot_argument("SNAPSHOT")], store: Store = DEFAULT_STORE) -> Result:
    """Check that a snapshot still matches its checksum and fingerprints."""
    return verify(snapshot, store=store)
