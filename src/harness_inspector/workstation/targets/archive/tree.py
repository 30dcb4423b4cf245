"""A host over tar archives laid one on another. It keeps where each file lies, and none of its content."""

from __future__ import annotations

import errno
import os
import posixpath
import stat
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from harness_inspector.workstation.targets.archive import headers
from harness_inspector.workstation.targets.archive.sources import Corrupt, Slice, Source
from harness_probes.hosts.directory import FileTreeHost, Inode, Listing
from harness_probes.request import Request

_DEEPEST_PATH = 2048
_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"


class File(NamedTuple):
    inode: Inode
    layer: Source
    start: int
    size: int


class Folder(dict[str, "Folder | File | str"]):
    """A symbolic link in it is the text that it points to."""

    inode: Inode | None = None  # None if no layer has an entry for the folder itself


_UNLISTED_FOLDER = Inode(stat.S_IFDIR | 0o755, 0, 0)
# Most files share their mode and owner with many others.
_inode = lru_cache(maxsize=1024)(Inode)


class TarHost(FileTreeHost):
    patience = 10

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._root = Folder()
        self._below = Folder()  # the earlier layers, while a new one is being read into the root

    def add_layer(self, layer: Source, members: Iterable[headers.Entry], *, in_image: bool) -> None:
        """In an image, a `.wh.` file hides something of the layers below, and never of its own."""
        hidden = []
        self._below, self._root = self._root, Folder()
        last_path, last_folder = None, None
        for member in members:
            path, _, name = member.name.rpartition("/")
            # Most entries lie beside the one before, so their folder need not be found again.
            if last_folder and path == last_path and name and name[0] != ".":
                self._add(last_folder, name, member, layer)
                continue
            *parents, name = _parts(member.name) or [""]
            if in_image and name.startswith(_WHITEOUT):
                hidden.append((parents, name))
            elif name:
                self._add(self._folder_for(parents), name, member, layer)
            found = _at(self._root, _parts(path))
            last_path, last_folder = path, found if isinstance(found, Folder) else None
        for parents, name in hidden:
            folder = _at(self._below, parents)
            if isinstance(folder, Folder) and name == _OPAQUE:
                folder.clear()
            elif isinstance(folder, Folder):
                folder.pop(name.removeprefix(_WHITEOUT), None)
        _lay_over(self._below, self._root)
        self._root, self._below = self._below, Folder()
        self._forget_links()

    def _add(self, folder: Folder, name: str, member: headers.Entry, layer: Source) -> None:
        if member.kind == headers.FOLDER:
            inner = folder.get(name)
            inner = folder[name] = inner if isinstance(inner, Folder) else Folder()
            inner.inode = _inode(stat.S_IFDIR | member.mode & 0o7777, member.uid, member.gid)
        elif member.kind == headers.SYMBOLIC_LINK:
            folder[name] = member.link
        elif member.kind == headers.HARD_LINK:
            original = _at(self._root, _parts(member.link)) or _at(self._below, _parts(member.link))
            if not isinstance(original, (File, str)):
                raise Corrupt("it has a hard link to no file")
            folder[name] = original
        else:
            kind = stat.S_IFREG if member.kind == headers.FILE else stat.S_IFCHR
            folder[name] = File(
                _inode(kind | member.mode & 0o7777, member.uid, member.gid), layer, member.start, member.size
            )

    def _folder_for(self, parents: list[str]) -> Folder:
        """An entry may be named through a link, such as `lib/x` where `lib` points to `usr/lib`."""
        found = _at(self._root, parents)
        if isinstance(found, Folder):
            return found
        self._forget_links()
        folder = self._root
        for part in _parts(self.realpath("/".join(parents))):
            inner = folder.get(part)
            if not isinstance(inner, Folder):
                inner = folder[part] = Folder()
            folder = inner
        return folder

    def link_target(self, path: str) -> str | None:
        node = _at(self._root, _parts(path))
        node = _at(self._below, _parts(path)) if node is None else node
        return node if isinstance(node, str) else None

    def _node(self, path: str) -> Folder | File:
        """That of a resolved path, which has no `.` or `..` to take out."""
        node = _at(self._root, path.split("/")[1:]) if path.strip("/") else self._root
        if node is None or isinstance(node, str):
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        return node

    def source_of(self, path: str) -> Slice:
        node = self._node(self.resolve(path))
        if isinstance(node, Folder) or not stat.S_ISREG(node.inode.mode) or node.size < 0:
            raise OSError(errno.EINVAL, "not a regular file", path)
        return Slice(node.layer, node.start, node.size)

    def read_at(self, path: str, offset: int, count: int) -> bytes:
        return self.source_of(path).read_at(offset, count)

    def in_reading_order(self, paths: Iterable[str]) -> list[str]:
        """A compressed layer is quick to read only forwards."""

        def position(path: str) -> tuple[int, int]:
            node = _at(self._root, _parts(self.realpath(path)))
            return (id(node.layer), node.start) if isinstance(node, File) else (0, 0)

        return sorted(paths, key=position)

    def listdir(self, path: str) -> list[str]:
        node = self._node(self.resolve(path))
        if not isinstance(node, Folder):
            raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), path)
        return list(node)

    def inode(self, path: str) -> Inode:
        return self._node(path).inode or _UNLISTED_FOLDER

    def listing(self, path: str) -> Listing:
        found, node = Listing(path, [], []), self._node(path)
        for name, inner in node.items() if isinstance(node, Folder) else ():
            (found.folders if isinstance(inner, Folder) else found.others).append(name)
        return found


def _parts(path: str) -> list[str]:
    parts = [part for part in posixpath.normpath(f"/{path}").split("/") if part]
    if len(parts) > _DEEPEST_PATH:
        raise Corrupt(f"it has a path deeper than the limit of {_DEEPEST_PATH} folders")
    return parts


def _at(root: Folder, parts: list[str]) -> Folder | File | str | None:
    node: Folder | File | str | None = root
    for part in parts:
        node = node.get(part) if isinstance(node, Folder) else None
    return node


def _lay_over(below: Folder, above: Folder) -> None:
    pending = [(below, above)]
    while pending:
        lower, upper = pending.pop()
        for name, node in upper.items():
            existing = lower.get(name)
            if isinstance(node, Folder) and isinstance(existing, Folder):
                existing.inode = node.inode or existing.inode
                pending.append((existing, node))
            else:
                lower[name] = node
