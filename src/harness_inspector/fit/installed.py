"""Whether an installed package has what it needs in its turn."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fnmatch import filter as matching

from packaging.requirements import Requirement

from harness_inspector.catalog import dependencies, library_needs
from harness_inspector.catalog.libraries import Catalog
from harness_inspector.catalog.library_needs import LibraryNeed
from harness_inspector.fit import access
from harness_inspector.requirements import python
from harness_inspector.requirements.verdict import Verdict, presence, unknown, unusable, worst
from harness_inspector.snapshot.memo import once_per_snapshot
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.requirement_text import parse_requirement
from harness_probes import families
from harness_probes.details import Details
from harness_probes.names import normalise
from harness_probes.python.details import PackageDetails

_PACKAGE = families.PYTHON_PACKAGE


def with_remarks(verdict: Verdict, remarks: Iterable[Verdict]) -> Verdict:
    """The first of the worst, which may be a pass with something to say."""
    every = [verdict, *remarks]
    status = worst(each.status for each in every)
    chosen = next(
        (each for each in every if each.status == status and (each.hint or status != "pass")), verdict
    )
    return Verdict(
        status, chosen.found or verdict.found, chosen.hint, is_routine=verdict.is_routine and status == "pass"
    )


def of_requirements(
    name: str, extras: Iterable[str], snapshot: Snapshot, catalog: Catalog
) -> Iterator[Verdict]:
    """What is amiss with the package and with all that it requires."""
    sound = _known_sound(snapshot)
    steps = list(dependencies.walk(snapshot, name, extras, skip=sound))
    remarks = list(_remarks(name, steps, snapshot, catalog))
    if not remarks:
        sound.update((package, extra) for package, extra, _ in steps)
    return filter(None, remarks)


@once_per_snapshot
def _known_sound(snapshot: Snapshot) -> set[tuple[str, str]]:
    """Packages and extras with nothing amiss in or below them. No later walk need go into one again."""
    return set()


def _remarks(
    name: str,
    steps: Iterable[tuple[str, str, list[dependencies.Dependency]]],
    snapshot: Snapshot,
    catalog: Catalog,
) -> Iterator[Verdict | None]:
    """None stands for a lack that only this catalog excuses."""
    for package, extra, required in steps:
        yield from _of_extra(package, extra, snapshot) if extra else _of_files(package, name, snapshot)
        owner = f"{package}[{extra}]" if extra else package
        for other, _, text in required:
            finding = snapshot.lookup(_PACKAGE + other)
            if finding is None:
                lack = Verdict("fail", f"{name}, without {other}", f"{owner} needs {other}, which is absent.")
                yield None if dependencies.has_stand_in(other, snapshot, catalog) else lack
            elif finding.id not in snapshot.by_id:
                yield unknown(finding)
            elif (asked := _parsed(snapshot, text)) and python.judge_version(
                asked.specifier, finding
            ).status == "fail":
                yield Verdict("pass", "", f"{owner} asks for {python.shown(asked)}, and has {finding.value}.")


@once_per_snapshot
def _parsed(snapshot: Snapshot, text: str) -> Requirement | None:
    return parse_requirement(text)


def _of_files(package: str, asked: str, snapshot: Snapshot) -> Iterator[Verdict]:
    needs = "" if package == asked else f"It needs {package}. "
    problem = families.PYTHON_PROBLEM + package
    if fault := snapshot.fault(_PACKAGE + package):
        yield unusable(asked, needs + fault)
    elif "incomplete" in (snapshot.value(problem) or ()):
        yield Verdict(
            "unverified", f"{asked}, incomplete", needs + " ".join(snapshot.read(problem, Details).notes)
        )


def _of_extra(package: str, extra: str, snapshot: Snapshot) -> Iterator[Verdict]:
    if snapshot.imported:
        if (package, extra) not in library_needs.EXTRAS:
            yield Verdict(
                "unverified", "", f"The snapshot does not say what [{extra}] needs. {access.HOW_TO_SEE}"
            )
    elif extra not in map(normalise, snapshot.read(_PACKAGE + package, PackageDetails).extras):
        yield Verdict("pass", "", f"{package} has no extra named {extra}, which pip only warns of.")


def of_catalog(name: str, snapshot: Snapshot, was_imported: bool) -> Iterator[Verdict]:
    """What the catalog knows a module or a call to need. An import that worked has loaded its libraries."""
    for shown, need in library_needs.needs_of(name):
        verdict = _of_library_need(need, snapshot)
        if verdict.status == "pass" or (was_imported and need.kind == "library"):
            continue
        purpose = f" for {need.only_for}" if need.only_for else ""
        hint = f"By the catalog, {shown} needs {need.what}{purpose}. {verdict.hint}".strip()
        if verdict.status == "fail":
            yield Verdict("unverified" if need.only_for else "fail", f"installed, without {need.what}", hint)
        else:
            yield Verdict("unverified", "", hint)


def _of_library_need(need: LibraryNeed, snapshot: Snapshot) -> Verdict:
    names, system = need.names.split(), snapshot.value(families.OS)
    match need.kind:
        case "program":
            return _best([access.judge_program(each, snapshot) for each in names])
        case "package":
            return _best([presence(snapshot, _PACKAGE, each)._replace(hint="") for each in names])
        case "release" if all(python.judge(Requirement(each), snapshot).status == "fail" for each in names):
            return Verdict("fail", "")
        case "scratch" if need.names == "/tmp" and snapshot.value(families.TEMP_FOLDER) is False:
            return Verdict("fail", "", "Write to another folder.")
        case "scratch" if library_needs.lacks_temp_files(snapshot):
            return Verdict("fail", "", "Write to another folder." if names else library_needs.SET_TMPDIR)
        case "network":
            return access.judge_network(snapshot)
        case "download" if access.judge_network(snapshot).status != "pass":
            return Verdict("unverified", "", "A snapshot does not show whether that is already downloaded.")
        case "system":
            return Verdict("fail" if system and system not in names else "unverified", "")
        case "font" if not matching(map(str.lower, snapshot.members(families.FONT)), need.names):
            return Verdict("unverified" if snapshot.gap(families.FONT) else "fail", "")
        case "library" if not (is_there := library_needs.has_library(need, snapshot)):
            return Verdict("unverified" if is_there is None else "fail", "")
    return Verdict("pass", "")


def _best(verdicts: list[Verdict]) -> Verdict:
    return min(verdicts, key=lambda each: ("pass", "unverified", "fail").index(each.status))
