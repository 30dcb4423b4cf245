"""Looks in the target's files for what would stop an import: a submodule, or a library that it links to."""

from __future__ import annotations

import re

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import Finding, Findings, observed, unverified
from harness_probes.names import normalise
from harness_probes.python.distribution import Distribution, read_folder
from harness_probes.python.imports import Folder
from harness_probes.python.locate import locate
from harness_probes.python.usability import Unloadable, fault_in_its_code

_MAKES_MODULES = re.compile(r"sys\.modules|__path__|meta_path")
_MAKES_NAMES = re.compile(
    r"import \*|__getattr__|globals\(|locals\(|vars\(|setattr\(|exec\(|__dict__|[lL]azy"
)


def probe(host: Host) -> Findings:
    for number, question in host.request.asks("module").items():
        id = f"{families.MODULE_ANSWER}{number}"
        try:
            answer = _of_submodules(host, id, question.name) or _of_libraries(host, id, question.name)
        except OSError as error:
            answer = unverified(id, host.unreadable(error).reason)
        if answer:
            yield answer


@once_per_host
def search_path(host: Host) -> list[tuple[Folder, list[Distribution]]]:
    python = locate(host)
    return [read_folder(host, each) for each in python.search_path] if python else []


@once_per_host
def providers(host: Host) -> dict[str, list[Distribution]]:
    """By top-level name. An editable install is someone's working copy, and may have a finder of its own."""
    found: dict[str, list[Distribution]] = {}
    for each in _by_name(host).values():
        for top in () if each.details.editable else {name.partition(".")[0] for name in each.details.imports}:
            found.setdefault(top, []).append(each)
    return found


@once_per_host
def _by_name(host: Host) -> dict[str, Distribution]:
    return {normalise(each.name): each for _, found in reversed(search_path(host)) for each in found}


@once_per_host
def _folder(host: Host, path: str) -> Folder:
    return Folder(host, path)


@once_per_host
def _start(host: Host, package: str) -> str:
    return host.text(f"{package}/__init__.py")


def _of_submodules(host: Host, id: str, module: str) -> Finding | None:
    """The last part may be a name that `from` takes out of its package."""
    parts = module.split(".")
    folders = [
        each for each, _ in search_path(host) if parts[0] in providers(host) or "os" in each.importable
    ]
    for depth, name in enumerate(parts):
        entries = [f"{each.path}/{entry}" for each in folders for entry in each.importable.get(name, ())]
        if not entries:
            return (
                _of_missing(host, id, parts[: depth + 1], folders, depth + 1 == len(parts)) if depth else None
            )
        if not all(map(host.is_dir, entries)):
            break
        folders = [_folder(host, each) for each in entries]
    return None


def _of_missing(
    host: Host, id: str, parts: list[str], folders: list[Folder], is_last: bool
) -> Finding | None:
    if any(
        "__init__" in each.importable and each.importable["__init__"] != ["__init__.py"] for each in folders
    ):
        return None  # compiled, so there is no text to read
    text = "\n".join(_start(host, each.path) for each in folders)
    makes_modules = _MAKES_MODULES.search(text)
    if is_last and (makes_modules or _MAKES_NAMES.search(text) or parts[-1].startswith("__")):
        return None
    if (is_last or makes_modules) and re.search(rf"\b{re.escape(parts[-1])}\b", text):
        return None
    cause = f"{'.'.join(parts[:-1])} has no {parts[-1]} among its files."
    if makes_modules:
        return unverified(id, f"{cause} It may make one at run time.")
    return observed(id, False, details=Details(cause=cause))


def _of_libraries(host: Host, id: str, module: str) -> Finding | None:
    pending = [
        normalise(each.name)
        for each in providers(host).get(module.partition(".")[0], ())
        if any(f"{module}.".startswith(f"{name}.") for name in each.details.imports)
    ]
    for name in pending:  # it grows as requirements are met
        fault = _fault(host, name)
        if isinstance(fault, Unloadable):
            return observed(id, False, details=Details(cause=str(fault)))
        if fault:
            return unverified(id, f"{name} is incomplete. {fault}")
        # One with a marker may not apply.
        texts = (each for each in _by_name(host)[name].details.requires if ";" not in each)
        required = {normalise(re.split(r"[^\w.-]", each)[0]) for each in texts}
        pending += sorted(each for each in required.difference(pending) if each in _by_name(host))
    return None


@once_per_host
def _fault(host: Host, name: str) -> str | None:
    python = locate(host)
    return fault_in_its_code(_by_name(host)[name], python) if python else None
