"""What an installed package requires in its turn, and whether that is there."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from harness_inspector.catalog import libraries
from harness_inspector.catalog.libraries import Catalog
from harness_inspector.snapshot.known_requirements import required_by
from harness_inspector.snapshot.memo import once_per_snapshot
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding, unverified
from harness_probes.names import normalise
from harness_probes.python.details import EnvironmentDetails, PackageDetails

_PACKAGE = families.PYTHON_PACKAGE
_NAME_AND_EXTRAS = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?")
_ONLY_FOR_AN_EXTRA = re.compile(r"""(?:(?:\([^()]*\)|(?:(?! or )[^()])*) and )?extra ?== ?["'][\w.-]+["']""")
_FOR_OLDER_PYTHONS = re.compile(r"""python(?:_full)?_version ?< ?["']3\.(\d{1,3})["']""")
_FOR_ANOTHER_SYSTEM = re.compile(
    r"""(?:sys_platform|platform_system) ?== ?["'](?:win32|Windows|emscripten)["']"""
)
# By the catalog: what a package imports, and a later Python no longer has.
_UNDECLARED = {"pydub": ['audioop-lts; python_version >= "3.13"']}


class Dependency(NamedTuple):
    name: str
    extras: list[str]
    text: str


def walk(
    snapshot: Snapshot,
    name: str,
    extras: Iterable[str] = (),
    assume_markers: bool = False,
    skip: Container[tuple[str, str]] = (),
) -> Iterator[tuple[str, str, list[Dependency]]]:
    """Each installed package and extra that this one leads to, itself first, with what that requires."""
    pending = [(name, ""), *((name, normalise(each)) for each in sorted(extras))]
    seen = set(pending)
    for package, extra in pending:  # it grows as requirements are met
        if (package, extra) in skip:
            continue
        required = (declared if assume_markers else _required)(snapshot, package, extra)
        yield package, extra, required
        for other in (each for each in required if _PACKAGE + each.name in snapshot.by_id):
            new = {(other.name, each) for each in ("", *other.extras)} - seen
            pending += sorted(new)
            seen |= new


@once_per_snapshot
def first_unmet(snapshot: Snapshot, name: str) -> str | None:
    """A package that this one cannot do without, and that is absent, broken or not known to be there."""

    def unmet(assume_markers: bool) -> Iterator[str]:
        for _, _, required in walk(snapshot, name, (), assume_markers):
            for each in required:
                if _PACKAGE + each.name not in snapshot.by_id or snapshot.fault(_PACKAGE + each.name):
                    yield each.name

    # Markers are slow to load and to parse, and matter only if something is amiss.
    if not any(unmet(assume_markers=True)):
        return None
    lacking = (
        each
        for each in unmet(assume_markers=False)
        if _PACKAGE + each in snapshot.by_id or not has_stand_in(each, snapshot, libraries.load())
    )
    return next(lacking, None)


def first_damage(snapshot: Snapshot, name: str) -> str | None:
    """What is wrong with the files of this package, or of one that it leads to."""
    problems = snapshot.members(families.PYTHON_PROBLEM)
    damaged = {other: each for other, each in problems.items() if "incomplete" in str(each.value)}
    for package, _, _ in walk(snapshot, name, ()) if damaged else ():
        if package in damaged:
            return (
                f"{package} is incomplete: {' '.join(damaged[package].read(Details).notes).removesuffix('.')}"
            )
    return None


@once_per_snapshot
def declared(snapshot: Snapshot, package: str, extra: str) -> list[Dependency]:
    """All that may be required, on any platform. For an imported snapshot, it is what the catalog knows."""
    if snapshot.imported:
        from harness_inspector.catalog import library_needs

        texts = library_needs.EXTRAS.get((package, extra), "").split()
        texts += [] if extra else required_by(package, snapshot.by_id)
    else:
        texts = [*snapshot.read(_PACKAGE + package, PackageDetails).requires, *_UNDECLARED.get(package, ())]
    return [
        Dependency(normalise(match[1]), [*map(normalise, re.findall(r"[\w.-]+", match[2] or ""))], text)
        for text in texts
        if not _is_plainly_false(text.partition(";")[2].strip(), snapshot, extra)
        if (match := _NAME_AND_EXTRAS.match(text))
    ]


def _is_plainly_false(marker: str, snapshot: Snapshot, extra: str) -> bool:
    """The commonest markers, which spare most reports the 25 ms that packaging's parser costs."""
    if match := _FOR_OLDER_PYTHONS.fullmatch(marker):
        version = re.match(r"3\.(\d{1,3})\b", str(snapshot.value(families.PYTHON)))
        return bool(version and int(version[1]) >= int(match[1]))
    if _FOR_ANOTHER_SYSTEM.fullmatch(marker):
        return bool(snapshot.value(families.OS) == "Linux")
    return not extra and bool(_ONLY_FOR_AN_EXTRA.fullmatch(marker))


@once_per_snapshot
def _required(snapshot: Snapshot, package: str, extra: str) -> list[Dependency]:
    return [
        each
        for each in declared(snapshot, package, extra)
        if ";" not in each.text or applies_here(each.text, snapshot, extra)
    ]


def applies_here(text: str, snapshot: Snapshot, extra: str) -> bool:
    from harness_inspector.snapshot.markers import applies
    from harness_inspector.snapshot.requirement_text import parse_requirement

    requirement = parse_requirement(text)
    return bool(requirement and applies(requirement.marker, snapshot, extra))


def has_stand_in(name: str, snapshot: Snapshot, catalog: Catalog) -> bool:
    """opencv-python-headless does for opencv-python, a loose module for its package, and nothing for type stubs."""
    modules = catalog[name].imports if name in catalog else [name]
    return (
        name.startswith("types-")
        or all(normalise(each) in providers(snapshot) for each in modules)
        or bool(loose_module(name, snapshot.families.get(families.PYTHON_MODULES, ())))
    )


def loose_module(name: str, places: Iterable[Finding]) -> str | None:
    """A module that belongs to no package, and may be this package's code."""
    loose = [module for each in places for module in each.read(EnvironmentDetails).unpackaged]
    if not loose:
        return None
    known = libraries.load().get(name)
    # Such as magic for python-magic, and the namespace jaraco for jaraco-classes.
    guesses = {re.sub(r"^py(?:thon)?-?|-py(?:thon)?$", "", name), name.partition("-")[0]}
    names = (
        {name, *(normalise(each.partition(".")[0]) for each in known.imports)} if known else {name, *guesses}
    )
    return next((each for each in loose if normalise(each) in names), None)


def remains_of(id: str, snapshot: Snapshot) -> Finding | None:
    """For a package whose metadata is gone, and whose code may still import."""
    places = snapshot.families.get(families.PYTHON_MODULES, ())
    module = loose_module(id.removeprefix(_PACKAGE), places) if id.startswith(_PACKAGE) else None
    return unverified(id, f"It has no metadata, but a module named {module} is there.") if module else None


@once_per_snapshot
def providers(snapshot: Snapshot) -> dict[str, list[str]]:
    """The packages that have each module."""
    modules = [
        (other, each.read(PackageDetails).imports) for other, each in snapshot.members(_PACKAGE).items()
    ]
    for place in snapshot.families.get(families.PYTHON_ENVIRONMENT, ()):
        imports = place.read(EnvironmentDetails).imports
        modules += [(other, each) for other, each in imports.items() if isinstance(each, list)]
    found: dict[str, dict[str, None]] = {}
    for package, names in modules:
        for module in map(str, names):
            for spelling in (module, module.partition(".")[0]):
                found.setdefault(normalise(spelling), {})[package] = None
    return {module: list(packages) for module, packages in found.items()}
