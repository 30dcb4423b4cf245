"""The file system as a probe reads it."""

from __future__ import annotations

import errno
from abc import ABC, abstractmethod
from stat import S_ISDIR, S_ISREG
from typing import Iterable

from harness_probes.encoding import decode_file

MIB = 1024 * 1024
FILE_LIMIT = 16 * MIB
READ, WRITE, RUN = 4, 2, 1

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


class Files(ABC):
    """The abstract methods raise OSError. The rest give None or nothing for a path that is absent, and
    raise for one that cannot be read, so that "unreadable" never passes for "not there".
    """

    @abstractmethod
    def read_at(self, path: str, offset: int, count: int) -> bytes:
        """At most `count` bytes of a regular file."""

    @abstractmethod
    def listdir(self, path: str) -> list[str]: ...

    @abstractmethod
    def stat_mode(self, path: str) -> int:
        """The file's type and permission bits, after following links."""

    @abstractmethod
    def realpath(self, path: str) -> str: ...

    @abstractmethod
    def is_link(self, path: str) -> bool: ...

    def denies(self, path: str, access: int) -> bool:
        """Whether the target's user lacks READ or RUN on a path that exists. False if nothing names a user."""
        return False

    def in_reading_order(self, paths: Iterable[str]) -> list[str]:
        """The order in which these files are quickest to read."""
        return list(paths)

    def read(self, path: str, limit: int = FILE_LIMIT) -> bytes | None:
        data = self.head(path, limit + 1)
        if data is not None and len(data) > limit:
            raise OSError(errno.EFBIG, f"larger than the limit of {limit // MIB} MiB", path)
        return data

    def head(self, path: str, count: int) -> bytes | None:
        try:
            return self.read_at(path, 0, count)
        except OSError as error:
            _raise_unless_absent(error)
            return None

    def text(self, path: str, limit: int = FILE_LIMIT) -> str:
        """The file as text. An absent file reads as empty."""
        return decode_file(self.read(path, limit) or b"")

    def names(self, path: str) -> list[str]:
        try:
            return sorted(self.listdir(path))
        except OSError as error:
            _raise_unless_absent(error)
            return []

    def mode(self, path: str) -> int:
        try:
            return self.stat_mode(path)
        except OSError as error:
            _raise_unless_absent(error)
            return 0

    def exists(self, path: str) -> bool:
        return bool(self.mode(path))

    def is_visible(self, path: str) -> bool:
        """Like `exists`, for a mere hint: one that is closed to this user is not there to weigh."""
        try:
            return self.exists(path)
        except OSError:
            return False

    def is_dir(self, path: str) -> bool:
        return S_ISDIR(self.mode(path))

    def is_file(self, path: str) -> bool:
        return S_ISREG(self.mode(path))

    def is_executable(self, path: str) -> bool:
        mode = self.mode(path)
        return S_ISREG(mode) and bool(mode & 0o111)


def _raise_unless_absent(error: OSError) -> None:
    if error.errno not in _ABSENT:
        raise error
