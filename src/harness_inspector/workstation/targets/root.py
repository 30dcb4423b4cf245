"""`--root`: a directory, a root tarball or an image archive, read with nothing run."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from harness_inspector import notices
from harness_inspector.capture.target import Target, home_as_tilde
from harness_inspector.errors import InputError, shown
from harness_probes import families
from harness_probes.hosts.directory import DirectoryHost, FileTreeHost
from harness_probes.hosts.passive import Host
from harness_probes.python.details import InterpreterDetails
from harness_probes.request import Request
from harness_probes.runner import Collection, collect

_IN_ANY_ROOT = ("app", "bin", "etc", "lib", "opt", "sbin", "usr", "var")
# A project's folder may well have an app, bin, etc or lib. It has none of these.
_SIGNS_OF_A_SYSTEM = ("/usr", "/etc/os-release", "/etc/passwd", "/var/lib/dpkg", "/lib/apk")
_FILES_SAMPLED = 50


def root_target(path: str, python: str | None = None) -> Target:
    if not os.path.isdir(path) and not os.path.isfile(path):
        raise InputError(f"--root {shown(path)}: there is no such folder or file.")

    def collect_root(request: Request) -> Collection:
        found = read_root(path, request._replace(python_on_disk=python))
        require_named_python(found, python)
        return found

    return Target(described("root", home_as_tilde(os.path.abspath(path)), python), collect_root)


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


def read_root(path: str, request: Request, config: Any = None) -> Collection:
    """`config` is that of the image which the root came from, if it is known."""
    with ExitStack() as open_files:
        try:
            host: Host = DirectoryHost(request, path)
            if not os.path.isdir(path) or host.exists("/oci-layout") or host.exists("/manifest.json"):
                host = _open_archive(path, request, config, open_files)
            if host.user is None and not set(_IN_ANY_ROOT) & set(host.listdir("/")):
                raise InputError(
                    f"{path} does not look like a root file system or an image: it has no usr, etc or bin."
                )
            host.doubt = _doubt(host) if host.user is None else None
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.filename}: {error.strerror}.") from None
        return collect(host)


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


def _open_archive(path: str, request: Request, config: Any, open_files: ExitStack) -> Host:
    from harness_inspector.workstation.targets.archive import image
    from harness_inspector.workstation.targets.archive.sources import Corrupt, FileSource, Source
    from harness_inspector.workstation.targets.archive.tree import TarHost

    files: DirectoryHost | TarHost = DirectoryHost(request, path) if os.path.isdir(path) else TarHost(request)
    with _progress(os.path.getsize(path) if os.path.isfile(path) else None) as advance:

        def opened(file: str) -> Source:
            return FileSource(open_files.enter_context(open(file, "rb")), advance)

        try:
            if isinstance(files, TarHost):
                files.add_layer(opened(path), in_image=False)
            found = None if config is not None else image.find_image(files)
            host: FileTreeHost = files
            if found:
                host = TarHost(request)
                for layer in found.layers:
                    if not files.is_file(layer):
                        raise Corrupt(f"its layer {layer} is missing")
                    source = (
                        files.source_of(layer)
                        if isinstance(files, TarHost)
                        else opened(path + files.resolve(layer))
                    )
                    host.add_layer(source, in_image=True)
                description = image.read_json(files, found.config)
                check_system(path, description.get("os") if isinstance(description, dict) else None)
                config = (description.get("config") or {}) if isinstance(description, dict) else []
            if config is not None:
                image.configure(host, config)
        except Corrupt as error:
            raise InputError(f"Cannot read {path}: {error}.") from None
    return host


@contextmanager
def _progress(size: int | None) -> Iterator[Callable[[int], None]]:
    if not (notices.listeners and sys.stderr.isatty()):
        yield lambda offset: None
        return
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    with Progress(
        *Progress.get_default_columns()[:2], DownloadColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        bar.add_task("Reading the archive", total=size)
        (task,) = bar.tasks
        yield lambda offset: setattr(task, "completed", offset)
