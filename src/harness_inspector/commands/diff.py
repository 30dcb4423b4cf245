"""`diff`: what changed between two snapshots, or since one."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.capture.recapture import OpenRoot, recapture
from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.commands.console import FAILED, OK, UNVERIFIED, Result
from harness_inspector.commands.opening import open_snapshot
from harness_inspector.commands.output import VIEW_FORMATS, choose, choose_format, deliver, present
from harness_inspector.diff.compare import compare
from harness_inspector.diff.model import Diff
from harness_inspector.errors import InputError
from harness_inspector.reports import diff_data, diff_report

FAIL_ON = ("any", "breaking", "host", "never")


def diff(
    look: CaptureOptions,
    old: str,
    new: str | None = None,
    *,
    store: str,
    format: str | None = None,
    markdown: bool = False,
    out: str | None = None,
    force: bool = False,
    ignore: Sequence[str] = (),
    fail_on: str = "any",
    open_root: OpenRoot | None = None,
) -> Result:
    if markdown and format not in (None, "md"):
        raise InputError(f"--markdown and --format {format} contradict each other. Give one.")
    format = choose_format("md" if markdown else format, out, VIEW_FORMATS)
    choose("--fail-on", fail_on, FAIL_ON)
    if new is not None:
        look.refuse_with("two snapshots")
    before = open_snapshot(old, store)
    found = compare(
        before, recapture(before, look, open_root) if new is None else open_snapshot(new, store), ignore
    )
    if format == "md":
        return Result(deliver(diff_report.as_comment(found), out, force), exit_code(found, fail_on))
    content = present(format, lambda: diff_report.report(found), lambda: diff_data.data(found))
    return Result(deliver(content, out, force), exit_code(found, fail_on))


def exit_code(found: Diff, fail_on: str) -> int:
    if fail_on == "never":
        return OK
    changes = found.changes + (found.host_changes if fail_on == "host" else [])
    if found.edited or any(
        each.impact.breaking if fail_on == "breaking" else each.is_real for each in changes
    ):
        return FAILED
    compared_any = found.compared_sandbox or (fail_on == "host" and found.compared_host)
    unsure = any(each.kind == "no-longer-verified" or each.impact.undecided for each in changes)
    return UNVERIFIED if unsure or not compared_any else OK
