"""`fit`: whether a skill or script would run in a sandbox, told without running it."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.catalog import libraries
from harness_inspector.commands.console import EXIT_CODES, Result
from harness_inspector.commands.opening import open_or_take
from harness_inspector.commands.output import VIEW_FORMATS, choose_format, deliver, present
from harness_inspector.fit import judging, sources, views
from harness_inspector.snapshot.fingerprint import require_intact


def fit(
    look: CaptureOptions,
    paths: Sequence[str],
    *,
    store: str,
    snapshot: str | None = None,
    catalog: str | None = None,
    format: str | None = None,
    out: str | None = None,
    force: bool = False,
) -> Result:
    format = choose_format(format, out, VIEW_FORMATS)
    projects = [project for path in paths for project in sources.open_path(path)]
    known = libraries.load(catalog)
    seen = open_or_take(snapshot, look, store)
    require_intact(seen, "judged")
    items = judging.judge(projects, seen, known)
    content = present(format, lambda: views.document(items, seen), lambda: views.data(items, seen))
    return Result(deliver(content, out, force), EXIT_CODES[judging.overall(items)])
