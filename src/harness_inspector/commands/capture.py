from collections.abc import Sequence
from typing import Annotated

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.capture.taking import take
from harness_inspector.catalog import libraries
from harness_inspector.commands.console import Result
from harness_inspector.commands.filing import DEFAULT_FORMATS, file_existing, file_new, filed_as
from harness_inspector.commands.options import Force, OwnCatalog
from harness_inspector.commands.output import format_of, write_file
from harness_inspector.declaration import Option, choose, comma_list
from harness_inspector.errors import InputError, shown
from harness_inspector.notices import note
from harness_inspector.reports.formats import Renditions
from harness_inspector.reports.snapshot_report import summary
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.store import folder, news

EXAMPLES = ("capture", "capture --python .venv/bin/python --out snapshot.json --out report.md")
_MOST_WITHHELD_NAMED = 5


# fmt: off
def capture(
    options: CaptureOptions,
    out: Annotated[Sequence[str], Option("--out FILE", "Write this file, in the format that its extension names. Give - for JSON on standard output.")] = (),
    out_dir: Annotated[str | None, Option("--out-dir --store DIR", f"The folder of dated snapshots. Default: {folder.DEFAULT_STORE}.")] = None,
    formats: Annotated[str, Option("--formats LIST", "The formats to write into the folder of snapshots, separated by commas.")] = ",".join(DEFAULT_FORMATS),
    label: Annotated[str | None, Option("--label NAME", "A name to refer to the snapshot by.")] = None,
    snapshot: Annotated[str | None, Option("--snapshot FILE", "Take no snapshot, and add this saved one to the folder, under the time at which it was taken.")] = None,
    if_changed: Annotated[bool, Option("--if-changed", "Add nothing to the folder if nothing has changed since its newest capture of this label and target. --out is still written.")] = False,
    catalog: OwnCatalog = None,
    force: Force = False,
) -> Result:
    # fmt: on
    """Take a fingerprinted snapshot. It is passive unless you give --active-safe."""
    # Every mistake that can be seen beforehand is reported before any probe runs.
    named = {path: _format_for(path) for path in out}
    store = out_dir or (None if out else folder.DEFAULT_STORE)
    stored = [choose("format", each, folder.EXTENSIONS) for each in comma_list([formats.lower()]) or [""]]
    known = None if catalog is None else libraries.load(catalog)
    if label is not None:
        from harness_inspector.store.references import check_label

        check_label(label)
    if if_changed and store is None:
        raise InputError("--if-changed compares with a store, and --out alone uses none. Add --store DIR.")
    if if_changed and "json" not in stored:
        raise InputError("--if-changed compares with the store's JSON files. Add json to --formats.")

    if snapshot is None:
        taken = take(options, label)
    else:
        from harness_inspector.commands.opening import open_snapshot

        options.refuse_with("--snapshot")
        taken = open_snapshot(snapshot, store or folder.DEFAULT_STORE)
        taken.label = label or taken.label
    renditions = Renditions(taken, known)
    contents = {path: renditions.render(format) for path, format in named.items()}
    same = news.unchanged_since(store, taken, may_be_older=snapshot is not None) if store and if_changed else None
    message = _no_change(same, taken) if same else ""
    if store and snapshot and not same and (copy := filed_as(store, taken)):
        message = f"It is already filed as {shown(copy)}, so nothing was filed."
    written = (file_existing if snapshot else file_new)(store, renditions, stored) if store and not message else []
    for path, content in contents.items():
        if path != "-":
            write_file(path, content, force)
            written.append(path)
    if message:
        if not named:
            return Result(message + "\n")
        note(message)
    return Result(contents["-"] if "-" in named else summary(renditions.snapshot, written))


def _no_change(since: str, taken: Snapshot) -> str:
    """Both captures saw the same, so they have the same gaps."""
    from harness_inspector.diff.coverage import not_compared
    from harness_inspector.reports.diff_report import not_compared_in_words

    unread = sorted({each for each in not_compared(taken, taken, ()) if not each.is_usual})
    if not unread:
        return f"No change since {shown(since)}, so nothing was filed."
    lines = [
        f"No change since {shown(since)} in what was compared, so nothing was filed.",
        f"Not compared: {not_compared_in_words(unread)}.",
    ]
    withheld = [each for each in unread if taken.value(each.id) is not None]
    lines += [f"{each.id}: {each.reason}" for each in withheld[:_MOST_WITHHELD_NAMED]]
    return "\n".join(lines)


def _format_for(path: str) -> str:
    format = "json" if path == "-" else format_of(path)
    if format is None:
        raise InputError(
            f"Cannot tell the format of {shown(path)}. End its name in .json, .md, .html or .txt."
        )
    return format
