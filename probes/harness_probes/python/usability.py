"""Whether an installed distribution's files are all there, fit this Python, and may be read."""

from __future__ import annotations

import re
from typing import Iterator

from harness_probes.hosts.files import READ, RUN
from harness_probes.python.distribution import Distribution
from harness_probes.python.imports import INCIDENTAL, RECORD_LIMIT

_CODE = (".py", ".so")
_CODE_IN_A_RECORD = re.compile(r"(?m)^((?:\w+/)*)(\w+(?:\.[\w-]+)?\.(?:py|so)),")


def problems_of(distribution: Distribution, python_version: str | None) -> Iterator[tuple[str, str]]:
    host = distribution.host
    closed = _closed_path(distribution) if host.uid else None
    if closed:
        yield "unreadable", f"The user {host.user_name} may not read {closed}."
    elif host.is_an_image and not distribution.problems:
        fault = _fault_in_its_code(distribution, python_version)
        if fault:
            yield "incomplete", fault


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


def _fault_in_its_code(distribution: Distribution, python_version: str | None) -> str | None:
    host = distribution.host
    by_folder: dict[str, list[str]] = {}
    for folder, name in _CODE_IN_A_RECORD.findall(host.text(f"{distribution.info}/RECORD", RECORD_LIMIT)):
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
                each.startswith((stem + own_build, f"{stem}.py", f"{stem}.abi3")) for each in present
            ):
                foreign.append(folder + name)
    if missing:
        return f"{len(missing):,} of its modules are not on disk, such as {missing[0]}."
    return f"{foreign[0]} was built for another Python than {python_version}." if foreign else None
