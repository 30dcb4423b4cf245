"""An image's files as a container shows them, for as long as the two are surely the same."""

from __future__ import annotations

import posixpath

from harness_probes.host.mounts import parse_mountinfo
from harness_probes.hosts.directory import DirectoryHost, Inode, Listing
from harness_probes.hosts.passive import Host
from harness_probes.model import Unverified

_WRITTEN_BY_ENGINES = ("/.dockerenv", "/etc/mtab", "/etc/hosts", "/etc/hostname", "/etc/resolv.conf")
_NOT_THE_IMAGES = "The engine may have made or covered it. Give the image's archive to --root."


class ImageInContainer(DirectoryHost):
    """Raises Unverified on reaching anything that the engine may have made, changed or covered."""

    def __init__(self, container: Host) -> None:
        super().__init__(container.request, "/")
        self._container = container
        mounted = {each.point for each in parse_mountinfo(container.text("/proc/self/mountinfo"))}
        if not mounted:
            raise Unverified(_NOT_THE_IMAGES)
        # podman gives the container's user an entry where there is none.
        tables = [
            each for each in ("/etc/passwd", "/etc/group") if "\nroot:" not in f"\n{container.text(each)}"
        ]
        written = [_place(container, each) for each in (*_WRITTEN_BY_ENGINES, *tables)]
        volumes = {container.realpath(each) for each in (container.config or {}).get("Volumes") or ()}
        self._placed = tuple(f"{each}/" for each in {*mounted, *written} - {"/"})
        # A volume starts as a copy, so it has the names that the image has there.
        self._covered = tuple(each for each in self._placed if each[:-1] not in volumes)

    def link_target(self, path: str) -> str | None:
        _refuse_if(f"{path}/".startswith(self._covered))
        return super().link_target(path)

    def listing(self, path: str) -> Listing:
        _refuse_if(f"{path}/".startswith(self._covered))
        return super().listing(path)

    def inode(self, path: str) -> Inode:
        _refuse_if(path == "/" or self._may_be_made(path))
        return super().inode(path)

    def _may_be_made(self, path: str) -> bool:
        """An engine also makes the folders above what it places, and those then hold nothing else."""
        if f"{path}/".startswith(self._placed):
            return True
        is_above = any(each.startswith(f"{path}/") for each in self._placed)
        return is_above and all(self._may_be_made(f"{path}/{name}") for name in self._container.names(path))


def _place(host: Host, path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(host.realpath(folder), name)


def _refuse_if(is_the_engines: bool) -> None:
    if is_the_engines:
        raise Unverified(_NOT_THE_IMAGES)
