"""All that a passive probe can see: files, variables and the user. It has no way to write, spawn or connect."""

from __future__ import annotations

import re
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Callable, Mapping, Sequence, TypeVar, cast

from harness_probes.encoding import well_formed
from harness_probes.hosts.accounts import Account, find_account
from harness_probes.hosts.files import Files
from harness_probes.model import Gap, NotVisible
from harness_probes.request import Request

if TYPE_CHECKING:
    from harness_probes.hosts.process import Process

NEEDS_PROCESS = "Only a running process can know this. Use --image or --via on a target that has Python."
NEEDS_ENVIRONMENT = "Files alone have no environment. Use an image archive, or --image."
USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class Host(Files):
    """A live machine, a directory or an image archive. Paths use forward slashes on every platform."""

    process: Process | None = None
    # The variables of the process or of the image's configuration. None if there is neither.
    declared_env: Mapping[str, str] | None = None
    # "name", "uid" or either with ":group". None if nothing says who would run.
    user: str | None = None
    working_folder: str | None = None
    config: Mapping[str, Any] | None = None  # an image's own
    # What a container of the image would run: its entrypoint, then its command.
    command: Sequence[str] = ()
    # Why no software can be proven absent here, if the files may not be those of a whole Linux system.
    doubt: str | None = None
    # False if the files' modes and owners are made up by the system that reads them.
    keeps_modes = True
    # Scales every probe's time limit, for hosts whose reads are slow.
    patience: float = 1

    def __init__(self, request: Request) -> None:
        self.request = request
        self.remembered: dict[tuple[Any, ...], Any] = {}

    def live(self) -> Process:
        if self.process is None:
            raise NotVisible(NEEDS_PROCESS)
        return self.process

    def linux(self) -> Process:
        if self.live().system != "Linux":
            raise NotVisible("Only Linux shows this. Capture inside a Linux sandbox to see it.")
        return self.live()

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

    def unix_folders(self, *folders: str) -> list[str]:
        """Windows would seek these on the working folder's drive, which may be a share of some Linux system."""
        return [] if self.windows else list(folders)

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
