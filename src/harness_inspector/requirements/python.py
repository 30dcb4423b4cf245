"""Holds Python versions and requirements against a snapshot."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from harness_inspector.catalog.dependencies import loose_module, providers
from harness_inspector.requirements.files import Line
from harness_inspector.requirements.verdict import Verdict, absent, judged, unknown, unusable, usable, worst
from harness_inspector.snapshot.markers import applies
from harness_inspector.snapshot.memo import once_per_snapshot
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.requirement_text import parse_requirement
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding
from harness_probes.names import normalise
from harness_probes.python.details import EnvironmentDetails, InterpreterDetails, PackageDetails

PACKAGE = families.PYTHON_PACKAGE
_NO_REQUIREMENTS = Verdict(
    "unverified", "not recorded", "This snapshot has no requirements. Capture with harness-inspector."
)


def shown(requirement: Requirement) -> str:
    """Without its URL, which may hold a token."""
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    return f"{requirement.name}{extras}{requirement.specifier}"


def judge_python(specifier: SpecifierSet, snapshot: Snapshot) -> Verdict:
    finding = snapshot.lookup(families.PYTHON)
    if finding is None or finding.value is False:
        return Verdict("fail", "no Python", snapshot.read(families.PYTHON, Details).cause or "")
    return if_it_starts(usable(judge_version(specifier, finding), snapshot, finding.id), snapshot)


def if_it_starts(verdict: Verdict, snapshot: Snapshot) -> Verdict:
    """A verdict about the main Python holds only if that one surely starts, and is surely the main one."""
    starts = snapshot.by_id.get(families.PYTHON_STARTS)
    doubt = snapshot.read(families.PYTHON, InterpreterDetails).doubt
    if verdict.status == "pass" and starts and starts.status != "observed":
        return unknown(starts)
    if doubt and snapshot.other_pythons and verdict.status in ("pass", "fail"):
        return Verdict("unverified", verdict.found, f"{doubt} Name its Python with --python.")
    return verdict


def bare_module(name: str, snapshot: Snapshot, places: Iterable[Finding]) -> Verdict | None:
    """An image may be slimmed by deleting the metadata, and the package's code then still imports."""
    module = loose_module(name, places)
    hint = "Its code may be there without its metadata. Keep the dist-info folders, or remove the module."
    return Verdict("unverified", f"a module named {module}, in no package", hint) if module else None


def _state_of_its_code(name: str, snapshot: Snapshot) -> Verdict | None:
    """What is wrong with the package's files, or with those of a package that it needs."""
    pending, seen = [name], {name}
    for each in pending:  # it grows as requirements are met
        needs = "" if each == name else f"It needs {each}. "
        fault = snapshot.fault(PACKAGE + each)
        if fault:
            return unusable(str(snapshot.value(PACKAGE + name)), needs + fault)
        if "incomplete" in str(snapshot.value(families.PYTHON_PROBLEM + each)):
            notes = " ".join(snapshot.read(families.PYTHON_PROBLEM + each, Details).notes)
            return Verdict(
                "unverified", f"{snapshot.value(PACKAGE + name)}, incomplete", f"{needs}{notes} Reinstall it."
            )
        version, details = snapshot.value(PACKAGE + name), snapshot.read(PACKAGE + each, PackageDetails)
        if details.hiddenBy:
            return Verdict(
                "unverified", f"{version}, shadowed", f"{needs}{details.hiddenBy} Remove that copy."
            )
        if details.noRecord:
            hint = (
                f"{needs}Its RECORD is gone, so whether its files are all there is not known. Keep that file."
            )
            return Verdict("unverified", f"{version}, files not checked", hint)
        if details.damage:
            return Verdict("unverified", f"{version}, incomplete", f"{needs}{details.damage} Reinstall it.")
        pending += [other for other in _installed_needs(snapshot, each) if other not in seen]
        seen.update(_installed_needs(snapshot, each))
    return None


