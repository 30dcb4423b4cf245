"""`check`: the gate."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.commands.console import EXIT_CODES, Result
from harness_inspector.commands.opening import open_or_take, open_snapshot
from harness_inspector.commands.output import VIEW_FORMATS, choose_format, deliver, present, write_file
from harness_inspector.diff.compare import compare
from harness_inspector.errors import InputError
from harness_inspector.workstation.policy import loading, results, views


def check(
    look: CaptureOptions,
    policy: str,
    *,
    snapshot: str | None,
    baseline: str | None,
    ignore: Sequence[str],
    format: str | None,
    junit: str | None,
    out: str | None,
    force: bool,
    store: str,
) -> Result:
    format = choose_format(format, out, VIEW_FORMATS)
    if ignore and baseline is None:
        raise InputError("--ignore goes with --baseline.")
    rules = loading.load(policy)
    approved = None if baseline is None else open_snapshot(baseline, store)
    look = look._replace(programs=[each.program for each in rules if each.program])
    seen = open_or_take(snapshot, look, store)
    outcomes = results.apply(rules, seen, compare(approved, seen, ignore) if approved else None)
    if junit:
        write_file(junit, views.junit(outcomes, seen).decode(), force)
    content = present(format, lambda: views.document(outcomes, seen), lambda: views.data(outcomes, seen))
    return Result(deliver(content, out, force), EXIT_CODES[results.overall(outcomes)])
