"""Pure parsers for rpm's SQLite database, whose rows are binary package headers."""

from __future__ import annotations

import struct
from typing import Iterator

from harness_probes.encoding import decode
from harness_probes.system.package_lists import Package
from harness_probes.system.sqlite_file import SqliteFile

_NAME, _VERSION, _RELEASE, _EPOCH, _ARCHITECTURE, _SOURCE = 1000, 1001, 1002, 1003, 1022, 1044
_PROVIDES, _REQUIRES, _FOLDER_NUMBERS, _FILE_NAMES, _FOLDERS = 1047, 1049, 1116, 1117, 1118


def parse_database(data: bytes) -> Iterator[Package]:
    try:
        for row in SqliteFile(data).rows("Packages"):
            package = _parse_header(row[1])
            if package.name != "gpg-pubkey":  # rpm keeps its keys as make-believe packages
                yield package._replace(record=row[1])
    except (LookupError, TypeError, struct.error):
        raise ValueError("it is truncated or damaged") from None


def parse_contents(header: bytes) -> tuple[list[str], list[str], list[str]]:
    """A package's paths, what it requires and what it provides."""
    start, index = _index(header)

    def texts(tag: int) -> list[str]:
        at, count = index.get(tag, (0, 0))
        return [decode(each) for each in header[start + at :].split(b"\0", count)[:count]]

    try:
        at, count = index.get(_FOLDER_NUMBERS, (0, 0))
        numbers, folders = struct.unpack_from(f">{count}I", header, start + at), texts(_FOLDERS)
        paths = [folders[number] + name for number, name in zip(numbers, texts(_FILE_NAMES))]
    except (IndexError, struct.error):
        paths = []
    return paths, texts(_REQUIRES), texts(_PROVIDES)


def _index(header: bytes) -> tuple[int, dict[int, tuple[int, int]]]:
    """Two counts come first, then an index of (tag, type, offset, count), then the values."""
    start = 8 + 16 * struct.unpack_from(">I", header)[0]
    return start, {tag: (at, count) for tag, _, at, count in struct.iter_unpack(">4I", header[8:start])}


def _parse_header(header: bytes) -> Package:
    start, index = _index(header)
    offsets = {tag: start + at for tag, (at, _) in index.items()}

    def text(tag: int) -> str:
        return decode(header[offsets[tag] : header.index(0, offsets[tag])])

    epoch = struct.unpack_from(">I", header, offsets[_EPOCH])[0] if _EPOCH in offsets else 0
    version = (f"{epoch}:" if epoch else "") + f"{text(_VERSION)}-{text(_RELEASE)}"
    architecture, source = (text(tag) if tag in offsets else "" for tag in (_ARCHITECTURE, _SOURCE))
    return Package(text(_NAME), version, architecture, source)
