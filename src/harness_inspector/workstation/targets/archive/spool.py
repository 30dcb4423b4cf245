"""Keeps what can be read only once, and only forwards, in a temp file that has no name."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import IO

from harness_inspector.workstation.targets.archive.sources import CHUNK, Chunked, Corrupt
from harness_probes.hosts.files import MIB

_ALWAYS_ALLOWED = 1024 * MIB
_MOST_EXPANSION = 50
_LARGEST = 64 * 1024 * MIB
_ZEROS = bytes(CHUNK)


class Spool:
    """One file for the whole archive, so that the limits hold however many layers it has."""

    def __init__(self, open_files: ExitStack) -> None:
        self.input_size = 0
        self._open_files, self._size = open_files, 0
        self._lock = threading.Lock()

    @cached_property
    def _file(self) -> IO[bytes]:
        return self._open_files.enter_context(tempfile.TemporaryFile(buffering=0))

    def keep(self, chunk: bytes) -> int:
        """Where the chunk now lies."""
        with self._lock:
            start, self._size = self._size, self._size + len(chunk)
            if self._size > _LARGEST:
                raise Corrupt(f"it needs a temp file past the limit of {_LARGEST // MIB // 1024} GiB")
            if self._size > _ALWAYS_ALLOWED + _MOST_EXPANSION * self.input_size:
                raise Corrupt(f"it expands past the limit of 1 GiB plus {_MOST_EXPANSION} times its size")
            try:
                self._file.seek(start)
                while chunk:  # on a full disk a write is first cut short, and only the next one fails
                    chunk = chunk[self._file.write(chunk) :]
            except OSError as error:
                raise Corrupt(
                    f"it needs a temp file ({error.strerror:.100}). Set TMPDIR to a folder with room"
                ) from None
        return start

    def read_at(self, offset: int, count: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(count)


class Spooled(Chunked):
    def __init__(self, chunks: Iterator[bytes], spool: Spool) -> None:
        super().__init__()
        self._chunks, self._spool = chunks, spool
        self._places: list[tuple[int, int] | None] = []  # None for zeros, which a sparse file is full of

    def chunk(self, index: int) -> bytes:
        if index < len(self._places):
            place = self._places[index]
            return self._spool.read_at(*place) if place else _ZEROS
        for chunk in self._chunks:
            self._places.append(None if chunk == _ZEROS else (self._spool.keep(chunk), len(chunk)))
            if index < len(self._places):
                return chunk
        return b""
