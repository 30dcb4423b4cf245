"""A sort key for each ecosystem's versions. Text that is no version of that kind raises ValueError."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from harness_probes import families
from harness_probes.model import Finding
from harness_probes.system.details import SystemPackageDetails

Key = Callable[[str], Any]

_APK_SUFFIXES = ("alpha", "beta", "pre", "rc", "", "cvs", "svn", "git", "hg", "p")
_APK_VERSION = r"(\d+)((?:\.\d+)*)([a-z]?)((?:_[a-z]+\d*)*)(?:~([0-9a-f]+))?(?:-r(\d+))?"


def split_package_version(version: str) -> tuple[str, str, str]:
    """The epoch, upstream version and revision of `1:2.39-3`. The outer two may be empty."""
    epoch, _, rest = version.partition(":") if re.match(r"\d+:", version) else ("", "", version)
    upstream, dash, revision = rest.rpartition("-")
    return (epoch, upstream, revision) if dash else (epoch, rest, "")


def python_key(version: str) -> Any:
    from packaging.version import Version

    return Version(version.removesuffix("+"))  # an interpreter built from a branch ends in +


def dpkg_key(version: str) -> Any:
    if not re.fullmatch(r"[0-9][A-Za-z0-9.+~:-]*", version):
        raise ValueError(version)
    epoch, upstream, revision = split_package_version(version)
    return int(epoch or 0), _dpkg_part(upstream), _dpkg_part(revision)


def _dpkg_part(part: str) -> list[tuple[list[int], int]]:
    # A tilde sorts before even the end of the text, and letters before other signs.
    return [
        (
            [-1 if char == "~" else ord(char) + 256 * (not char.isalpha()) for char in text] + [0],
            int(digits or 0),
        )
        for text, digits in re.findall(r"(\D*)(\d*)", part or "0")
    ]


def rpm_key(version: str) -> Any:
    if not re.fullmatch(r"[A-Za-z0-9._+~^:-]+", version):
        raise ValueError(version)
    epoch, upstream, release = split_package_version(version)
    return int(epoch or 0), _rpm_part(upstream), _rpm_part(release)


def _rpm_part(part: str) -> list[tuple[int, Any]]:
    ranks = {"~": 0, "": 1, "^": 2}
    segments = [*re.findall(r"[0-9]+|[A-Za-z]+|[~^]", part), ""]
    return [(4, int(each)) if each.isdecimal() else (ranks.get(each, 3), each) for each in segments]


def apk_key(version: str) -> Any:
    """Tokens ranked as apk ranks them where two versions part ways. The end of the text has rank 1."""
    match = re.fullmatch(_APK_VERSION, version, re.ASCII)
    if not match:
        raise ValueError(version)
    first, numbers, letter, suffixes, commit, revision = match.groups()
    tokens: list[tuple[int, Any]] = [(8, int(first))]
    # After a dot, a leading zero makes a fraction: 1.01 comes before 1.1.
    tokens += [(7, (0, each) if each[0] == "0" else (1, int(each))) for each in numbers.split(".")[1:]]
    tokens += [(6, letter)] if letter else []
    for name, number in re.findall(r"_([a-z]+)(\d*)", suffixes):
        order = _APK_SUFFIXES.index(name) - _APK_SUFFIXES.index("")
        tokens += [(0 if order < 0 else 5, order), *([(4, int(number))] if number else [])]
    tokens += [(3, commit)] if commit else []
    tokens += [(2, int(revision))] if revision else []
    return [*tokens, (1, 0)]


def npm_key(version: str) -> Any:
    match = re.fullmatch(r"v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-([\w.-]+))?(?:\+[\w.-]+)?", version, re.ASCII)
    if not match:
        raise ValueError(version)
    *numbers, prerelease = match.groups()
    identifiers = prerelease.split(".") if prerelease else []
    ranked = [(0, int(each), "") if each.isdecimal() else (1, 0, each) for each in identifiers]
    return [int(each or 0) for each in numbers], not prerelease, ranked


def conda_key(version: str) -> Any:
    """As conda's VersionOrder: `1.1dev1 < 1.1a1 < 1.1.0rc1 < 1.1 == 1.1.0 < 1.1.post1 < 1.1post1`."""
    text = version.strip().lower()
    if "_" not in text:
        text = text.replace("-", "_")
    match = re.fullmatch(r"(?:([0-9]+)!)?([0-9a-z*._]+)(?:\+([0-9a-z*._]+))?", text)
    if not match:
        raise ValueError(version)
    epoch, public, local = match.groups()
    # A last underscore is text, so that openssl's 1.0.1_ comes before 1.0.1a.
    components = re.split(r"\.|_(?!$)", public), re.split(r"[._]", local or "0")
    if not all(map(all, components)):
        raise ValueError(version)
    return int(epoch or 0), *map(_conda_part, components)


def _conda_part(components: list[str]) -> list[tuple[Any, ...]]:
    # conda pads both versions with zeros, so only the other runs count, each with its place.
    # Text is less than zero and a number is more, and the earlier place decides.
    runs: list[tuple[Any, ...]] = []
    for outer, component in enumerate(components):
        padded = component if component[0].isdigit() else f"0{component}"
        for inner, run in enumerate(re.findall(r"[0-9]+|\*+|[a-z_]+", padded)):
            if run == "post":
                runs.append((1, -outer, -inner, float("inf")))
            elif not run.isdigit():
                runs.append((-1, outer, inner, "DEV" if run == "dev" else run))
            elif int(run):
                runs.append((1, -outer, -inner, int(run)))
    return [*runs, (0,)]


KEYS: dict[str, Key] = {
    "python": python_key,
    "dpkg": dpkg_key,
    "rpm": rpm_key,
    "apk": apk_key,
    "npm": npm_key,
    "conda": conda_key,
}


def scheme_of(finding: Finding) -> str | None:
    """The ecosystem whose rules order this finding's values, or None if they are not versions."""
    scheme = families.of(finding.id).order
    if scheme == families.BY_MANAGER:
        scheme = finding.read(SystemPackageDetails).manager
    return scheme if scheme in KEYS else None


def order(scheme: str, first: str, second: str) -> int:
    """Negative, zero or positive as the first version is older than, equal to or newer than the second."""
    # Most versions are plain numbers, and loading packaging adds a tenth to the bundle's diff.
    plain = scheme == "python" and re.fullmatch(r"[0-9]+(\.[0-9]+)* [0-9]+(\.[0-9]+)*", f"{first} {second}")
    one, other = map(_release if plain else KEYS[scheme], (first, second))
    return int(one > other) - int(one < other)


def _release(version: str) -> list[int]:
    numbers = [int(each) for each in version.split(".")]
    while numbers and not numbers[-1]:
        numbers.pop()
    return numbers


def leading_numbers(version: str) -> list[int]:
    """[2, 39] for `1:2.39rc1-3`."""
    match = re.match(r"(?:\d{1,20}[:!])?v?(\d{1,20}(?:\.\d{1,20})*)", version, re.ASCII)
    return [int(each) for each in match[1].split(".")] if match else []
