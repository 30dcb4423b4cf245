"""The machine that the probes run on."""

from __future__ import annotations

import errno
import os
from contextlib import suppress
from stat import S_ISREG

from harness_probes.hosts.passive import Host
from harness_probes.hosts.process import Process
from harness_probes.request import Request

# Without O_NONBLOCK, a FIFO put in a file's place would block the open for ever.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_SMALLEST_READ = 65536


class LiveHost(Host):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.process = Process()
        self.declared_env = dict(os.environ)
        self.user = str(os.geteuid()) if hasattr(os, "geteuid") else None
        with suppress(OSError):  # deleted under us
            self.working_folder = self.slashed(os.getcwd())

    def read_at(self, path: str, offset: int, count: int) -> bytes:
        return read_regular_file(path, count, offset)

    def denies(self, path: str, access: int) -> bool:
        return not os.access(path, access)

    def listdir(self, path: str) -> list[str]:
        return os.listdir(path)

    def stat_mode(self, path: str) -> int:
        return os.stat(path).st_mode

    def realpath(self, path: str) -> str:
        return self.slashed(os.path.realpath(path))

    def is_link(self, path: str) -> bool:
        return os.path.islink(path)


def read_regular_file(path: str, count: int, offset: int = 0) -> bytes:
    descriptor = os.open(path, _READ_FLAGS)
    try:
        status = os.fstat(descriptor)
        if not S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "not a regular file", path)
        if offset:
            os.lseek(descriptor, min(offset, status.st_size), os.SEEK_SET)
        chunks = [os.read(descriptor, min(count, status.st_size or _SMALLEST_READ))]
        if len(chunks[0]) in (count, status.st_size):
            return chunks[0]
        # Files under /proc claim a size of zero, so the size is only a hint.
        count -= len(chunks[0])
        while count > 0 and (chunk := os.read(descriptor, min(count, _SMALLEST_READ))):
            chunks.append(chunk)
            count -= len(chunk)
        return b"".join(chunks)
    finally:
        os.close(descriptor)