def _under_a_users_copy(name: str, snapshot: Snapshot) -> Verdict | None:
    """`pip install --user` comes first for that user, and a bare root does not say who runs it."""
    if snapshot.value(families.ROOT_USER) is not None:
        return None
    version = snapshot.value(PACKAGE + name)
    places = snapshot.members(families.PYTHON_ENVIRONMENT).values()
    if any(
        each.main and each.kind == "venv" for each in (place.read(EnvironmentDetails) for place in places)
    ):
        return None
    for path, other in snapshot.copies(PACKAGE, name):
        if other != version and re.search(r"/\.local(?:$|/lib)", path):
            hint = "Its owner gets that copy, and a bare root does not say who runs. Give the image."
            return Verdict("unverified", f"{version}, and {other} in {path}", hint)
    return None


def _without_its_library(name: str, snapshot: Snapshot) -> Verdict | None:
    """Some packages load a system's library as they are imported, which none of their files shows."""
    from harness_inspector.catalog import library_needs

    modules = (
        () if name in library_needs.SELF_CONTAINED else snapshot.read(PACKAGE + name, PackageDetails).imports
    )
    for _, need in (each for module in modules for each in library_needs.needs_of(module)):
        if need.kind == "library" and library_needs.has_library(need, snapshot) is False:
            hint = f"By the catalog it needs {need.what}, which no system package here holds. Install that."
            return Verdict("unverified", f"{snapshot.value(PACKAGE + name)}, without {need.what}", hint)
    return None


@once_per_snapshot
def _has_a_package_in_doubt(snapshot: Snapshot) -> bool:
    details = (each.read(PackageDetails) for each in snapshot.members(PACKAGE).values())
    return families.PYTHON_PROBLEM in snapshot.families or any(
        each.hiddenBy or each.damage or each.noRecord for each in details
    )


@once_per_snapshot
def _installed_needs(snapshot: Snapshot, name: str) -> list[str]:
    requirements = (each for _, each in requirements_of(snapshot.by_id[PACKAGE + name]))
    names = (normalise(each.name) for each in requirements if each and applies(each.marker, snapshot))
    return [each for each in dict.fromkeys(names) if PACKAGE + each in snapshot.by_id]


def judge(requirement: Requirement, snapshot: Snapshot, seen: set[tuple[str, str]] | None = None) -> Verdict:
    """Installed in the right version, with its code, and with what its extras need."""
    name = normalise(requirement.name)
    verdict = usable(judge_installed(requirement, snapshot), snapshot, PACKAGE + name)
    if verdict.is_absent and not snapshot.fault(families.PYTHON):
        verdict = bare_module(name, snapshot, snapshot.families.get(families.PYTHON_MODULES, ())) or verdict
    if verdict.status == "pass" and _has_a_package_in_doubt(snapshot):
        verdict = _state_of_its_code(name, snapshot) or verdict
    if verdict.status == "pass" and snapshot.target.get("kind") in ("image", "root"):
        verdict = _without_its_library(name, snapshot) or _under_a_users_copy(name, snapshot) or verdict
    if not is_nowhere(name, snapshot):
        verdict = if_it_starts(verdict, snapshot)
    if verdict.status != "pass":
        return verdict
    seen = set() if seen is None else seen
    lacking: list[Verdict] = []
    for extra in sorted(map(normalise, requirement.extras)):
        if (name, extra) not in seen:
            seen.add((name, extra))
            lacking += _judge_extra(snapshot.by_id[PACKAGE + name], extra, snapshot, seen)
    hints = " ".join(dict.fromkeys(each.hint for each in lacking))
    return Verdict(worst(each.status for each in lacking), verdict.found, hints)


def judge_line(line: Line, snapshot: Snapshot) -> Verdict:
    if line.requirement is None:
        if applies(line.marker, snapshot) is False:
            return Verdict("skip", "not for this platform")
        problem = line.problem or "it names no package. Write it as NAME @ LOCATION"
        return Verdict("unverified", "not read", f"The line cannot be checked: {problem}.")
    verdict = judge(line.requirement, snapshot)
    if line.is_constraint and verdict.is_absent:
        return Verdict("skip", "absent, and only constrained")
    return verdict


def judge_installed(requirement: Requirement, snapshot: Snapshot, extra: str = "") -> Verdict:
    """By metadata alone, as pip sees it."""
    unneeded = by_marker(requirement, snapshot, extra)
    if unneeded:
        return unneeded
    name = normalise(requirement.name)
    finding = snapshot.lookup(PACKAGE + name)
    if finding is not None and (finding.id in snapshot.by_id or not is_nowhere(name, snapshot)):
        return judge_version(requirement.specifier, finding)
    verdict = absent(snapshot, PACKAGE, name)
    others = [] if snapshot.copies(PACKAGE, name) else imported_as(name, snapshot)
    if others:
        return verdict._replace(hint=f"Did you mean {others[0]}, which is imported as {requirement.name}?")
    return verdict


