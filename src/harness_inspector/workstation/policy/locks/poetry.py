"""poetry.lock, as Poetry 2 writes it: each package names its groups, and its marker in each."""

# pydantic copies each default.
# ruff: noqa: RUF012

import re
from collections.abc import Mapping
from typing import Any

from packaging.specifiers import SpecifierSet

from harness_inspector.workstation.policy.locks.conditions import Setting, any_of, holds
from harness_inspector.workstation.policy.locks.model import (
    Choice,
    Lock,
    Locked,
    LockError,
    MarkerText,
    Name,
    Selection,
    Table,
    VersionText,
    require_known,
    require_version,
)

_MAIN = "main"
_CLAUSE = r"([<>=!~^]*+)\s*+([^\s,<>=!~^]++)"


class _Package(Table):
    name: Name
    version: VersionText
    groups: list[Name]
    markers: MarkerText | dict[Name, MarkerText] = ""

    def marker_in(self, group: str) -> str:
        return self.markers if isinstance(self.markers, str) else self.markers.get(group, "")


class _Metadata(Table):
    python_versions: str


class _File(Table):
    package: list[_Package]
    extras: dict[Name, Any] = {}
    metadata: _Metadata


def read(data: dict[str, Any], choice: Choice) -> Lock:
    version = data["metadata"].get("lock-version")
    if version in ("1.0", "1.1", "2.0"):
        raise LockError(
            "is from Poetry 1, which does not say where each package belongs. Give what `poetry export` writes"
            " under `requirements`, or run `poetry lock` with Poetry 2"
        )
    require_version(version, "2.1", "Poetry")
    file = _File.model_validate(data)
    require_known("group", choice.groups, {_MAIN, *(name for each in file.package for name in each.groups)})
    require_known("extra", choice.extras, file.extras)
    require_known("workspace member", choice.members, ())
    groups = choice.groups | {_MAIN}

    def select(facts: Mapping[str, str]) -> Selection:
        setting = Setting(facts, choice.extras)
        answers = enumerate(
            any_of(holds(each.marker_in(group), setting) for group in groups.intersection(each.groups))
            for each in file.package
        )
        return {index: answer for index, answer in answers if answer is not False}

    pythons = [
        SpecifierSet(",".join(_as_specifier(*clause) for clause in re.findall(_CLAUSE, alternative)))
        for alternative in re.split(r"\|\|?", file.metadata.python_versions)
    ]
    return Lock([Locked(each.name, each.version) for each in file.package], select, pythons)


def _as_specifier(operator: str, version: str) -> str:
    if version == "*":
        return ""
    if operator in ("^", "~"):
        fixed = version.split(".")[: 1 if operator == "^" else 2]
        return f">={version},=={'.'.join(fixed)}.*"
    return f"=={version}" if operator in ("", "=") else operator + version
