"""Every executable on the PATH, and what keeps any of them from starting."""

from __future__ import annotations

import re
from stat import S_ISGID, S_ISUID

from harness_probes import families
from harness_probes.details import Details
from harness_probes.executables.finding import Obstacle, doubt_of_format, obstacle
from harness_probes.hosts.files import READ, RUN
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, Gap, Searched, observed, unverified
from harness_probes.python.locate import users_program_folders
from harness_probes.survey import is_surveyed, survey
from harness_probes.system.details import ProgramDetails
from harness_probes.system.npm_package import lost_part

# Where a problem was seen, or looked for.
_FIRST_LINES, _LIBRARIES = "PATH", "libraries"


def probe(host: Host) -> Findings:
    # /bin is often a link to /usr/bin.
    on_path = list(dict.fromkeys(map(host.realpath, users_program_folders(host))))
    declared, folders = on_path, on_path
    if host.command:
        from harness_probes.python.entrypoint import launch

        # An entrypoint may put more on PATH, and a login shell may start it anew.
        final = [*map(host.realpath, launch(host).path)]
        folders = list(dict.fromkeys([*final, *on_path]))
        on_path = folders if launch(host).doubt else final
    if host.declared_env is None:
        # Nothing says what the PATH of a bare root is, so the usual one is no proof of an absence.
        folders = list(dict.fromkeys([*on_path, *survey(host).program_folders]))
        yield from survey(host).gaps
    paths: dict[str, str] = {}
    copies: dict[str, list[str]] = {}
    for folder in folders:
        for found in _programs(host, folder):
            if isinstance(found, Gap):
                yield found
                continue
            copies.setdefault(found[0], []).append(found[1])
            if found[0] not in paths or host.denies(paths[found[0]], RUN):
                paths[found[0]] = found[1]
    if not host.windows:
        changed = () if on_path == declared else tuple(on_path)
        # This comes first, since it reads the start of each file in the quickest order.
        yield from _problems(host, {path: name for name, path in paths.items()}, changed)
    written = {folder: host.tilde(folder) for folder in folders}
    for name, path in paths.items():
        folder = path.rpartition("/")[0]
        # Version 1 read only the declared PATH, and in a container only what its user could reach.
        is_new = folder not in declared or (is_surveyed(host) and host.denies(path, RUN))
        details = ProgramDetails(
            folder=written[folder], offPath=folder not in on_path, since=2 if is_new else None
        )
        if is_surveyed(host) and (real := host.realpath(path).rpartition("/")[2]) != name:
            details.leadsTo = real
        if not host.windows and (doubt := doubt_of_format(host, path)):
            details.doubt = host.tilde(doubt)
        yield observed(families.PROGRAM + name, True, details=details)
        yield from _setuid(host, name, [path, *(each for each in copies[name] if each != path)], paths)


def _setuid(host: Host, name: str, copies: list[str], paths: dict[str, str]) -> Findings:
    """A copy that another hides on PATH can still be run."""
    for path in copies:
        mode = host.mode(path)
        if bits := [word for word, bit in (("setuid", S_ISUID), ("setgid", S_ISGID)) if mode & bit]:
            real = host.realpath(path)
            other = real.rpartition("/")[2]
            link = other if other != name and paths.get(other) == real else None
            details = ProgramDetails(linkTo=link, since=None if path == copies[0] else 3)
            yield observed(families.SETUID + name, bits, details=details)
            return


def _programs(host: Host, folder: str) -> list[tuple[str, str] | Gap]:
    found: list[tuple[str, str] | Gap] = []
    try:
        names = host.names(folder)
    except OSError as error:
        return [host.unreadable(error)]
    for name in names:
        try:
            command = _command(host, folder, name)
        except OSError as error:
            # A link into a closed folder. This process cannot run it either, but an image's user may.
            if host.process is None:
                found.append(host.unreadable(error))
            continue
        if command:
            found.append((command, f"{folder}/{name}"))
    return found


def _command(host: Host, folder: str, name: str) -> str | None:
    if not host.windows:
        return name if host.is_executable(f"{folder}/{name}") else None
    stem, _, extension = name.lower().rpartition(".")
    return (
        stem if f".{extension}" in host.env.get("PATHEXT", ".com;.exe;.bat;.cmd").lower().split(";") else None
    )


def _problems(host: Host, names: dict[str, str], folders: tuple[str, ...]) -> Findings:
    for path in host.in_reading_order(names):
        name = names[path]
        try:
            found = (
                _obstacle(host, path, folders)
                if is_surveyed(host) or name in host.request.programs
                else obstacle(host, path, False)
            )
        except OSError as error:
            yield unverified(families.PROGRAM_PROBLEM + name, host.unreadable(error).reason)
            continue
        if found:
            place = _LIBRARIES if found.kind in ("cannot-load", "no-module") else _FIRST_LINES
            details = Details(notes=[host.tilde(found.note)], seenIn=[place], since=found.since)
            yield observed(families.PROGRAM_PROBLEM + name, [found.kind], details=details)
    yield Searched([_FIRST_LINES, _LIBRARIES] if is_surveyed(host) else [_FIRST_LINES])


def _obstacle(host: Host, path: str, folders: tuple[str, ...]) -> Obstacle | None:
    """With all that it would load."""
    from harness_probes.python.runnable import fault_of_program

    found = obstacle(host, path, True, folders)
    if found or host.denies(path, READ):
        return found
    fault = fault_of_program(host, path) or _fault_of_npm_command(host, path)
    return Obstacle("no-module", f"{path} cannot start. {fault}", since=3) if fault else None


def _fault_of_npm_command(host: Host, path: str) -> str | None:
    folder = re.match(r".*?/lib/node_modules/(?:@[^/]+/)?[^/]+(?=/)", host.realpath(path))
    return lost_part(host, folder[0]) if folder else None
