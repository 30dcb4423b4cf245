"""A file system that is read and never run. Links are followed inside it, so none can lead out."""

from __future__ import annotations

import errno
import os
from abc import abstractmethod
from contextlib import suppress

from harness_probes.host import Host
from harness_probes.live import read_regular_file
from harness_probes.request import Request

_MOST_LINKS = 40  # as in Linux


class RootedHost(Host):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._link_targets: dict[str, str | None] = {}

    @abstractmethod
    def link_target(self, path: str) -> str | None:
        """Where the path points if it is a symbolic link. No folder above it is one."""

    def resolve(self, path: str) -> str:
        resolved, links = "", 0
        pending = path.split("/")[::-1]
        while pending:
            part = pending.pop()
            if part == "..":
                resolved = resolved.rpartition("/")[0]
            elif part not in ("", "."):
                candidate = f"{resolved}/{part}"
                if candidate not in self._link_targets:
                    self._link_targets[candidate] = self.link_target(candidate)
                target = self._link_targets[candidate]
                if target is None:
                    resolved = candidate
                    continue
                links += 1
                if links > _MOST_LINKS:
                    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
                resolved = "" if target.startswith("/") else resolved
                pending += target.split("/")[::-1]
        return resolved or "/"

    def is_link(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return self.link_target(f"{self.resolve(folder).rstrip('/')}/{name}") is not None

    def realpath(self, path: str) -> str:
        with suppress(OSError):
            return self.resolve(path)
        return path


class DirectoryHost(RootedHost):
    def __init__(self, request: Request, root: str) -> None:
        super().__init__(request)
        self._root = os.path.realpath(root).rstrip("/")

    def link_target(self, path: str) -> str | None:
        try:
            return os.readlink(self._root + path)
        except OSError:
            return None
        except ValueError:  # a NUL byte, from a path written in one of the root's files
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), path) from None

    def read_start(self, path: str, count: int) -> bytes:
        # Merely opening a device node can act on the scanning machine's hardware.
        if not self.is_file(path) and self.exists(path):
            raise OSError(errno.EINVAL, "not a regular file", path)
        return read_regular_file(self._root + self.resolve(path), count)

    def listdir(self, path: str) -> list[str]:
        return os.listdir(self._root + self.resolve(path))

    def stat_mode(self, path: str) -> int:
        return os.lstat(self._root + self.resolve(path)).st_mode
