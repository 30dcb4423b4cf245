"""Every installed distribution, and which copy `import` would get."""

from __future__ import annotations

from contextlib import suppress
from typing import Iterator

from harness_probes import families
from harness_probes.details import Details, Shadowed
from harness_probes.hosts.passive import Host
from harness_probes.model import Finding, Findings, Gap, observed, unverified
from harness_probes.names import normalise
from harness_probes.python.details import PackageDetails
from harness_probes.python.distribution import Distribution, is_metadata, read_folder
from harness_probes.python.imports import Folder
from harness_probes.python.installation import Installation, as_its_user
from harness_probes.python.locate import locate
from harness_probes.python.modules import module_findings
from harness_probes.python.sources import source_finding
from harness_probes.python.usability import problems_of
from harness_probes.request import EVERY_PACKAGE

_MOST_RIVALS = 8  # more share a namespace, and not its files


class _Shadowed(Shadowed):
    location: str


def probe(host: Host) -> Findings:
    python = locate(host)
    if python is None:
        return
    host = as_its_user(host, python.choice)
    yield from map(Gap, python.doubts)
    paths: dict[str, str] = {}
    for path in python.search_path:
        paths.setdefault(host.realpath(path), path)
    copies: dict[str, list[Distribution]] = {}
    folders = []
    for path in paths.values():
        try:
            folder, distributions = read_folder(host, path)
        except OSError as error:
            yield host.unreadable(error)
            continue
        folders.append(folder)
        for each in distributions:
            each.problems.update(problems_of(each, python))
            copies.setdefault(normalise(each.name), []).append(each)
        _note_overwritten(distributions)
        for entry in folder.entries:
            if entry.startswith("~") and is_metadata(entry):
                note = f"{path}/{entry} was left by an interrupted pip run, and is not installed."
                yield _problem(host, entry.partition("-")[0], {"debris": note})
    if host.is_an_image:
        _note_shadows(host, python, folders)
        _note_damage(host, copies)
    linked = {
        normalise(entry.rpartition(".")[0])
        for each in folders
        for entry in each.entries
        if entry.endswith(".egg-link")
    }
    for name, candidates in copies.items():
        for finding in _findings(host, name, candidates, name in linked):
            if python.choice.since or _is_newly_read(python, candidates, finding):
                finding.details.update(vars(Details(since=2)))
            since = max(each.problems_since for each in candidates)
            if since and finding.id.startswith(families.PYTHON_PROBLEM):
                finding.details.update(vars(Details(since=since)))
            yield finding
    yield from module_findings(host, python, folders, [each for found in copies.values() for each in found])


def _note_overwritten(distributions: list[Distribution]) -> None:
    by_module: dict[str, list[Distribution]] = {}
    for each in distributions:
        for module in () if each.problems else each.details.imports:
            by_module.setdefault(module, []).append(each)
    for module, sharing in by_module.items():
        if 1 < len({normalise(each.name) for each in sharing}) <= _MOST_RIVALS:
            from harness_probes.python.overwriting import overwritten_file

            for each in sharing:
                with suppress(OSError):  # `problems_of` accounts for what cannot be read
                    if fault := overwritten_file(each, module, sharing):
                        each.problems["incomplete"], each.problems_since = fault, 3


def _note_shadows(host: Host, python: Installation, folders: list[Folder]) -> None:
    """The standard library hides only the backports of its own modules, which do no harm."""
    from harness_probes.python.shadows import shadow_of

    earlier, first = [], python.choice.script_folder
    with suppress(OSError):  # Python passes over a folder that it cannot list
        earlier += [Folder(host, first)] if first else []
    for folder in folders:
        others = [each for each in earlier if host.realpath(each.path) != host.realpath(folder.path)]
        for each in read_folder(host, folder.path)[1]:
            if shadow := shadow_of(host, each, others):
                each.details.hiddenBy = host.tilde(shadow)
        if not folder.is_standard:
            earlier.append(folder)


def _note_damage(host: Host, copies: dict[str, list[Distribution]]) -> None:
    """It goes in the details, so that a check does not differ from a baseline that never looked."""
    if host.request.packages:
        from harness_probes.python.recorded_files import fault_in_its_files, with_their_needs

        asked = host.request.packages
        for name in copies if EVERY_PACKAGE in asked else with_their_needs(asked, copies):
            for each in copies[name]:
                if each.is_usable and (fault := fault_in_its_files(each)):
                    each.details.damage = host.tilde(fault)


def _is_newly_read(python: Installation, candidates: list[Distribution], finding: Finding) -> bool:
    """Whether version 1 of this probe would have missed a copy, or this problem."""
    return any(
        each.folder.path in python.later_folders
        or each.is_zipped
        or (
            each.details.editable
            and "broken" in each.problems
            and finding.id.startswith(families.PYTHON_PROBLEM)
        )
        or not each.entry.endswith((".dist-info", ".egg-info", "EGG-INFO"))
        or (
            {"unreadable", "incomplete"} & set(each.problems)
            and (len(candidates) > 1 or finding.id.startswith(families.PYTHON_PROBLEM))
        )
        for each in candidates
    )


def _findings(host: Host, name: str, candidates: list[Distribution], linked: bool) -> Iterator[Finding]:
    if len(candidates) > 1:
        if any(each.details.editable for each in candidates):
            # An editable install leaves an egg-info in its source folder. That is no second copy.
            candidates = [
                each for each in candidates if each.entry.lower() != _source_egg(each)
            ] or candidates
        # Metadata without its code, or code without metadata, is not the copy that import gets.
        candidates.sort(key=lambda each: (not each.has_metadata, not each.is_usable))
    winner, *others = candidates
    problems = {
        kind: note for each in others if not each.has_metadata for kind, note in each.problems.items()
    }
    problems.update(winner.problems)
    others = [each for each in others if each.has_metadata]
    rivals = [each for each in others if each.folder is winner.folder]
    versions = sorted({each.version for each in (winner, *rivals)})

    details = PackageDetails(**vars(winner.details))
    details.location = host.tilde(winner.folder.path)
    details.editable, details.broken = linked or details.editable, not winner.is_usable
    details.duplicated = versions if rivals else ()
    details.shadowed = [
        _Shadowed(version=each.version, location=host.tilde(each.folder.path))
        for each in others
        if each not in rivals
    ]
    id = families.PYTHON_PACKAGE + name
    if len(versions) > 1:
        problems["duplicated"] = f"Versions {', '.join(versions)} have metadata in one folder."
        yield unverified(
            id, f"{problems['duplicated']} Reinstall it to know which one runs.", details=details
        )
    elif not winner.version:
        yield unverified(id, f"{winner.entry} gives no version. Reinstall the package.", details=details)
    else:
        yield observed(id, winner.version, details=details)
    if source := source_finding(name, winner.source_url):
        yield source
    if problems:
        yield _problem(host, name, problems)


def _source_egg(distribution: Distribution) -> str:
    return f"{distribution.name.replace('-', '_').lower()}.egg-info"


def _problem(host: Host, name: str, problems: dict[str, str]) -> Finding:
    notes = [host.tilde(problems[kind]) for kind in sorted(problems)]
    return observed(families.PYTHON_PROBLEM + name, sorted(problems), details=Details(notes=notes))
