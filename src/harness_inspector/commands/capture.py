"""`capture`: look, and write down what was seen."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.capture.taking import CaptureOptions, take
from harness_inspector.catalog import libraries
from harness_inspector.commands.console import Result
from harness_inspector.commands.filing import DEFAULT_FORMATS, file_existing, file_new
from harness_inspector.commands.opening import open_snapshot
from harness_inspector.commands.output import choose, comma_list, format_of, write_file
from harness_inspector.errors import InputError, shown
from harness_inspector.reports.formats import Renditions
from harness_inspector.reports.snapshot_report import summary
from harness_inspector.store import folder, references


def capture(
    look: CaptureOptions,
    *,
    out: Sequence[str] = (),
    out_dir: str | None = None,
    formats: str = DEFAULT_FORMATS,
    label: str | None = None,
    snapshot: str | None = None,
    catalog: str | None = None,
    force: bool = False,
) -> Result:
    # Every mistake that can be seen beforehand is reported before any probe runs.
    named = {path: _format_for(path) for path in out}
    store = out_dir or (None if out else folder.DEFAULT_STORE)
    stored = [choose("format", each, folder.EXTENSIONS) for each in comma_list([formats.lower()]) or [""]]
    known = None if catalog is None else libraries.load(catalog)
    if label is not None:
        references.check_label(label)

    if snapshot is None:
        taken = take(look, label)
    else:
        look.refuse_with("--snapshot")
        taken = open_snapshot(snapshot, store or folder.DEFAULT_STORE)
        taken.label = label or taken.label
    renditions = Renditions(taken, known)
    contents = {path: renditions.render(format) for path, format in named.items()}
    written = (file_existing if snapshot else file_new)(store, renditions, stored) if store else []
    for path, content in contents.items():
        if path != "-":
            write_file(path, content, force)
            written.append(path)
    return Result(contents["-"] if "-" in named else summary(renditions.snapshot, written))


def _format_for(path: str) -> str:
    format = "json" if path == "-" else format_of(path)
    if format is None:
        raise InputError(
            f"Cannot tell the format of {shown(path)}. End its name in .json, .md, .html or .txt."
        )
    return format
