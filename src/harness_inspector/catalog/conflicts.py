"""Installed packages whose version is outside the range that another one requires."""

from __future__ import annotations

import operator
import re
from typing import NamedTuple

from harness_inspector.catalog.dependencies import Dependency, applies_here, declared, walk
from harness_inspector.snapshot.memo import once_per_snapshot
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.versions.schemes import leading_numbers
from harness_probes import families

_CLAUSE = re.compile(r"([<>!=~]=?=?)\s*([^\s,)]*)")
_RELEASE = re.compile(r"[0-9]{1,20}(?:\.[0-9]{1,20})*")
_OPERATORS = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "!=": operator.ne,
    "==": operator.eq,
    "~=": operator.ge,
}
# Model-written: releases below the first version stop importing with a later dependency, and do not declare that.
_UNDECLARED = {
    "jinja2": ("3", "markupsafe<2.1"),
    "matplotlib": ("3.8.4", "numpy<2"),
    "opencv-python": ("4.10", "numpy<2"),
    "opencv-python-headless": ("4.10", "numpy<2"),
    "pandas": ("2.2.2", "numpy<2"),
    "pyarrow": ("16", "numpy<2"),
    "scikit-learn": ("1.4.2", "numpy<2"),
    "scipy": ("1.13", "numpy<2"),
}


class Conflict(NamedTuple):
    package: str
    dependency: str
    wanted: str
    found: str

    def __str__(self) -> str:
        return f"{self.package} requires {self.dependency}{self.wanted}, and has {self.found}"


def first_conflict(snapshot: Snapshot, name: str) -> Conflict | None:
    """Of this package, or of any that it leads to."""
    for assume_markers in (True, False):  # markers are slow, and matter only if something is amiss
        steps = walk(snapshot, name, (), assume_markers)
        found = next((each for step in steps for each in conflicts_of(snapshot, step[0], step[1])), None)
        if found is None:
            break
    return found


@once_per_snapshot
def conflicts_of(snapshot: Snapshot, package: str, extra: str) -> list[Conflict]:
    found = (_conflict(snapshot, package, extra, each) for each in declared(snapshot, package, extra))
    conflicts = [each for each in found if each]
    unsaid = None if extra else _undeclared(snapshot, package)
    is_news = unsaid and all(each.dependency != unsaid.dependency for each in conflicts)
    return [*conflicts, unsaid] if unsaid and is_news else conflicts


def _undeclared(snapshot: Snapshot, package: str) -> Conflict | None:
    first_sound, text = _UNDECLARED.get(package, ("", ""))
    version = leading_numbers(str(snapshot.value(families.PYTHON_PACKAGE + package))) if text else []
    if not version or version >= leading_numbers(first_sound):
        return None
    found = _conflict(snapshot, package, "", Dependency(text.partition("<")[0], [], text))
    return found and found._replace(wanted=f"{found.wanted} by the catalog")


def _conflict(snapshot: Snapshot, package: str, extra: str, dependency: Dependency) -> Conflict | None:
    version = snapshot.value(families.PYTHON_PACKAGE + dependency.name)
    clauses = _CLAUSE.findall(dependency.text.partition(";")[0])
    if not isinstance(version, str) or all(is_plainly_met(version, *each) for each in clauses):
        return None
    from packaging.version import InvalidVersion, Version

    from harness_inspector.snapshot.requirement_text import parse_requirement

    requirement = parse_requirement(dependency.text)
    try:
        if not requirement or requirement.specifier.contains(Version(version), prereleases=True):
            return None
    except InvalidVersion:
        return None
    if not applies_here(dependency.text, snapshot, extra):
        return None
    return Conflict(package, dependency.name, str(requirement.specifier), version)


def is_plainly_met(version: str, sign: str, bound: str) -> bool:
    """The commonest cases, which spare most captures the loading of packaging's parser."""
    if version == bound and sign in ("==", ">=", "<="):
        return True
    if sign not in _OPERATORS or "!" in version + bound:
        return False
    have, want = leading_numbers(version), leading_numbers(bound)
    if not (have and want) or (sign == "~=" and have[: len(want) - 1] != want[:-1]):
        return False
    length = len(want) if bound.endswith(".*") else max(len(have), len(want))
    have, want = ([*each, *[0] * length][:length] for each in (have, want))
    # Where the numbers are the same, a suffix such as rc1 decides.
    is_decided = have != want or all(_RELEASE.fullmatch(each) for each in (version, bound.removesuffix(".*")))
    return is_decided and bool(_OPERATORS[sign](have, want))
