"""`--root`: a directory, a root tarball or an image archive, read with nothing run."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from harness_inspector.capture.target import Target, home_as_tilde
from harness_inspector.errors import InputError, shown
from harness_inspector.notices import working
from harness_probes import families
from harness_probes.hosts.directory import DirectoryHost, FileTreeHost
from harness_probes.hosts.passive import Host
from harness_probes.python.details import InterpreterDetails
from harness_probes.registry import PROBES
from harness_probes.request import Request
from harness_probes.runner import Collection, collect

_IN_ANY_ROOT = ("app", "bin", "etc", "lib", "opt", "sbin", "usr", "var")
# A project's folder may well have an app, bin, etc or lib. It has none of these.
_SIGNS_OF_A_SYSTEM = ("/usr", "/etc/os-release", "/etc/passwd", "/var/lib/dpkg", "/lib/apk")
_FILES_SAMPLED = 50


def root_target(path: str, python: str | None = None, selectors: Mapping[str, str] | None = None) -> Target:
    """`selectors` are the `platform` and `tag` that pick one of an archive's images."""
    if path == "-" and sys.stdin.isatty():
        raise InputError("--root - reads an archive from standard input, and none is piped in.")
    if path != "-" and not os.path.isdir(path) and not os.path.isfile(path):
        raise InputError(f"--root {shown(path)}: there is no such folder or file.")
    name = path if path == "-" else home_as_tilde(os.path.abspath(path))
    description = {**described("root", name, python), **(selectors or {})}

    def collect_root(request: Request) -> Collection:
        with _opened(path, request._replace(python_on_disk=python), selectors or {}) as (host, id):
            found = _inspect(host)
        if id:
            description["id"] = id
        require_named_python(found, python)
        return found

    return Target(description, collect_root)


def described(kind: str, name: str, python: str | None) -> dict[str, str]:
    return {"kind": kind, "name": name, **({"python": python} if python else {})}


def require_named_python(found: Collection, python: str | None) -> None:
    runtime = next(each for each in found.findings if each.id == families.PYTHON)
    if python and runtime.value is False and not runtime.read(InterpreterDetails).executable:
        paths = [
            each.id.partition(":")[2]
            for each in found.findings
            if each.id.startswith(families.PYTHON_ENVIRONMENT)
        ]
        listed = f" Its packages lie in: {', '.join(paths):.500}." if paths else ""
        raise InputError(f"--python {shown(python)}: the target has no such Python.{listed}")


def check_system(name: str, system: object) -> None:
    if system and system != "linux":
        raise InputError(f"{name} is an image for {system!s:.20}, and only Linux images can be read.")


def read_root(path: str, request: Request, selectors: Mapping[str, str]) -> Collection:
    with _opened(path, request, selectors) as (host, _):
        return _inspect(host)


def _inspect(host: Host) -> Collection:
    with working("Running the probes") as step:
        return collect(host, step.through(PROBES))


@contextmanager
def _opened(path: str, request: Request, selectors: Mapping[str, str]) -> Iterator[tuple[Host, str | None]]:
    """The root, and its image's id if it has one."""
    name = _name(path)
    with ExitStack() as open_files:
        try:
            host: Host = DirectoryHost(request, path)
            id = None
            is_folder = path != "-" and os.path.isdir(path)
            if not is_folder or host.exists("/oci-layout") or host.exists("/manifest.json"):
                host, id = _open_archive(path, request, selectors, open_files)
            if selectors and not id:
                raise InputError(
                    f"{name} is not an image archive, so leave out --{' and --'.join(selectors)}."
                )
            if host.user is None and not set(_IN_ANY_ROOT) & set(host.listdir("/")):
                raise InputError(
                    f"{name} does not look like a root file system or an image: it has no usr, etc or bin."
                )
            host.doubt = _doubt(host) if host.user is None else None
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.filename}: {error.strerror}.") from None
        yield host, id


def _name(path: str) -> str:
    return "standard input" if path == "-" else path


def _doubt(host: Host) -> str | None:
    """Why a bare root may not show all that the system has."""
    if not any(map(host.is_visible, _SIGNS_OF_A_SYSTEM)):
        return "This is no whole Linux system: it has no usr folder or os-release file. Give an image or its root."
    paths = [
        f"{folder}/{name}" for folder in ("/usr/bin", "/bin") for name in host.names(folder)[:_FILES_SAMPLED]
    ]
    files = [each for each in paths if host.is_visible(each) and host.is_file(each)]
    if files and not any(map(host.is_executable, files)):
        return "No program here has an execute bit, as after unpacking on Windows. Give the archive itself to --root."
    return None


def _open_archive(
    path: str, request: Request, selectors: Mapping[str, str], open_files: ExitStack
) -> tuple[Host, str | None]:
    from harness_inspector.workstation.targets.archive.image import configure
    from harness_inspector.workstation.targets.archive.opening import Archive
    from harness_inspector.workstation.targets.archive.sources import Corrupt

    size = os.path.getsize(path) if os.path.isfile(path) else None
    with working("Reading the archive", size, in_bytes=True) as step:
        try:
            archive = Archive(path, request, open_files, step.reach)
            host: FileTreeHost = archive.files
            image = archive.image(selectors)
            if image:
                check_system(_name(path), image.system)
                host = archive.root_of(image)
                configure(host, image.config)
        except Corrupt as error:
            raise InputError(f"Cannot read {_name(path)}: {error}.") from None
    return host, image.id if image else None
