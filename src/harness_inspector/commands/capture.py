"""`capture`: look, and write down what was seen."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.commands.console import Result
from harness_inspector.commands.delivery import choose, comma_list, format_of
from harness_inspector.commands.looking import LOCAL, Look, Target, take
from harness_inspector.errors import InputError
from harness_inspector.reports.formats import Renditions
from harness_inspector.reports.snapshot_report import summary
from harness_inspector.snapshot.outputs import protect_snapshot, write_output
from harness_inspector.store import folder

DEFAULT_FORMATS = "json,md"


def capture(
    look: Look,
    target: Target = LOCAL,
    *,
    out: Sequence[str] = (),
    out_dir: str | None = None,
    formats: str = DEFAULT_FORMATS,
    label: str | None = None,
    force: bool = False,
) -> Result:
    # Every mistake that can be seen beforehand is reported before any probe runs.
    named = {path: _format_for(path) for path in out}
    for path in () if force else named:
        protect_snapshot(path)
    store = out_dir or (None if out else folder.DEFAULT_STORE)
    stored = [choose("format", each, folder.EXTENSIONS) for each in comma_list([formats.lower()]) or [""]]

    renditions = Renditions(take(look, target, label))
    written = []
    if store:
        contents = {format: renditions.render(format) for format in stored}
        written += folder.add(store, renditions.snapshot.captured_at, contents)
    for path, format in named.items():
        if path != "-":
            write_output(path, renditions.render(format), force)
            written.append(path)
    return Result(renditions.render("json") if "-" in named else summary(renditions.snapshot, written))


def _format_for(path: str) -> str:
    format = "json" if path == "-" else format_of(path)
    if format is None:
        raise InputError(f"Cannot tell the format of {path}. End its name in .json, .md, .html or .txt.")
    return format
