"""Every executable on the PATH."""

from __future__ import annotations

from harness_probes import families
from harness_probes.host import Host
from harness_probes.model import Finding, Findings
from harness_probes.python.locate import users_program_folders


def probe(host: Host) -> Findings:
    # /bin is often a link to /usr/bin.
    for folder in dict.fromkeys(map(host.realpath, users_program_folders(host))):
        try:
            names = host.names(folder)
        except OSError as error:
            yield host.unreadable(error)
            continue
        details = {"folder": host.tilde(folder)}
        for name in names:
            try:
                command = _command(host, folder, name)
            except OSError as error:
                # A link into a closed folder. This process cannot run it either, but an image's user may.
                if host.process is None:
                    yield host.unreadable(error)
                continue
            if command:
                yield Finding(families.PROGRAM + command, "observed", True, "measured", None, details)


def _command(host: Host, folder: str, name: str) -> str | None:
    if not host.windows:
        return name if host.is_executable(f"{folder}/{name}") else None
    stem, _, extension = name.lower().rpartition(".")
    return (
        stem if f".{extension}" in host.env.get("PATHEXT", ".com;.exe;.bat;.cmd").lower().split(";") else None
    )
