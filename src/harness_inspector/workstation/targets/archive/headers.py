"""Lists a tar archive: ustar, with pax and GNU long names.

The tarfile module takes three times as long for each entry, and takes a damaged or cut-off header for the
end of the archive.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from harness_inspector.workstation.targets.archive.sources import Corrupt, Source
from harness_probes.encoding import decode_path
from harness_probes.hosts.files import MIB

HARD_LINK, SYMBOLIC_LINK, FOLDER, FILE, OTHER = "1", "2", "5", "0", "3"

_BLOCK = 512
_HEADER = struct.Struct("100s8s8s8s12s12x8sc100s8s80x155s12x")
_KINDS = {b"0": FILE, b"\0": FILE, b"7": FILE, b"1": HARD_LINK, b"2": SYMBOLIC_LINK, b"5": FOLDER}
_WITHOUT_CONTENT = b"123456"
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
        while (block := tar.read_at(offset, _BLOCK)).strip(b"\0"):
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
        name, mode, uid, gid, size_field, checksum, kind, link, magic, prefix = _HEADER.unpack(block)
        # Adler-32 is one more than the sum of the bytes, for as long as that stays under 65,521.
        total = (zlib.adler32(block[:256]) & 0xFFFF) + (zlib.adler32(block[256:]) & 0xFFFF) - 2
        if _number(checksum) != total - sum(checksum) + 8 * ord(" "):
            raise ValueError
        start, size = offset + _BLOCK, _number(size_field)
        if kind not in b"xgLK":
            break
        if not 0 <= size <= _LARGEST_EXTENSION:
            raise ValueError
        data = tar.read_at(start, size)
        extended |= {_LONG_NAMES[kind]: data} if kind in _LONG_NAMES else _pax(data) if kind == b"x" else {}
        offset = start + size + -size % _BLOCK
        block = tar.read_at(offset, _BLOCK)
    else:
        raise ValueError
    size = 0 if kind in _WITHOUT_CONTENT else int(extended.get(b"size", size))
    # An old GNU sparse file continues its map in further blocks.
    continues = kind == b"S" and block[482]
    while continues:
        continues, start = tar.read_at(start, _BLOCK)[504:505].strip(b"\0") != b"", start + _BLOCK
    if not 0 <= size <= _LARGEST_LAYER - start:
        raise Corrupt(f"it expands past the limit of {_LARGEST_LAYER // MIB // 1024} GiB")
    if magic.startswith(b"ustar\0") and prefix[0]:
        name = prefix.partition(b"\0")[0] + b"/" + name
    path = _text(extended.get(b"GNU.sparse.name") or extended.get(b"path", name))
    is_sparse = kind == b"S" or b"GNU.sparse.major" in extended or b"GNU.sparse.size" in extended
    found = FILE if is_sparse else FOLDER if kind == b"\0" and path.endswith("/") else _KINDS.get(kind, OTHER)
    # A sparse file's content does not lie in one piece, so it is given no size to read.
    owner = int(extended.get(b"uid") or _number(uid)), int(extended.get(b"gid") or _number(gid))
    entry = Entry(
        path,
        found,
        _number(mode),
        *owner,
        _text(extended.get(b"linkpath", link)),
        start,
        -1 if is_sparse else size,
    )
    return entry, start + size + -size % _BLOCK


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
