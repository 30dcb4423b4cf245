"""Pure parsers for rpm's SQLite database, whose rows are binary package headers."""

from __future__ import annotations

import struct
from typing import Iterator

from harness_probes.encoding import decode
from harness_probes.system.package_lists import Package
from harness_probes.system.sqlite_file import SqliteFile

_NAME, _VERSION, _RELEASE, _EPOCH, _ARCHITECTURE, _SOURCE = 1000, 1001, 1002, 1003, 1022, 1044


def parse_database(data: bytes) -> Iterator[Package]:
    try:
        for row in SqliteFile(data).rows("Packages"):
            package = _parse_header(row[1])
            if package.name != "gpg-pubkey":  # rpm keeps its keys as make-believe packages
                yield package
    except (LookupError, TypeError, struct.error):
        raise ValueError("it is truncated or damaged") from None


def _parse_header(header: bytes) -> Package:
    # Two counts, then an index of (tag, type, offset, count), then the values.
    values_start = 8 + 16 * struct.unpack_from(">I", header)[0]
    offsets = {tag: values_start + at for tag, _, at, _ in struct.iter_unpack(">4I", header[8:values_start])}

    def text(tag: int) -> str:
        return decode(header[offsets[tag] : header.index(0, offsets[tag])])

    epoch = struct.unpack_from(">I", header, offsets[_EPOCH])[0] if _EPOCH in offsets else 0
    version = (f"{epoch}:" if epoch else "") + f"{text(_VERSION)}-{text(_RELEASE)}"
    architecture, source = (text(tag) if tag in offsets else "" for tag in (_ARCHITECTURE, _SOURCE))
    return Package(text(_NAME), version, architecture, source)
