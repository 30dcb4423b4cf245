"""Lists a tar archive: ustar, with pax and GNU long names.

The tarfile module takes three times as long for each entry, and takes a damaged or cut-off header for the
end of the archive.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from zlib import adler32

from harness_inspector.workstation.targets.archive.sources import Corrupt, Source
from harness_probes.encoding import decode_path
from harness_probes.hosts.files import MIB

HARD_LINK, SYMBOLIC_LINK, FOLDER, FILE, OTHER = "1", "2", "5", "0", "3"

_BLOCK = 512
_END = bytes(_BLOCK)
_HEADER = struct.Struct("100s24s12s12x8sc100s8s80x155s12x")
_KINDS = {b"0": FILE, b"\0": FILE, b"7": FILE, b"1": HARD_LINK, b"2": SYMBOLIC_LINK, b"5": FOLDER}
_WITHOUT_CONTENT = {b"1", b"2", b"3", b"4", b"5", b"6"}
_EXTENSIONS = {b"x", b"g", b"L", b"K"}
_LONG_NAMES = {b"L": b"path", b"K": b"linkpath"}
_LARGEST_EXTENSION = MIB
_MOST_EXTENSIONS = 16
_LARGEST_LAYER = 256 * 1024 * MIB


class Entry(NamedTuple):
    name: str
    kind: str
    mode: int
    uid: int
    gid: int
    link: str
    start: int
    size: int


def entries(tar: Source, needs_end_marker: bool) -> Iterator[Entry]:
    offset = 0
    try:
        while not _END.startswith(block := tar.read_at(offset, _BLOCK)):
            entry, offset = _entry(tar, block, offset)
            yield entry
        # A layer may stop right after its last file, but not inside it.
        if len(block) < _BLOCK and (
            needs_end_marker or (offset and not tar.read_at(entry.start + entry.size - 1, 1))
        ):
            raise ValueError
        tar.read_at(offset + MIB, 1)  # a compression's checksum comes last
    except (ValueError, struct.error):
        raise Corrupt(
            "it is truncated or damaged" if offset else "it is not a tar archive, or is damaged"
        ) from None


def _entry(tar: Source, block: bytes, offset: int) -> tuple[Entry, int]:
    """The entry whose first header is this block, and where the next one starts."""
    extended: dict[bytes, bytes] = {}
    for _ in range(_MOST_EXTENSIONS):
        name, access, size_field, checksum, kind, link, magic, prefix = _HEADER.unpack(block)
        # Adler-32 is one more than the sum of the bytes, for as long as that stays under 65,521.
        total = (adler32(block[:256]) & 0xFFFF) + (adler32(block[256:]) & 0xFFFF) - 2
        if total != _stated_total(checksum):
            raise ValueError
        start, size = offset + _BLOCK, _number(size_field)
        if kind not in _EXTENSIONS:
            break
        if not 0 <= size <= _LARGEST_EXTENSION:
            raise ValueError
        data = tar.read_at(start, size)
        extended |= {_LONG_NAMES[kind]: data} if kind in _LONG_NAMES else _pax(data) if kind == b"x" else {}
        offset = start + size + -size % _BLOCK
        block = tar.read_at(offset, _BLOCK)
    else:
        raise ValueError
    if prefix[0] and magic.startswith(b"ustar\0"):
        name = prefix.partition(b"\0")[0] + b"/" + name
    is_sparse = kind == b"S"
    # An old GNU sparse file continues its map in further blocks.
    continues = is_sparse and block[482]
    while continues:
        continues, start = tar.read_at(start, _BLOCK)[504:505].strip(b"\0") != b"", start + _BLOCK
    mode, uid, gid = _mode_and_owner(access)
    if extended:
        name = extended.get(b"GNU.sparse.name") or extended.get(b"path", name)
        link, size = extended.get(b"linkpath", link), int(extended.get(b"size", size))
        uid, gid = int(extended.get(b"uid") or uid), int(extended.get(b"gid") or gid)
        is_sparse = is_sparse or b"GNU.sparse.major" in extended or b"GNU.sparse.size" in extended
    if kind in _WITHOUT_CONTENT:
        size = 0
    if not 0 <= size <= _LARGEST_LAYER - start:
        raise Corrupt(f"it expands past the limit of {_LARGEST_LAYER // MIB // 1024} GiB")
    path = _text(name)
    found = FILE if is_sparse else FOLDER if kind == b"\0" and path.endswith("/") else _KINDS.get(kind, OTHER)
    # A sparse file's content does not lie in one piece, so it is given no size to read.
    readable = -1 if is_sparse else size
    entry = Entry(path, found, mode, uid, gid, _text(link) if link[:1] != b"\0" else "", start, readable)
    return entry, start + size + -size % _BLOCK


# These fields take few values, and reading numbers is most of the work on a header.
@lru_cache(maxsize=1024)
def _mode_and_owner(fields: bytes) -> tuple[int, int, int]:
    return _number(fields[:8]), _number(fields[8:16]), _number(fields[16:])


@lru_cache(maxsize=8192)
def _stated_total(checksum: bytes) -> int:
    """The sum of a header's bytes. Its checksum counts its own field as spaces."""
    return _number(checksum) + sum(checksum) - 8 * ord(" ")


def _number(field: bytes) -> int:
    """Octal, or GNU's binary form for what does not fit."""
    return int.from_bytes(field[1:], "big") if field[0] == 0x80 else int(field.strip(b"\0 ") or b"0", 8)


def _text(field: bytes) -> str:
    return decode_path(field.partition(b"\0")[0])


def _pax(data: bytes) -> dict[bytes, bytes]:
    """Each record is `LENGTH key=value` and a newline, and its length counts all of that."""
    records, at = {}, 0
    while at < len(data):
        space = data.index(b" ", at)
        end = at + int(data[at:space])
        if end <= space:
            raise ValueError
        key, _, value = data[space + 1 : end - 1].partition(b"=")
        records[key], at = value, end
    return records
