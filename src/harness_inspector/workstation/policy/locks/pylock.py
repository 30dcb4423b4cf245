"""pylock.toml, as PEP 751 defines it."""

# pydantic copies each default.
# ruff: noqa: RUF012

from collections.abc import Mapping
from typing import Any

from packaging.specifiers import SpecifierSet

from harness_inspector.workstation.policy.locks.conditions import Setting, holds
from harness_inspector.workstation.policy.locks.model import (
    Choice,
    Lock,
    Locked,
    MarkerText,
    Name,
    Selection,
    Table,
    VersionText,
    require_known,
    require_version,
)


class _Package(Table):
    name: Name
    version: VersionText | None = None
    marker: MarkerText = ""
    directory: dict[str, Any] | None = None
    archive: dict[str, Any] | None = None
    vcs: dict[str, Any] | None = None

    @property
    def is_project(self) -> bool:
        place = self.directory or {}
        return place.get("path") in (".", "./", "") and not place.get("subdirectory")

    def model_post_init(self, context: Any) -> None:
        if not (self.directory or self.archive or self.vcs or self.version):
            raise ValueError("has neither a version nor a source tree")


class _File(Table):
    requires_python: str = ""
    environments: list[MarkerText] = []
    extras: list[Name] = []
    dependency_groups: list[Name] = []
    default_groups: list[Name] = []
    packages: list[_Package]


def read(data: dict[str, Any], choice: Choice) -> Lock:
    require_version(data["lock-version"], "1.0", "pylock.toml")
    file = _File.model_validate(data)
    require_known("group", choice.groups, {*file.dependency_groups, *file.default_groups})
    require_known("extra", choice.extras, file.extras)
    require_known("workspace member", choice.members, ())

    def select(facts: Mapping[str, str]) -> Selection:
        setting = Setting(facts, choice.extras, choice.groups.union(file.default_groups))
        answers = enumerate(holds(each.marker, setting) for each in file.packages)
        return {index: answer for index, answer in answers if answer is not False}

    packages = [Locked(each.name, each.version, each.is_project) for each in file.packages]
    return Lock(packages, select, [SpecifierSet(file.requires_python)], file.environments)
