"""Bytes that can be read at any offset: a file, a part of one, or a stream that comes in chunks."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import BinaryIO, NamedTuple, Protocol

from harness_probes.hosts.files import MIB

CHUNK = MIB // 4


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
        whole, start, size = self
        return whole.read_at(start + offset, count if offset + count <= size else max(size - offset, 0))


class Chunked(ABC):
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._kept: dict[int, bytes] = {}

    def keep(self, offset: int, count: int) -> None:
        """For what is at hand now, and will be asked for later."""
        self._kept[offset] = self.read_at(offset, count)

    @abstractmethod
    def chunk(self, index: int) -> bytes:
        """Only the last is shorter than CHUNK, and those past it are empty."""

    def read_at(self, offset: int, count: int) -> bytes:
        if offset in self._kept and count <= len(self._kept[offset]):
            return self._kept[offset][:count]
        index, start = divmod(offset, CHUNK)
        if start + count <= CHUNK:
            return _chunk(self, index)[start : start + count]
        pieces = []
        while count > 0 and (piece := _chunk(self, index)[start : start + count]):
            pieces.append(piece)
            index, start, count = index + 1, 0, count - len(piece)
        return b"".join(pieces)


# One cache for all layers, so that memory does not grow with their number.
@lru_cache(maxsize=32)
def _chunk(source: Chunked, index: int) -> bytes:
    with source.lock:
        return source.chunk(index)
