"""Bytes that can be read at any offset: a file, a part of one, or what a gzip stream holds."""

from __future__ import annotations

import threading
import zlib
from collections.abc import Callable
from functools import lru_cache
from typing import BinaryIO, NamedTuple, Protocol

from harness_probes.hosts.files import MIB

_CHUNK = MIB // 4
_INPUT_STEP = 16384
_MOST_CHECKPOINTS = 512
_OTHER_COMPRESSIONS = {b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ": "xz", b"BZh": "bzip2", b"PK\x03\x04": "zip"}


class Corrupt(Exception):
    """What is wrong with an archive."""


class Source(Protocol):
    def read_at(self, offset: int, count: int) -> bytes: ...


class FileSource:
    def __init__(self, file: BinaryIO, on_read: Callable[[int], None]) -> None:
        self._file, self._on_read = file, on_read
        self._lock = threading.Lock()  # a probe that ran out of time may still be reading

    def read_at(self, offset: int, count: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            self._on_read(offset)
            return self._file.read(count)


class Slice(NamedTuple):
    whole: Source
    start: int
    size: int

    def read_at(self, offset: int, count: int) -> bytes:
        return self.whole.read_at(self.start + offset, max(min(count, self.size - offset), 0))


class Gunzipped:
    """Gzip can only be read forwards, so the inflater's state is copied now and then, to resume from."""

    def __init__(self, compressed: Source) -> None:
        self._compressed = compressed
        self._stride = 8
        # By chunk: the inflater as it stands at that chunk's start, and how far into the input that is.
        self._checkpoints = {0: (zlib.decompressobj(wbits=31), 0)}
        self._cursor = 0, zlib.decompressobj(wbits=31), 0

    def read_at(self, offset: int, count: int) -> bytes:
        pieces = []
        while count > 0:
            index, start = divmod(offset, _CHUNK)
            piece = _chunk(self, index)[start : start + count]
            if not piece:
                break
            pieces.append(piece)
            offset, count = offset + len(piece), count - len(piece)
        return b"".join(pieces)

    def inflate(self, wanted: int) -> bytes:
        index, inflater, position = self._cursor
        nearest = min(wanted // self._stride, len(self._checkpoints) - 1) * self._stride
        if not nearest <= index <= wanted:
            index, inflater, position = (
                nearest,
                self._checkpoints[nearest][0].copy(),
                self._checkpoints[nearest][1],
            )
        while index <= wanted:
            chunk = bytearray()
            while len(chunk) < _CHUNK:
                data = self._compressed.read_at(position, _INPUT_STEP)
                if inflater.eof:  # streams may follow one another, and padding may follow the last
                    if not data.startswith(b"\x1f\x8b"):
                        self._cursor = 0, zlib.decompressobj(wbits=31), 0
                        return bytes(chunk) if index == wanted else b""
                    inflater = zlib.decompressobj(wbits=31)
                try:
                    more = inflater.decompress(data, _CHUNK - len(chunk))
                except zlib.error:
                    raise Corrupt("its gzip stream is damaged") from None
                if not data and not more:
                    raise Corrupt("its gzip stream ends too early, so it may be truncated")
                chunk += more
                position += len(data) - len(inflater.unused_data or inflater.unconsumed_tail)
            index += 1
            if index % self._stride == 0 and index not in self._checkpoints:
                self._checkpoints[index] = inflater.copy(), position
            if len(self._checkpoints) > _MOST_CHECKPOINTS:
                self._stride *= 2
                self._checkpoints = {
                    at: each for at, each in self._checkpoints.items() if at % self._stride == 0
                }
        self._cursor = index, inflater, position
        return bytes(chunk)


# One cache for all layers, so that memory does not grow with their number.
_chunk = lru_cache(maxsize=64)(Gunzipped.inflate)


def uncompressed(source: Source) -> Source:
    start = source.read_at(0, 262)
    for magic, name in _OTHER_COMPRESSIONS.items():
        if start.startswith(magic) and not start.endswith(b"ustar"):
            raise Corrupt(
                f"it uses {name}, and only tar and gzip are read. Decompress it first, or use --image"
            )
    return Gunzipped(source) if start.startswith(b"\x1f\x8b") else source
