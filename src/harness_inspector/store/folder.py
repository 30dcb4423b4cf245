"""Lists the snapshots in a store, and files new ones."""

from __future__ import annotations

import itertools
import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from harness_inspector.errors import InputError
from harness_inspector.files.writing import create_file, make_folder
from harness_inspector.snapshot import loading, native
from harness_inspector.snapshot.fields import Malformed
from harness_inspector.snapshot.model import FORMAT, Snapshot
from harness_probes.live import read_regular_file

DEFAULT_STORE = "harness-snapshots"
EXTENSIONS = ("json", "md", "html")

_HEADER_BYTES = 4096


class Entry(NamedTuple):
    path: str
    header: Snapshot  # may have no probes or findings

    @property
    def stem(self) -> str:
        return os.path.basename(self.path).removesuffix(".json")


class Listing(NamedTuple):
    entries: list[Entry]  # oldest first
    unreadable: list[str]  # a message for each


def file_names(store: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(store) if not name.startswith("."))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"Cannot read the store {store}: {error.strerror}.") from None


def listing(store: str) -> Listing:
    entries, unreadable = [], []
    for name in file_names(store):
        if name.endswith(".json"):
            path = os.path.join(store, name)
            try:
                entries.append(Entry(path, _header(path)))
            except loading.OtherJson:
                continue  # a store may share its folder
            except InputError as error:
                unreadable.append(str(error))
    # Within one second, "-10" comes after "-9".
    entries.sort(key=lambda entry: (entry.header.captured_at, len(entry.path), entry.path))
    return Listing(entries, unreadable)


def _header(path: str) -> Snapshot:
    try:
        start = read_regular_file(path, _HEADER_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    header, found, _ = start.partition(native.END_OF_HEADER.encode())
    try:
        data = json.loads(header + b', "probes": [], "findings": []}') if found else {}
        if data.get("format") == FORMAT:
            return native.parse(data)
    except (ValueError, RecursionError, Malformed):
        pass  # the full reader words the problem, or finds that there is none
    return loading.load(path)


def add(store: str, captured_at: str, contents: Mapping[str, str]) -> list[str]:
    """Write one file per extension under a name that nothing else has, and give their paths."""
    make_folder(store)
    # The first file claims the name. It is the snapshot itself, so a crash cannot leave a report without it.
    first, *rest = sorted(contents, key=EXTENSIONS.index)
    for number in itertools.count(1):
        stem = os.path.join(store, captured_at.replace(":", "") + (f"-{number}" if number > 1 else ""))
        taken = any(os.path.lexists(f"{stem}.{extension}") for extension in EXTENSIONS)
        if not taken and create_file(f"{stem}.{first}", contents[first]):
            break
    written = [
        first,
        *(each for each in rest if create_file(f"{stem}.{each}", contents[each], durable=False)),
    ]
    return [f"{stem}.{extension}" for extension in written]