def by_marker(requirement: Requirement, snapshot: Snapshot, extra: str = "") -> Verdict | None:
    """The verdict, if the requirement's marker settles it."""
    needed = applies(requirement.marker, snapshot, extra)
    if needed is None:
        return Verdict(
            "unverified",
            "unknown",
            f"The snapshot does not show whether `{requirement.marker!s:.300}` holds.",
        )
    return None if needed else Verdict("skip", "not for this platform")


def is_nowhere(name: str, snapshot: Snapshot) -> bool:
    """Where the main search path is not known in full, a search of the whole image can still prove an absence."""
    return snapshot.gap(families.PYTHON_ENVIRONMENT) is None and not snapshot.copies(PACKAGE, name)


def imported_as(name: str, snapshot: Snapshot) -> list[str]:
    """The installed packages, of any environment, that have a module of this name."""
    return [each for each in providers(snapshot).get(name, ()) if each != name]


def inconsistencies(snapshot: Snapshot) -> Iterator[tuple[str, Verdict]]:
    """What `pip check` would complain of, each as what was expected and the verdict."""
    gap = snapshot.gap(PACKAGE)
    if fault := snapshot.fault(families.PYTHON):
        yield "every package's requirements", Verdict("fail", "no working Python", fault)
        return
    if gap or snapshot.imported:
        yield "every package's requirements", unknown(gap) if gap else _NO_REQUIREMENTS
        return
    for name, package in snapshot.members(PACKAGE).items():
        for text in package.read(PackageDetails).requires:
            if unmet := _unmet(snapshot, text):
                yield f"{unmet[0]}, for {name} {package.value}", unmet[1]


@once_per_snapshot
def _unmet(snapshot: Snapshot, text: str) -> tuple[str, Verdict] | None:
    """Many packages have the same requirement."""
    requirement = parse_requirement(text)
    if requirement is None:
        return text, _unparsed(text)
    verdict = judge_installed(requirement, snapshot)
    if verdict.status == "pass":
        verdict = usable(verdict, snapshot, PACKAGE + normalise(requirement.name))
    if verdict.status in ("pass", "skip"):
        return None
    # A package's own spelling is right.
    return shown(requirement), verdict._replace(hint="" if verdict.is_absent else verdict.hint)


def judge_version(specifier: SpecifierSet, finding: Finding) -> Verdict:
    if finding.status != "observed":
        return unknown(finding)
    version = str(finding.value)
    try:
        return judged(
            not specifier or specifier.contains(Version(version.removesuffix("+")), prereleases=True), version
        )
    except ValueError:
        if {(each.operator, each.version) for each in specifier} == {("===", version)}:
            return Verdict("pass", version)
        return Verdict(
            "unverified", version, f"Cannot compare: it is no PEP 440 version. Use ==={version}, or no range."
        )


def _judge_extra(
    package: Finding, extra: str, snapshot: Snapshot, seen: set[tuple[str, str]]
) -> Iterator[Verdict]:
    if snapshot.imported:
        yield _NO_REQUIREMENTS
    elif extra not in map(normalise, package.read(PackageDetails).extras):
        yield Verdict("fail", "", f"It has no extra named {extra}.")
    for text, requirement in requirements_of(package):
        if requirement is None:
            yield _unparsed(text)
        elif applies(requirement.marker, snapshot) is not True:
            verdict = judge_installed(requirement, snapshot, extra)
            if verdict.status == "pass":
                requirement.marker = None
                verdict = judge(requirement, snapshot, seen)
            if verdict.status in ("fail", "unverified"):
                yield verdict._replace(hint=f"[{extra}] needs {shown(requirement)}, found {verdict.found}.")


def requirements_of(package: Finding) -> Iterator[tuple[str, Requirement | None]]:
    return ((text, parse_requirement(text)) for text in package.read(PackageDetails).requires)


def _unparsed(text: str) -> Verdict:
    return Verdict("unverified", "unknown", f"The package's own requirement {text!r:.100} does not parse.")
