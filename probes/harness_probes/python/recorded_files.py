"""Goes through the files that a package installed, beyond its code."""

from __future__ import annotations

import csv
import re
from contextlib import suppress
from typing import Iterable, Mapping, Sequence

from harness_probes.executables.elf import MAGIC
from harness_probes.executables.libraries import read_elf
from harness_probes.hosts.files import READ
from harness_probes.hosts.passive import Host
from harness_probes.names import normalise
from harness_probes.python.distribution import Distribution
from harness_probes.python.imports import INCIDENTAL, RECORD_LIMIT

# What a slimmed image drops, and no running package reads.
_SPARE_FOLDERS = INCIDENTAL | {"include", "licenses", "man", "test_data", "testdata", "testing"}
_SPARE_ENDINGS = tuple(
    ".pyc .pyo .pyi py.typed .md .rst .a .c .cc .cpp .cxx .cu .cuh .f .f90 .h .hh .hpp .hxx .pxd .pxi .pyx .exe".split()
)
_NOTICE = re.compile(r"(?i)licen[cs]e|copying|copyright|notice|authors|readme|change(?:s|log)")
_NOTICE_ENDINGS = (".txt", ".html")
_LIBRARY = re.compile(r"\.so(?:\.\d+)*$")
_SPARE_PACKAGE = re.compile(r"\n([\w/]+/(?:docs?|examples?|tests?))/__init__\.py,")
_HEADERS_END_BY = 4096


def with_their_needs(names: Iterable[str], copies: Mapping[str, Sequence[Distribution]]) -> set[str]:
    """Markers and extras are left to the verdict, so this may name too many."""
    found, pending = set(), list(names)
    for name in pending:  # it grows as requirements are met
        if name in copies and name not in found:
            found.add(name)
            texts = (text for each in copies[name] for text in each.details.requires)
            pending += [normalise(re.split(r"[^\w.-]", text)[0]) for text in texts]
    return found


def _needed_files(distribution: Distribution, with_code: bool) -> list[str]:
    lines = distribution.host.text(f"{distribution.info}/RECORD", RECORD_LIMIT).splitlines()
    rows = csv.reader(
        lines if with_code else (each for each in lines if ".py," not in each and ".pyc," not in each)
    )
    return [f"{distribution.folder.path}/{row[0]}" for row in rows if row and not _is_spare(row[0])]


def lost_data_file(distribution: Distribution) -> str | None:
    host, listed = distribution.host, {}
    with suppress(OSError, csv.Error):  # `fault_in_its_files` tells of those
        for path in _needed_files(distribution, with_code=False):
            folder, _, name = path.rpartition("/")
            if folder not in listed:
                listed[folder] = set(host.names(folder))
            if name not in listed[folder]:
                return f"Its file {path} is not on disk."
    return None


def lost_subpackage(distribution: Distribution) -> str | None:
    """A folder named docs or tests is dropped as spare, and may be code that the rest imports, as in botocore."""
    host, site = distribution.host, distribution.folder.path
    with suppress(OSError):
        record = "\n" + host.text(f"{distribution.info}/RECORD", RECORD_LIMIT)
        for folder in _SPARE_PACKAGE.findall(record):
            parent, _, name = folder.rpartition("/")
            if INCIDENTAL.intersection(parent.split("/")) or host.exists(f"{site}/{folder}"):
                continue
            # Tests are dropped by the hundred, so for those only the package's own start is read.
            readers = ["__init__.py"] if name == "tests" else host.names(f"{site}/{parent}")
            dotted = parent.replace("/", ".")
            imports = re.compile(
                rf"(?m)^(?:(?:from|import) (?:{dotted})?\.{name}|from (?:{dotted}|\.) import (?:\w+, )*{name})\b"
            )
            for path in host.in_reading_order(
                f"{site}/{parent}/{each}" for each in readers if each.endswith(".py")
            ):
                if not path.endswith("/conftest.py") and imports.search(host.text(path)):
                    return f"The folder {folder} is gone, and {path} imports it."
    return None


def fault_in_its_files(distribution: Distribution) -> str:
    """This reads every compiled module, which is slow, so it is done only for what a policy requires."""
    host = distribution.host
    try:
        paths = _needed_files(distribution, with_code=True)
        for path in paths:
            if host.exists(path):
                if host.denies(path, READ):
                    return f"The user {host.user_name} may not read {path}."
            elif not (path.endswith(".py") and host.exists(f"{path}c")):
                return f"Its file {path} is not on disk."
        for path in host.in_reading_order(filter(_LIBRARY.search, paths)):
            if _is_cut_short(host, path):
                return f"{path} is cut short."
    except OSError as error:
        return host.unreadable(error).reason
    except csv.Error:
        return f"{distribution.info}/RECORD is malformed."
    return ""


def _is_spare(path: str) -> bool:
    """Commands and manuals lie outside the site folder, and often stay behind when that is copied."""
    *folders, name = path.split("/")
    top = folders[0] if folders else name
    is_a_notice = _NOTICE.search(name) and (
        name.endswith(_NOTICE_ENDINGS) or name[:4].isupper() or "." not in name
    )
    return bool(
        top == "bin"
        # Debian leaves rows such as scripts-3.10/distro, from the wheel that it built.
        or (folders and not top.isidentifier() and not top.endswith(".libs"))
        or _SPARE_FOLDERS.intersection(folders)
        or name.endswith(_SPARE_ENDINGS)
        or is_a_notice
    )


def _is_cut_short(host: Host, path: str) -> bool:
    elf = read_elf(host, host.realpath(path))
    if elf:
        return elf.is_cut_short
    start = host.head(path, _HEADERS_END_BY) or b""
    return len(start) < _HEADERS_END_BY and MAGIC.startswith(start[: len(MAGIC)])
