"""Every installed distribution, and which copy `import` would get."""

from __future__ import annotations

from typing import Iterator

from harness_probes import families
from harness_probes.host import Host
from harness_probes.model import Finding, Findings, Gap, observed, unverified
from harness_probes.python.distribution import Distribution
from harness_probes.python.imports import Folder
from harness_probes.python.locate import locate
from harness_probes.python.metadata import module_name, normalise
from harness_probes.python.modules import modules_finding


def probe(host: Host) -> Findings:
    python = locate(host)
    copies: dict[str, list[Distribution]] = {}
    linked: set[str] = set()
    seen, folders = set(), []
    for path in python.search_path if python else ():
        real = host.realpath(path)
        if real in seen:
            continue
        seen.add(real)
        try:
            folder = Folder(host, path)
            if not folder.entries and host.is_file(path):
                yield from _zipped(host, path)
        except OSError as error:
            yield host.unreadable(error)
            continue
        folders.append(folder)
        for entry in folder.entries:
            if entry.endswith(".egg-link"):
                linked.add(normalise(entry[: -len(".egg-link")]))
            elif not entry.endswith((".dist-info", ".egg-info")) and entry != "EGG-INFO":
                continue
            elif entry.startswith("~"):
                note = f"{path}/{entry} was left by an interrupted pip run, and is not installed."
                yield _problem(host, entry.partition("-")[0], {"debris": note})
            elif not entry.startswith("."):
                distribution = Distribution(host, folder, entry)
                copies.setdefault(normalise(distribution.name), []).append(distribution)
    for name, candidates in copies.items():
        yield from _findings(host, name, candidates, name in linked)
    if python:
        packaged = (
            name for each in copies.values() for copy in each for name in copy.details.get("imports", ())
        )
        yield modules_finding(folders, packaged, python.running)


def _zipped(host: Host, path: str) -> Iterator[Gap]:
    # Python puts its own pythonXY.zip on the path, and setuptools a placeholder for editable installs.
    name = path.rpartition("/")[2]
    if not (name.startswith("python") and name.endswith(".zip")) and not module_name(name):
        yield Gap(
            f"{path} is an archive on the search path, which is not read. Install its packages with pip."
        )


def _findings(host: Host, name: str, candidates: list[Distribution], linked: bool) -> Iterator[Finding]:
    if len(candidates) > 1:
        if any(each.details.get("editable") for each in candidates):
            # An editable install leaves an egg-info in its source folder. That is no second copy.
            candidates = [
                each for each in candidates if each.entry.lower() != _source_egg(each)
            ] or candidates
        # Metadata without its code, or code without metadata, is not the copy that import gets.
        candidates.sort(key=lambda each: (not each.has_metadata, "broken" in each.problems))
    winner, *others = candidates
    problems = {
        kind: note for each in others if not each.has_metadata for kind, note in each.problems.items()
    }
    problems.update(winner.problems)
    others = [each for each in others if each.has_metadata]
    rivals = [each for each in others if each.folder is winner.folder]
    versions = sorted({each.version for each in (winner, *rivals)})

    details = {
        **winner.details,
        "location": host.tilde(winner.folder.path),
        "editable": linked or winner.details.get("editable"),
        "broken": "broken" in problems,
        "duplicated": versions if rivals else None,
        "shadowed": [
            {"version": each.version, "location": host.tilde(each.folder.path)}
            for each in others
            if each not in rivals
        ],
    }
    id = families.PYTHON_PACKAGE + name
    if len(versions) > 1:
        problems["duplicated"] = f"Versions {', '.join(versions)} have metadata in one folder."
        yield unverified(id, f"{problems['duplicated']} Reinstall it to know which one runs.", **details)
    elif not winner.version:
        yield unverified(id, f"{winner.entry} gives no version. Reinstall the package.", **details)
    else:
        yield observed(id, winner.version, **details)
    if problems:
        yield _problem(host, name, problems)


def _source_egg(distribution: Distribution) -> str:
    return f"{distribution.name.replace('-', '_').lower()}.egg-info"


def _problem(host: Host, name: str, problems: dict[str, str]) -> Finding:
    notes = [host.tilde(problems[kind]) for kind in sorted(problems)]
    return observed(families.PYTHON_PROBLEM + name, sorted(problems), notes=notes)
