"""Follows a program's shared libraries as glibc's or musl's loader would, with nothing run."""

from __future__ import annotations

import posixpath
import re

from harness_probes.executables.elf import Elf, parse_elf
from harness_probes.hosts.files import READ
from harness_probes.hosts.passive import Host, once_per_host

_MOST_TABLES_END_BY = 32768
_PARTS_OF_MUSL = ("libc.", "libm.", "libdl.", "librt.", "libpthread.", "libutil.", "libxnet.")


@once_per_host
def read_elf(host: Host, real_path: str) -> Elf | None:
    start = host.read_at(real_path, 0, _MOST_TABLES_END_BY)

    def read_at(offset: int, count: int) -> bytes:
        is_at_hand = offset + count <= len(start) or len(start) < _MOST_TABLES_END_BY
        return start[offset : offset + count] if is_at_hand else host.read_at(real_path, offset, count)

    return parse_elf(read_at)


class Missing(str):
    """The fault of a library that is not there."""

    library: str


def loading_fault(host: Host, path: str, plug_in: str | None = None) -> str | None:
    """What would stop the loader, in words. A plug-in is a library that the program loads later."""
    real = host.realpath(path)
    program = read_elf(host, real)
    if program is None:
        return None
    if program.is_cut_short:
        return "it is cut short"
    if not program.loader:
        return None
    if not host.is_executable(program.loader):
        return f"its loader {program.loader} is not there"
    is_musl = "musl" in program.loader
    by_variable = host.path_list("LD_LIBRARY_PATH")
    loaded: dict[str, Elf | None] = {posixpath.basename(program.loader): None}
    pending: list[tuple[str, Elf, tuple[str, ...]]] = [(real, program, ())]
    later = plug_in and read_elf(host, host.realpath(plug_in))
    if plug_in and later:
        if later.is_cut_short:
            return "it is cut short"
        pending.append((plug_in, later, _expanded(program.rpath, real)))
    for file, elf, inherited in pending:
        # RPATH holds for a library's own libraries too, and yields to RUNPATH, which only musl hands down.
        own = _expanded(elf.runpath or elf.rpath, file)
        handed_down = (*own, *inherited) if is_musl or not elf.runpath else inherited
        folders = (*by_variable, *own) if elf.runpath and not is_musl else (*handed_down, *by_variable)
        for name in elf.needed:
            if name in loaded or (is_musl and name.startswith(_PARTS_OF_MUSL)):
                continue
            found = _find(
                host,
                _expanded([name], file)[0] if "$" in name else name,
                folders,
                program.loader,
                program.machine,
            )
            if found is None:
                # $LIB and $PLATFORM stand for what only the loader knows.
                fault = Missing(f"the library {name} is missing or cannot be read")
                fault.library = name
                return None if "$" in "".join(folders) else fault
            library = read_elf(host, host.realpath(found))
            if library and library.is_cut_short:
                return f"the library {name} is cut short"
            loaded[name] = library
            if library:
                loaded.setdefault(library.soname, library)
                pending.append((found, library, handed_down))
        for name, version in () if is_musl else elf.versions_needed:
            library = loaded.get(name)
            if library and library.versions_defined and version not in library.versions_defined:
                return f"the library {name} is too old, and lacks {version}"
    return None


def _expanded(paths: list[str], file: str) -> tuple[str, ...]:
    origin = posixpath.dirname(file)
    return tuple(each.replace("${ORIGIN}", origin).replace("$ORIGIN", origin) for each in paths)


@once_per_host
def _find(host: Host, name: str, folders: tuple[str, ...], loader: str, machine: bytes) -> str | None:
    candidates = [f"{folder}/{name}" for folder in folders]
    candidates += _cached(host).get(name, ()) if "musl" not in loader else ()
    candidates += [f"{folder}/{name}" for folder in _default_folders(host, loader)]
    for path in [name] if "/" in name else candidates:
        path = posixpath.join(host.working_folder or "/", path)
        if host.is_visible(path) and host.is_file(path) and not host.denies(path, READ):
            library = read_elf(host, host.realpath(path))
            if library.machine == machine if library else host.head(path, 1):
                return path
    return None


@once_per_host
def _cached(host: Host) -> dict[str, list[str]]:
    """glibc reads what ldconfig wrote, and never ld.so.conf itself."""
    by_name: dict[str, list[str]] = {}
    for path in re.findall(r"/[\w./+@~-]+(?=\0)", host.text("/etc/ld.so.cache")):
        by_name.setdefault(posixpath.basename(path), []).append(path)
    return by_name


@once_per_host
def _default_folders(host: Host, loader: str) -> list[str]:
    if "musl" in loader:
        listed = host.text(f"/etc/{posixpath.basename(loader).partition('.')[0]}.path")
        return listed.replace(":", " ").split() or ["/lib", "/usr/local/lib", "/usr/lib"]
    triplets = [
        f"{lib}/{name}" for lib in ("/lib", "/usr/lib") for name in host.names(lib) if "-linux-" in name
    ]
    return [posixpath.dirname(host.realpath(loader)), *triplets, "/lib64", "/usr/lib64", "/lib", "/usr/lib"]
