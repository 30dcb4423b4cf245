"""Reads a table's rows from the bytes of an SQLite file.

The sqlite3 module needs a path before Python 3.11, which a file in an archive does not have, and slim
images leave it out. A damaged file raises ValueError, LookupError or struct.error.
"""

from __future__ import annotations

import struct
from typing import Any, Iterator

_INTERIOR, _LEAF = 5, 13
_INTEGER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)


class SqliteFile:
    def __init__(self, data: bytes) -> None:
        if not data.startswith(b"SQLite format 3\0"):
            raise ValueError("it is not an SQLite file")
        self._data = memoryview(data)
        size = int.from_bytes(data[16:18], "big")
        self._page_size = 65536 if size == 1 else size
        self._usable = self._page_size - data[20]
        self._visited: set[int] = set()
        if self._usable < 480:
            raise ValueError("its page size is impossible")

    def rows(self, table: str) -> Iterator[list[Any]]:
        roots = [row[3] for row in self._rows(1) if row[:2] == [b"table", table.encode()]]
        if not roots or not isinstance(roots[0], int):
            raise ValueError(f"it has no {table} table")
        return self._rows(roots[0])

    def _page(self, number: int) -> memoryview:
        page = self._data[(number - 1) * self._page_size : number * self._page_size]
        # Each page belongs in one place, so a second visit would be a loop.
        if number < 1 or number in self._visited or len(page) < self._page_size:
            raise ValueError("it is truncated or damaged")
        self._visited.add(number)
        return page

    def _rows(self, root: int) -> Iterator[list[Any]]:
        pending = [root]
        while pending:
            number = pending.pop()
            page, start = self._page(number), 100 if number == 1 else 0
            kind, _, count = struct.unpack_from(">BHH", page, start)
            cells = struct.unpack_from(f">{count}H", page, start + (12 if kind == _INTERIOR else 8))
            if kind == _INTERIOR:
                pending += [struct.unpack_from(">I", page, at)[0] for at in (start + 8, *reversed(cells))]
            elif kind == _LEAF:
                yield from (_record(self._payload(page, at)) for at in cells)
            else:
                raise ValueError("it is damaged")

    def _payload(self, page: memoryview, at: int) -> bytes:
        size, at = _varint(page, at)
        _, at = _varint(page, at)  # the row's id
        most, least = self._usable - 35, (self._usable - 12) * 32 // 255 - 23
        if size <= most:
            return bytes(page[at : at + size])
        local = least + (size - least) % (self._usable - 4)
        local = local if local <= most else least
        pieces, link = [page[at : at + local]], page[at + local :]
        for _ in range(local, size, self._usable - 4):
            link = self._page(struct.unpack_from(">I", link)[0])
            pieces.append(link[4 : self._usable])
        return b"".join(pieces)[:size]


def _varint(data: bytes | memoryview, at: int) -> tuple[int, int]:
    value = 0
    for index in range(at, at + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    return value << 8 | data[at + 8], at + 9


def _record(payload: bytes) -> list[Any]:
    """Text and blobs come as bytes, and everything else as an integer."""
    body, at = _varint(payload, 0)
    header_end, values = body, []
    while at < header_end:
        kind, at = _varint(payload, at)
        size = (kind - 12) // 2 if kind >= 12 else _INTEGER_SIZES[kind]
        raw, body = payload[body : body + size], body + size
        values.append(raw if kind >= 12 else int.from_bytes(raw, "big"))
    return values
