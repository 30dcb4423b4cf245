from collections.abc import Sequence
from typing import Annotated

from harness_inspector.commands.console import EXIT_CODES, Result
from harness_inspector.commands.opening import open_snapshot
from harness_inspector.commands.options import ANY_SNAPSHOT, Ignore, Store
from harness_inspector.commands.output import Output
from harness_inspector.declaration import Option
from harness_inspector.diff.matrix import build
from harness_inspector.errors import InputError, shown
from harness_inspector.reports import matrix_report
from harness_inspector.store.folder import DEFAULT_STORE

EXAMPLES = ("matrix baseline previous latest", "matrix latest copilot-studio --all --out matrix.html")


def matrix(
    output: Output,
    snapshots: Annotated[Sequence[str], Option("SNAPSHOT", f"Two or more. {ANY_SNAPSHOT}")],
    everything: Annotated[bool, Option("--all", "Also list what is the same in every snapshot.")] = False,
    ignore: Ignore = (),
    store: Store = DEFAULT_STORE,
) -> Result:
    """Show what differs across snapshots. Exit 1 if they differ, and 3 if that could not be verified."""
    if len(snapshots) < 2:
        raise InputError("A matrix needs at least two snapshots.")
    opened = {reference: open_snapshot(reference, store) for reference in dict.fromkeys(snapshots)}
    found = build([*map(shown, snapshots)], [opened[each] for each in snapshots], ignore, everything)
    exit_code = EXIT_CODES[found.status]
    can_scroll = output.chosen_format != "text"
    return output.give(
        lambda: matrix_report.report(found, can_scroll), lambda: matrix_report.data(found), exit_code
    )
