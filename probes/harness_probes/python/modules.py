"""What the package list alone would get wrong about imports: loose modules, and gaps in the standard library."""

from __future__ import annotations

import sys
from typing import Iterable, Iterator, Sequence

from harness_probes import families
from harness_probes.hosts.files import MIB
from harness_probes.hosts.passive import Host
from harness_probes.model import Finding, observed
from harness_probes.python.details import EnvironmentDetails
from harness_probes.python.distribution import Distribution
from harness_probes.python.imports import Folder
from harness_probes.python.installation import Installation

# Parts that a build may leave out, each with the compiled module that it needs.
_COMPILED = {
    "bz2": "_bz2",
    "ctypes": "_ctypes",
    "curses": "_curses",
    "lzma": "_lzma",
    "readline": "readline",
    "sqlite3": "_sqlite3",
    "ssl": "_ssl",
    "tkinter": "_tkinter",
    "turtle": "_tkinter",
}
# Text that only such a module holds. Its name will not do: every Python lists the names of them all.
_SIGNS = {
    "_bz2": b"_bz2.BZ2Compressor",
    "_ctypes": b"_ctypes.PyCSimpleType",
    "_curses": b"_curses.error",
    "_lzma": b"_lzma.LZMACompressor",
    "_sqlite3": b"sqlite3.Connection",
    "_ssl": b"_ssl._SSLContext",
    "_tkinter": b"_tkinter.tkapp",
    "readline": b"parse_and_bind",
}
# Parts written in Python that a distribution packages apart, or that a slimmed image deletes.
_WRITTEN_IN_PYTHON = (
    "asyncio bdb bz2 cProfile cmd code codeop colorsys concurrent ctypes curses dataclasses dbm decimal difflib doctest"
    " email ensurepip fileinput fractions ftplib getpass gzip hmac html http idlelib imaplib json logging lzma mailbox"
    " mimetypes modulefinder multiprocessing netrc numbers pdb pickletools plistlib poplib pprint pstats pty pyclbr pydoc"
    " pydoc_data queue sched secrets shelve shlex shutil smtplib socketserver sqlite3 ssl statistics symtable tarfile"
    " timeit tkinter trace turtle turtledemo unittest urllib uuid venv wave webbrowser wsgiref xml xmlrpc zipapp zipfile"
)
_BY_VERSION = {
    "lib2to3": range(13),
    "distutils": range(12),
    "zoneinfo": range(9, 99),
    "tomllib": range(11, 99),
}
# Debian's base Python has only distutils.version.
_DISTUTILS = "archive_util ccompiler cmd command core dep_util dir_util dist errors extension file_util log spawn sysconfig util"
_MOST_NAMED = 1000
_BINARY_LIMIT = 64 * MIB


def module_findings(
    host: Host, python: Installation, folders: Sequence[Folder], distributions: Iterable[Distribution]
) -> Iterator[Finding]:
    """Loose modules vary with the working folder of an editable install, so they are details."""
    standard = [each for each in folders if each.is_standard]
    others = [each for each in folders if each not in standard]
    unpackaged = loose_modules(host, others, distributions)[:_MOST_NAMED]
    installed = {name for each in others for name in each.importable.keys() - _not_installed(host, each)}
    left_out = sorted(set(_left_out(host, python, standard)))
    details = EnvironmentDetails(
        unpackaged=unpackaged,
        notInstalled=[each for each in unpackaged if each not in installed],
        leftOut=left_out,
    )
    yield observed(families.PYTHON_MODULES, True, details=details)
    # To a reader, the parts of distutils are one thing.
    yield from (
        observed(families.LEFT_OUT + name, True) for name in {each.partition(".")[0] for each in left_out}
    )


def loose_modules(host: Host, folders: Iterable[Folder], distributions: Iterable[Distribution]) -> list[str]:
    taken = {name.partition(".")[0] for each in distributions for name in each.details.imports} | {
        "__pycache__"
    }
    return sorted(
        {
            name
            for folder in folders
            for name, entries in folder.importable.items()
            if name.isidentifier() and name not in taken
            if entries != [name] or not _is_empty(host, f"{folder.path}/{name}")
        }
    )


def _is_empty(host: Host, path: str, depth: int = 4) -> bool:
    """An uninstall leaves the folders of a namespace behind."""
    try:
        inner = (f"{path}/{each}" for each in host.names(path) if each != "__pycache__")
        return depth > 0 and host.is_dir(path) and all(_is_empty(host, each, depth - 1) for each in inner)
    except OSError:
        return False


def _not_installed(host: Host, folder: Folder) -> set[str]:
    """A project's own code, the hook of a venv, and the scripts of `pip install --target`."""
    parent, _, name = folder.path.rpartition("/")
    is_a_projects = "pyproject.toml" in folder.entries or (
        name == "src" and (parent == host.working_folder or host.is_visible(f"{parent}/pyproject.toml"))
    )
    if is_a_projects and not any(each.endswith(".dist-info") for each in folder.entries):
        return set(folder.importable)
    names = {"_virtualenv"} if "_virtualenv.pth" in folder.entries else set()
    if folder.importable.get("bin") == ["bin"] and not host.is_visible(f"{folder.path}/bin/__init__.py"):
        names.add("bin")
    return names


def _left_out(host: Host, python: Installation, standard: list[Folder]) -> Iterator[str]:
    library = next((each for each in standard if "os" in each.importable), None)
    if library is None:
        return
    minor = int((python.version or "3.99").split(".")[1])
    for name in (
        *_WRITTEN_IN_PYTHON.split(),
        *(name for name, minors in _BY_VERSION.items() if minor in minors),
    ):
        # Removing a Debian package can leave its folder behind.
        is_empty = (
            name in library.entries and "__init__" not in Folder(host, f"{library.path}/{name}").importable
        )
        if name not in library.importable or is_empty:
            yield name
    if "distutils" in library.entries:
        present = Folder(host, f"{library.path}/distutils").importable
        yield from (f"distutils.{name}" for name in _DISTUTILS.split() if name not in present)
    on_disk = {name for folder in standard for name in folder.importable}
    elsewhere = {compiled for compiled in _COMPILED.values() if compiled not in on_disk}
    missing = elsewhere - _built_in(host, python, elsewhere)
    if host.is_an_image and not python.obstacle:
        from harness_probes.executables.libraries import loading_fault

        files = [
            (name, f"{each.path}/{each.importable[name][0]}")
            for each in standard
            for name in _SIGNS
            if name in each.importable
        ]
        missing.update(name for name, file in files if loading_fault(host, python.executable, file))
    yield from (name for name, compiled in _COMPILED.items() if compiled in missing)


def _built_in(host: Host, python: Installation, names: set[str]) -> set[str]:
    if python.running:
        return set(sys.builtin_module_names)
    contents = [host.head(path, _BINARY_LIMIT) or b"" for path in python.binaries] if names else []
    return {name for name in names if any(_SIGNS[name] in each for each in contents)}
