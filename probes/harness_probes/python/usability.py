"""Whether an installed distribution's files are all there, fit this Python, and may be read."""

from __future__ import annotations

import re
from typing import Iterator

from harness_probes.hosts.files import READ, RUN
from harness_probes.python.distribution import Distribution, is_metadata
from harness_probes.python.imports import INCIDENTAL, RECORD_LIMIT
from harness_probes.python.installation import Installation

_CODE = (".py", ".so")
_CODE_IN_A_RECORD = re.compile(
    r"(?m)^((?:\w+/)*|[\w.]+\.libs/)(\w+(?:\.[\w-]+)?\.(?:py|so)|lib[\w.+-]+\.so[\d.]*),"
)


class Unloadable(str):
    """The fault of a compiled module that the loader would refuse."""


def problems_of(distribution: Distribution, python: Installation) -> Iterator[tuple[str, str]]:
    host = distribution.host
    closed = _closed_path(distribution) if host.uid else None
    if closed:
        yield "unreadable", f"The user {host.user_name} may not read {closed}."
    elif not distribution.problems:
        fault = fault_in_its_code(distribution, python, is_thorough=host.is_an_image)
        was_always_seen = fault and host.is_an_image
        if not fault and host.is_an_image:
            from harness_probes.python.recorded_files import lost_data_file, lost_subpackage

            fault = lost_data_file(distribution) or lost_subpackage(distribution)
        if fault:
            distribution.problems_since = 0 if was_always_seen else 3
            yield "incomplete", str(fault)


def _closed_path(distribution: Distribution) -> str | None:
    """In a running sandbox, only the modules at the top are looked at."""
    host, folder = distribution.host, distribution.folder
    tops = {name.partition(".")[0] for name in distribution.details.imports}
    pending = [f"{folder.path}/{entry}" for top in sorted(tops) for entry in folder.importable.get(top, ())]
    pending += filter(host.is_visible, [f"{distribution.info}/METADATA"])
    for path in pending:
        is_folder = not path.endswith(_CODE) and host.is_visible(path) and host.is_dir(path)
        if host.is_visible(path) and host.denies(path, READ | RUN if is_folder else READ):
            return path
        names = host.names(path) if is_folder and not host.is_link(path) else []
        for name in names if host.is_an_image else {"__init__.py"} & set(names):
            if name.endswith(_CODE) or (
                name.isidentifier() and name not in INCIDENTAL and host.is_dir(f"{path}/{name}")
            ):
                pending.append(f"{path}/{name}")
    return None


def fault_in_its_code(
    distribution: Distribution, python: Installation, is_thorough: bool = True
) -> str | None:
    """Unless it is thorough, only compiled modules are looked at, and not what they link to."""
    host, python_version = distribution.host, python.version
    record = host.text(f"{distribution.info}/RECORD", RECORD_LIMIT)
    if not is_thorough:
        ends = (each.end() for each in re.finditer(r"\.so,", record))
        record = "\n".join(record[record.rfind("\n", 0, end) + 1 : end] for end in ends)
    by_folder: dict[str, list[str]] = {}
    for folder, name in _CODE_IN_A_RECORD.findall(record):
        by_folder.setdefault(folder, []).append(name)
    own_build = ".cpython-" + "".join((python_version or "").split(".")[:2])
    missing, foreign = [], []
    for folder, names in by_folder.items():
        if INCIDENTAL.intersection(folder.split("/")):
            continue
        present = set(host.names(f"{distribution.folder.path}/{folder}".rstrip("/")))
        # A slimmed image may keep only the compiled form.
        missing += [folder + name for name in names if name not in present and f"{name}c" not in present]
        for name in names if python_version else ():
            stem, tag, _ = name.partition(".cpython-")
            # A wheel may bring builds for several Pythons, or the same module in Python itself.
            if tag and not any(
                each in (f"{stem}.py", f"{stem}.pyc") or each.startswith((stem + own_build, f"{stem}.abi3"))
                for each in present
            ):
                foreign.append(folder + name)
    if missing:
        return f"{len(missing):,} of its files are not on disk, such as {missing[0]}."
    if foreign:
        return f"{foreign[0]} was built for another Python than {python_version}."
    compiled = [
        folder + name
        for folder, names in by_folder.items()
        for name in names
        if name.endswith(".abi3.so") or own_build in name
    ]
    return (
        _fault_in_loading(distribution, python, compiled)
        if compiled and is_thorough and not python.obstacle
        else None
    )


def _fault_in_loading(distribution: Distribution, python: Installation, compiled: list[str]) -> str | None:
    """Deeper modules are often optional, so it takes all of the topmost to fail."""
    from harness_probes.executables.libraries import Missing, loading_fault

    host, folder = distribution.host, distribution.folder
    depth = min(each.count("/") for each in compiled)
    for module in (each for each in compiled if each.count("/") == depth):
        fault = loading_fault(host, python.executable, f"{folder.path}/{module}")
        if not fault:
            return None
    # A package such as torch loads its own libraries first, for those that build on it.
    records = (
        host.text(f"{folder.path}/{each}/RECORD", RECORD_LIMIT)
        for each in folder.entries
        if is_metadata(each)
    )
    if isinstance(fault, Missing) and any(f"/{fault.library}," in each for each in records):
        return None
    return Unloadable(f"{module} cannot be loaded: {fault}.")
