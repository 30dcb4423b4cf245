"""A version that is asked for with a name, and whether what is there has it."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from harness_inspector.catalog import programs
from harness_inspector.errors import InputError, shown
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.versions.ranges import parse_range
from harness_inspector.versions.schemes import scheme_of
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding

_IN_WORDS = re.compile(
    r"(?i)(.*?\S)(?: version | v?|=)(\d+(?:\.\d+)*)(?:\.x)?(\+| or (?:later|newer|above))?"
)
_WITH_SIGNS = re.compile(r"([^<>=!~]*[^<>=!~ ]) ?((?:[<>]|[=!~]=).*)")
_PACKAGED_FOLDERS = ("/usr/bin", "/bin", "/usr/sbin", "/sbin")


def split(text: str) -> tuple[str, str]:
    """`Java 17` is Java and `==17.*`. The range is empty if the text has none."""
    if match := _WITH_SIGNS.fullmatch(text):
        try:
            parse_range("name" + match[2].replace("~=", ">="))
        except ValueError:
            raise InputError(
                f"What follows {shown(match[1][:40])!r} should be a range, such as >=2,<3 or ==2.1.*"
            ) from None
        return match[1], match[2].replace(" ", "")
    if match := _IN_WORDS.fullmatch(text):
        return match[1], f">={match[2]}" if match[3] else f"=={match[2]}.*"
    return text, ""


def in_words(versions: str) -> str:
    return f"version {versions.removeprefix('==').removesuffix('.*')}"


def source(id: str, snapshot: Snapshot) -> Finding | None:
    """The finding whose value is this thing's version. A program that was not asked has its system package's."""
    row, name = families.of(id), id.partition(":")[2]
    if row is not families.PROGRAM:
        return snapshot.by_id[id] if row.order and snapshot.value(id) else None
    if snapshot.value(families.PROGRAM_VERSION + name):
        return snapshot.by_id[families.PROGRAM_VERSION + name]
    patterns = programs.PACKAGED_AS.get(name, (name,))
    packages = [
        finding
        for package, finding in snapshot.members(families.SYSTEM_PACKAGE).items()
        if finding.value and any(fnmatchcase(package, each) for each in patterns)
    ]
    is_the_packages = len(packages) == 1 and snapshot.read(id, Details).folder in _PACKAGED_FOLDERS
    return packages[0] if is_the_packages else None


def holds(versions: str, id: str, snapshot: Snapshot) -> bool | None:
    """None if its version is not known, or cannot be compared."""
    finding = source(id, snapshot)
    scheme = scheme_of(finding) if finding else None
    if finding is None or scheme is None:
        return None
    version = str(finding.value)
    if id == families.PROGRAM + "java" and not re.search(r"=1\.", versions):
        version = re.sub(r"^(\d+:)?1\.", "", version)  # Java 8 calls itself 1.8
    try:
        if scheme != "python":
            return parse_range("name" + versions).contains(scheme, version)
        from packaging.specifiers import SpecifierSet

        from harness_inspector.requirements.python import judge_version

        return {"pass": True, "fail": False}.get(judge_version(SpecifierSet(versions), finding).status)
    except ValueError:
        return None
