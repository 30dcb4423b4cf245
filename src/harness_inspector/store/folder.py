"""Lists the snapshots in a store, and files new ones."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from harness_inspector.errors import InputError, shown
from harness_inspector.files.reading import read_start
from harness_inspector.files.writing import create_file, make_folder
from harness_inspector.snapshot import loading
from harness_inspector.snapshot.fields import Malformed
from harness_inspector.snapshot.formats import native
from harness_inspector.snapshot.model import FORMAT, TIME_FORMAT, Snapshot
from harness_inspector.store import names
from harness_inspector.store.names import Place

DEFAULT_STORE = "harness-snapshots"
EXTENSIONS = ("json", "md", "html")
HEADER_BYTES = 4096


class Entry(NamedTuple):
    path: str
    header: Snapshot  # may have no probes or findings
    place: Place

    @property
    def stem(self) -> str:
        return _stem(self.path)


class Lost(NamedTuple):
    """A capture that was made, and whose snapshot cannot be opened."""

    path: str
    dated: names.Dated | None  # None if nothing is left to tell its time by
    problem: str

    @property
    def stem(self) -> str:
        return _stem(self.path)


class Listing(NamedTuple):
    entries: list[Entry]  # oldest first
    unreadable: list[str]  # a message for each JSON file, whether or not it ever was a snapshot
    lost: list[Lost]


class Empty(InputError):
    def __init__(self, store: str) -> None:
        option = "" if store == DEFAULT_STORE else f" --store {shown(store)}"
        super().__init__(f"{shown(store)} holds no snapshots. Capture first, with `capture{option}`.")


def now() -> str:
    return time.strftime(TIME_FORMAT, time.gmtime())


def file_names(store: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(store) if not name.startswith("."))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"Cannot read the store {shown(store)}: {error.strerror}.") from None


def listing(store: str) -> Listing:
    found = Listing([], [], [])
    files = file_names(store)
    with_json = {_stem(name) for name in files if name.endswith(".json")}
    for name in files:
        path, dated = os.path.join(store, name), names.parse(_stem(name))
        if name.endswith(".json"):
            _list_json(path, dated, found)
        elif dated and name.endswith(EXTENSIONS) and _stem(name) not in with_json:
            problem = f"{path} is a report with no snapshot beside it, as --formats without json leaves."
            found.lost.append(Lost(path, dated, problem))
    found.entries.sort(key=lambda entry: (entry.place, len(entry.path), entry.path))
    return found


def is_store(path: str) -> bool:
    if any(names.parse(_stem(name)) for name in file_names(path)):
        return True
    entries, _, lost = listing(path)
    return bool(entries or lost)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _list_json(path: str, dated: names.Dated | None, found: Listing) -> None:
    try:
        header = _header(path)
    except InputError as error:
        if isinstance(error, loading.OtherJson) and not dated:
            return  # a store may share its folder
        found.unreadable.append(str(error))
        remains = b""
        with suppress(InputError):
            remains = read_start(path, HEADER_BYTES)
        if dated or isinstance(error, loading.UnreadableSnapshot) or loading.has_traces_of_snapshot(remains):
            found.lost.append(Lost(path, dated or _dated_by(remains), str(error)))
    else:
        found.entries.append(Entry(path, header, dated.place if dated else Place(header.captured_at)))


def _dated_by(remains: bytes) -> names.Dated | None:
    # A merge conflict has two.
    times = re.findall(rb'"capturedAt": ?"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)"', remains)
    return names.parse(max(times).decode().replace(":", "")) if times else None


def _header(path: str) -> Snapshot:
    return native_header(read_start(path, HEADER_BYTES)) or loading.parse(
        read_start(path, loading.SIZE_LIMIT), path
    )


def native_header(content: bytes) -> Snapshot | None:
    """A snapshot with no probes or findings, if the file starts as we write it."""
    header, found, _ = content[:HEADER_BYTES].partition(native.END_OF_HEADER.encode())
    try:
        data = json.loads(header + b', "probes": [], "findings": []}') if found else {}
        if data.get("format") == FORMAT:
            return native.parse(data)
    except (ValueError, RecursionError, Malformed):
        pass  # the full reader words the problem, or finds that there is none
    return None


def place_for_new(store: str, captured_at: str) -> Place:
    """The place of a capture that has just been made. It is the newest, whatever the clock says."""
    last = max((_place(os.path.join(store, name)) for name in file_names(store)), default=Place(""))
    # Of captures that run side by side, the slower is filed later under an earlier time. That is in order.
    if last.time > now() or (last.follows and last.time >= captured_at):
        return Place(last.time, True, last.number + 1 if last.follows else 1)
    return Place(captured_at)


def _place(path: str) -> Place:
    if dated := names.parse(_stem(path)):
        return dated.place
    if path.endswith(".json"):
        with suppress(InputError):
            return Place(_header(path).captured_at)
    return Place("")


def add(store: str, captured_at: str, contents: Mapping[str, str], place: Place | None = None) -> list[str]:
    """Write one file per extension under a name that nothing else has, and give their paths."""
    make_folder(store)
    # The first file claims the name. It is the snapshot itself, so a crash cannot leave a report without it.
    first, *rest = sorted(contents, key=EXTENSIONS.index)
    place = place or Place(captured_at)
    while True:
        stem = os.path.join(store, place.stem(captured_at))
        taken = any(os.path.lexists(f"{stem}.{extension}") for extension in EXTENSIONS)
        if not taken and create_file(f"{stem}.{first}", contents[first]):
            break
        place = place._replace(number=place.number + 1)
    written = [
        first,
        *(each for each in rest if create_file(f"{stem}.{each}", contents[each], durable=False)),
    ]
    return [f"{stem}.{extension}" for extension in written]
