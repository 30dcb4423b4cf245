"""A zip or an egg on the search path, seen as the folder that Python takes it for."""

from __future__ import annotations

import errno
import io
import os
import stat
import zipfile
import zlib

from harness_probes.hosts.files import MIB
from harness_probes.hosts.passive import Host

_ZIP_LIMIT = 256 * MIB
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, NotImplementedError)


class ZipHost(Host):
    def __init__(self, outer: Host, path: str) -> None:
        super().__init__(outer.request)
        self.user, self.process = outer.user, outer.process
        self.account = outer.account
        self._outer, self._path = outer, path
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(outer.read(path, _ZIP_LIMIT) or b""))
        except _DAMAGE:
            raise OSError(errno.EINVAL, "not a valid zip", path) from None
        self._files = {f"{path}/{name}": name for name in self._archive.namelist() if not name.endswith("/")}
        self._folders: dict[str, set[str]] = {path: set()}
        for file in self._files:
            while file != path:
                file, _, name = file.rpartition("/")
                self._folders.setdefault(file, set()).add(name)

    def read_at(self, path: str, offset: int, count: int) -> bytes:
        if not stat.S_ISREG(self.stat_mode(path)):
            raise OSError(errno.EINVAL, "not a regular file", path)
        try:
            with self._archive.open(self._files[path]) as file:
                return file.read(offset + count)[offset:]
        except _DAMAGE:
            raise OSError(errno.EINVAL, "damaged", path) from None

    def listdir(self, path: str) -> list[str]:
        return list(self._folders.get(path, ()))

    def stat_mode(self, path: str) -> int:
        if path not in self._files and path not in self._folders:
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        return stat.S_IFREG | 0o644 if path in self._files else stat.S_IFDIR | 0o755

    def realpath(self, path: str) -> str:
        return path

    def is_link(self, path: str) -> bool:
        return False

    def denies(self, path: str, access: int) -> bool:
        return self._outer.denies(self._path, os.R_OK)
