"""A file system that is read and never run. Links are followed inside it, so none can lead out."""

from __future__ import annotations

import copy
import errno
import os
from abc import abstractmethod
from contextlib import suppress
from functools import cached_property
from stat import S_ISREG
from typing import Any, Iterator, NamedTuple, Sequence

from harness_probes.hosts.accounts import find_groups
from harness_probes.hosts.files import RUN
from harness_probes.hosts.live import read_regular_file
from harness_probes.hosts.passive import Host
from harness_probes.request import Request

_MOST_LINKS = 40  # as in Linux


class Inode(NamedTuple):
    mode: int
    uid: int
    gid: int


class Listing(NamedTuple):
    path: str  # empty for the root
    folders: list[str]  # the walk goes on into those that are left in this list
    others: list[str]


def command_words(config: Any, key: str) -> list[str]:
    words = config.get(key) or []
    # [""] is how an entrypoint is taken away.
    return [words] if isinstance(words, str) else [] if words == [""] else [*map(str, words)]


class FileTreeHost(Host):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._link_targets: dict[str, str | None] = {}
        self._resolved: dict[str, str] = {}
        self._granted: dict[tuple[str, int], bool] = {}
        self._owned: tuple[str, ...] = ()

    @abstractmethod
    def link_target(self, path: str) -> str | None:
        """Where the path points if it is a symbolic link. No folder above it is one."""

    @abstractmethod
    def inode(self, path: str) -> Inode:
        """That of a path with no link in it."""

    @abstractmethod
    def listing(self, path: str) -> Listing:
        """What a folder with no link in its path holds. A link to a folder is among the others."""

    def stat_mode(self, path: str) -> int:
        return self.inode(self.resolve(path)).mode

    def configure(self, config: Any) -> None:
        """Takes the user, environment and command that a container of an image would start with."""
        self.config = config
        self.declared_env = dict(each.partition("=")[::2] for each in config.get("Env") or ())
        self.user = (config.get("User") or "").strip() or "0"
        self.working_folder = "/" + (config.get("WorkingDir") or "").strip().strip("/")
        self.command = [*command_words(config, "Entrypoint"), *command_words(config, "Cmd")]

    def as_user(self, user: str, owned: Sequence[str]) -> FileTreeHost:
        """The same files, after a command such as gosu has switched to that user and their home."""
        other = copy.copy(self)
        for remembered in ("account", "uid", "home", "_groups"):
            vars(other).pop(remembered, None)
        other.user, other.remembered, other._granted = user, {}, {}
        other.declared_env = {name: value for name, value in self.env.items() if name != "HOME"}
        other._owned = tuple(f"{self.realpath(each).rstrip('/')}/" for each in owned)
        return other

    def walk(self) -> Iterator[Listing | OSError]:
        pending = [""]
        while pending:
            try:
                listing = self.listing(pending.pop())
            except OSError as error:
                yield error
                continue
            yield listing
            pending += [f"{listing.path}/{name}" for name in sorted(listing.folders, reverse=True)]

    def denies(self, path: str, access: int) -> bool:
        if not self.uid:
            return False
        passed: list[str] = []
        real = self.resolve(path, passed)
        return not all(self._grants(each, RUN) for each in passed) or not self._grants(real, access)

    def _grants(self, path: str, access: int) -> bool:
        if (path, access) not in self._granted:
            mode, uid, gid = self.inode(path)
            shift = (
                6
                if uid == self.uid or f"{path}/".startswith(self._owned)
                else 3
                if str(gid) in self._groups
                else 0
            )
            self._granted[path, access] = mode >> shift & access == access
        return self._granted[path, access]

    @cached_property
    def _groups(self) -> set[str]:
        return find_groups(self.text("/etc/group"), self.user or "", self.account)

    def resolve(self, path: str, passed: list[str] | None = None) -> str:
        """`passed` is given each folder that is gone through on the way."""
        if passed is not None or path not in self._resolved:
            self._resolved[path] = self._follow(path, passed)
        return self._resolved[path]

    def _forget_links(self) -> None:
        self._link_targets.clear()
        self._resolved.clear()

    def _follow(self, path: str, passed: list[str] | None) -> str:
        resolved, links = "", 0
        pending = path.split("/")[::-1]
        while pending:
            part = pending.pop()
            if passed is not None and resolved and part:
                passed.append(resolved)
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


class DirectoryHost(FileTreeHost):
    keeps_modes = os.name != "nt"

    def __init__(self, request: Request, root: str) -> None:
        super().__init__(request)
        self._root = os.path.realpath(root).rstrip("/")
        self._files: dict[str, str] = {}  # each path that was read, and where its file really is

    def link_target(self, path: str) -> str | None:
        try:
            return os.readlink(self._root + path)
        except OSError:
            return None
        except ValueError:  # a NUL byte, from a path written in one of the root's files
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), path) from None

    def read_at(self, path: str, offset: int, count: int) -> bytes:
        if path not in self._files:
            real = self.resolve(path)
            # Merely opening a device node can act on the scanning machine's hardware.
            if not S_ISREG(self.inode(real).mode):
                raise OSError(errno.EINVAL, "not a regular file", path)
            self._files[path] = self._root + real
        return read_regular_file(self._files[path], count, offset)

    def listdir(self, path: str) -> list[str]:
        return os.listdir(self._root + self.resolve(path))

    def inode(self, path: str) -> Inode:
        status = os.lstat(self._root + path)
        return Inode(status.st_mode, status.st_uid, status.st_gid)

    def listing(self, path: str) -> Listing:
        found = Listing(path, [], [])
        with os.scandir(f"{self._root}{path}/") as entries:
            for entry in entries:
                (found.folders if entry.is_dir(follow_symlinks=False) else found.others).append(entry.name)
        return found
