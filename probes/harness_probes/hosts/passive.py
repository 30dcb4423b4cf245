"""The only door from a probe to the outside. It has no way to write, spawn or connect."""

from __future__ import annotations

import errno
import re
from abc import ABC, abstractmethod
from functools import cached_property, wraps
from stat import S_ISDIR, S_ISREG
from typing import TYPE_CHECKING, Any, Callable, Iterable, Mapping, Sequence, TypeVar, cast

from harness_probes.hosts.accounts import Account, find_account
from harness_probes.model import Gap, NotVisible
from harness_probes.redact import well_formed
from harness_probes.request import Request

if TYPE_CHECKING:
    from harness_probes.hosts.active import ActiveHost
    from harness_probes.hosts.process import Process

MIB = 1024 * 1024
FILE_LIMIT = 16 * MIB
NEEDS_PROCESS = "Only a running process can know this. Use --image or --via on a target that has Python."
NEEDS_ENVIRONMENT = "Files alone have no environment. Use an image archive, or --image."

READ, RUN = 4, 1
USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


class Host(ABC):
    """A live machine, a directory or an image archive. Paths use forward slashes on every platform.

    The abstract methods raise OSError. The rest give None or nothing for a path that is absent, and
    raise for one that cannot be read, so that "unreadable" never passes for "not there".
    """

    process: Process | None = None
    # The variables of the process or of the image's configuration. None if there is neither.
    declared_env: Mapping[str, str] | None = None
    # "name", "uid" or either with ":group". None if nothing says who would run.
    user: str | None = None
    working_folder: str | None = None
    # What a container of the image would run: its entrypoint, then its command.
    command: Sequence[str] = ()
    # Why no software can be proven absent here, if the files may not be those of a whole Linux system.
    doubt: str | None = None
    # Scales every probe's time limit, for hosts whose reads are slow.
    patience: float = 1

    def __init__(self, request: Request) -> None:
        self.request = request
        self.remembered: dict[tuple[Any, ...], Any] = {}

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

    def activated(self) -> ActiveHost:
        raise NotVisible(NEEDS_PROCESS)

    def live(self) -> Process:
        if self.process is None:
            raise NotVisible(NEEDS_PROCESS)
        return self.process

    def linux(self) -> Process:
        if self.live().system != "Linux":
            raise NotVisible("Only Linux shows this. Capture inside a Linux sandbox to see it.")
        return self.live()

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
        return (self.read(path, limit) or b"").decode(errors="replace").lstrip("\ufeff")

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

    @property
    def env(self) -> Mapping[str, str]:
        return self.declared_env or {}

    @property
    def is_an_image(self) -> bool:
        """An image is looked into more deeply than a running sandbox, where people wait for the answer."""
        return self.process is None or bool(self.request.choice)

    @property
    def windows(self) -> bool:
        return self.process is not None and self.process.system == "Windows"

    def path_list(self, variable: str) -> list[str]:
        entries = self.env.get(variable, "").split(";" if self.windows else ":")
        return [self.slashed(entry) for entry in entries if entry]

    def slashed(self, path: str) -> str:
        return path.replace("\\", "/") if self.windows else path

    @cached_property
    def program_folders(self) -> list[str]:
        """PATH, less the entries that depend on the working folder."""
        if "PATH" not in self.env:
            return USUAL_PATH.split(":")
        absolute = [entry for entry in self.path_list("PATH") if entry[0] == "/" or entry[1:2] == ":"]
        return list(dict.fromkeys(entry.rstrip("/") or "/" for entry in absolute))

    @cached_property
    def account(self) -> Account | None:
        # The pwd module is not used: it may ask a name service over a socket.
        try:
            return find_account(self.text("/etc/passwd"), self.user) if self.user else None
        except OSError:
            return None

    @cached_property
    def uid(self) -> int | None:
        name = (self.user or "").partition(":")[0]
        if name.isdecimal() and len(name) <= 10:
            return int(name)
        return self.account.uid if self.account else 0 if name == "root" else None

    @property
    def user_name(self) -> str:
        return self.account.name if self.account else str(self.uid)

    @cached_property
    def home(self) -> str | None:
        home = self.env.get("USERPROFILE" if self.windows else "HOME")
        return self.slashed(home or (self.account.home if self.account else "")).rstrip("/") or None

    def tilde(self, text: str) -> str:
        """The text with the home folder written as `~`."""
        if self.home and self.home in text:
            text = re.sub(rf"(?<![\w.~-]){re.escape(self.home)}(?![\w-]|\.\w)", "~", text)
        return well_formed(text)

    def unreadable(self, error: OSError) -> Gap:
        cause = error.strerror or error
        return Gap(f"Could not read {error.filename or 'a file'} ({cause}). Fix that and capture again.")


_Function = TypeVar("_Function", bound=Callable[..., Any])


def once_per_host(function: _Function) -> _Function:
    """For a function of a host and plain values, whose result several probes need."""

    @wraps(function)
    def remembering(host: Host, *arguments: Any) -> Any:
        key = (function, *arguments)
        if key not in host.remembered:
            host.remembered[key] = function(host, *arguments)
        return host.remembered[key]

    return cast(_Function, remembering)


def _raise_unless_absent(error: OSError) -> None:
    if error.errno not in _ABSENT:
        raise error
