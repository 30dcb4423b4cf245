"""A Python environment, however it was found."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from harness_probes.hosts.passive import Host, once_per_host


class Choice(NamedTuple):
    """Which Python is the main one."""

    executable: str
    by: str  # what picked it, such as "the entrypoint"
    folders: Sequence[str] = ()  # what the image's command puts at the start of the search path
    since: int | None = None  # the probe version that first picked it, if the first picked another
    doubt: str = ""  # why the image may run another
    user: str = ""  # the one that the image's command switches to
    handed_over: Sequence[str] = ()  # the folders that the command first gives to that user
    script_folder: str = ""  # Python looks there first, even if no package is installed in it
    switches: Sequence[str] = ()  # those of -E, -s and -S that it is started with


class Installation(NamedTuple):
    choice: Choice
    version: str | None  # None if the files on disk do not give all three numbers
    implementation: str
    search_path: Sequence[str]
    running: bool = False
    # Of one that is read from disk:
    obstacle: str | None = None  # why it would not start
    may_not_start: str | None = None
    doubts: Sequence[str] = ()  # why its search path may hold more
    later_folders: Sequence[str] = ()  # the part of it that version 1 of the probes did not read
    binaries: Sequence[str] = ()  # the program and its shared library

    @property
    def executable(self) -> str:
        return self.choice.executable


def as_its_user(host: Host, choice: Choice) -> Host:
    return _switched(host, choice.user, tuple(choice.handed_over)) if choice.user else host


@once_per_host
def _switched(host: Host, user: str, owned: tuple[str, ...]) -> Host:
    from harness_probes.hosts.directory import FileTreeHost

    return host.as_user(user, owned) if isinstance(host, FileTreeHost) else host
