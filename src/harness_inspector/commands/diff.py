from typing import Annotated

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.capture.recapture import recapture
from harness_inspector.commands.console import EXIT_CODES, Result
from harness_inspector.commands.opening import open_snapshot, warn_of_mixed_store
from harness_inspector.commands.options import ANY_SNAPSHOT, FailOn, Ignore, Store
from harness_inspector.commands.output import Output, deliver
from harness_inspector.declaration import Option
from harness_inspector.diff.compare import compare
from harness_inspector.errors import InputError
from harness_inspector.reports import diff_data, diff_report
from harness_inspector.store.folder import DEFAULT_STORE

EXAMPLES = ("diff previous latest", "diff baseline --fail-on breaking", "diff 7d latest --out changes.md")


def diff(
    options: CaptureOptions,
    output: Output,
    old: Annotated[str, Option("OLD", ANY_SNAPSHOT)],
    new: Annotated[
        str | None,
        Option("NEW", "The later snapshot. Without it, a new one is taken in the way that OLD was."),
    ] = None,
    markdown: Annotated[bool, Option("--markdown", "The same as --format md.")] = False,
    ignore: Ignore = (),
    fail_on: FailOn = "any",
    store: Store = DEFAULT_STORE,
) -> Result:
    """Show what changed. Exit 1 for a change, and 3 if something seen before could not be verified."""
    if markdown and output.format not in (None, "md"):
        raise InputError(f"--markdown and --format {output.format} contradict each other. Give one.")
    if new is not None:
        options.refuse_with("two snapshots")
    before = open_snapshot(old, store)
    found = compare(before, recapture(before, options) if new is None else open_snapshot(new, store), ignore)
    if new is not None:
        warn_of_mixed_store(old, new, (found.old, found.new), store)
    exit_code = EXIT_CODES[found.status(fail_on)]
    if markdown or output.chosen_format == "md":
        return Result(deliver(diff_report.as_comment(found), output.out, output.force), exit_code)
    return output.give(lambda: diff_report.report(found), lambda: diff_data.data(found), exit_code)
