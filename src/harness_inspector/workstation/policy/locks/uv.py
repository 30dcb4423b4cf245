"""uv.lock. It is a graph with markers on its edges, and uv installs what can be reached from the project."""

# pydantic copies each default.
# ruff: noqa: RUF012

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from packaging.specifiers import SpecifierSet

from harness_inspector.workstation.policy.locks.conditions import Setting, all_of, any_of, holds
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

_MOST_FORKS = 100


class _Edge(Table):
    name: Name
    version: VersionText | None = None
    source: dict[str, Any] | None = None
    marker: MarkerText = ""
    extra: list[Name] = []
    extras: list[Name] = []  # as the manifest spells it


class _Declared(Table):
    """These also name the extras and groups that are empty."""

    provides_extras: list[Name] = []
    requires_dev: dict[Name, Any] = {}


class _Package(Table):
    name: Name
    version: VersionText | None = None
    source: dict[str, Any]
    resolution_markers: list[MarkerText] = []
    dependencies: list[_Edge] = []
    optional_dependencies: dict[Name, list[_Edge]] = {}
    dev_dependencies: dict[Name, list[_Edge]] = {}
    metadata: _Declared | None = None

    @property
    def is_root(self) -> bool:
        return self.source.get("editable", self.source.get("virtual")) in (".", "")

    def model_post_init(self, context: Any) -> None:
        if "registry" in self.source and not self.version:
            raise ValueError("has no version")


class _Manifest(Table):
    members: list[Name] = []
    # Those of a script, and of a workspace whose root is no project.
    requirements: list[_Edge] = []
    dependency_groups: dict[Name, list[_Edge]] = {}


class _Conflicting(Table):
    package: Name
    extra: Name | None = None
    group: Name | None = None


class _File(Table):
    requires_python: str
    supported_markers: list[MarkerText] = []
    conflicts: list[list[_Conflicting]] = []
    manifest: _Manifest | None = None
    package: list[_Package] = []


class _Part(NamedTuple):
    """A package, or one of its extras."""

    place: int
    extra: str = ""


def read(data: dict[str, Any], choice: Choice) -> Lock:
    require_version(data["version"], 1, "uv")
    file = _File.model_validate(data)
    graph = _Graph(file, choice)
    packages = [Locked(each.name, each.version, each.is_root) for each in file.package]
    return Lock(packages, graph.select, [SpecifierSet(file.requires_python)], file.supported_markers)


def _switch(package: str, extra: str | None = None, group: str | None = None) -> str:
    """The made-up extra by which a marker tells one side of a declared conflict from the other."""
    kind = "extra" if extra else "group" if group else "project"
    return "-".join(filter(None, (kind, str(len(package)), package, extra or group)))


class _Graph:
    def __init__(self, file: _File, choice: Choice) -> None:
        self._packages, manifest = file.package, file.manifest or _Manifest()
        self._places: dict[str, list[int]] = {}
        for place, package in enumerate(file.package):
            self._places.setdefault(package.name, []).append(place)
        self._check_edges(manifest)

        root = [each.name for each in file.package if each.is_root]
        require_known("workspace member", choice.members, {*manifest.members, *root})
        names = choice.members or {*(root or manifest.members)}
        projects = [each for each in file.package if each.name in names]
        if not (projects or manifest.requirements or manifest.dependency_groups):
            raise LockError("names no project, so it may be cut short. Run `uv lock` again")
        groups, extras = set[str](), set[str]()
        for project in projects:
            declared = project.metadata or _Declared()
            groups.update(project.dev_dependencies, declared.requires_dev)
            extras.update(project.optional_dependencies, declared.provides_extras)
        # A chosen member's group hides the root's of the same name.
        of_the_root = {
            name: edges
            for name, edges in manifest.dependency_groups.items()
            if not (choice.members and name in groups)
        }
        require_known("group", choice.groups, {*groups, *of_the_root})
        require_known("extra", choice.extras, extras)

        self._starts = [*manifest.requirements, *(_Edge(name=name, extra=[*choice.extras]) for name in names)]
        for by_group in (of_the_root, *(each.dev_dependencies for each in projects)):
            self._starts += [edge for group in choice.groups for edge in by_group.get(group, ())]
        self._switches = frozenset(
            switch
            for name in names
            for switch in (
                _switch(name),
                *(_switch(name, extra=each) for each in choice.extras),
                *(_switch(name, group=each) for each in choice.groups),
            )
        )
        for sides in file.conflicts:
            chosen = [
                each for each in sides if _switch(each.package, each.extra, each.group) in self._switches
            ]
            if len(chosen) > 1:
                both = " and ".join(each.extra or each.group or each.package for each in chosen[:2])
                raise LockError(f"says that {both} conflict. Name only one of them")

    def _check_edges(self, manifest: _Manifest) -> None:
        if any(len(each) > _MOST_FORKS for each in self._places.values()):
            raise LockError(f"has more than the limit of {_MOST_FORKS} versions of one package")
        lists = [manifest.requirements, [_Edge(name=each) for each in manifest.members]]
        lists += manifest.dependency_groups.values()
        for each in self._packages:
            lists += [
                each.dependencies,
                *each.optional_dependencies.values(),
                *each.dev_dependencies.values(),
            ]
        for edges in lists:
            for edge in edges:
                # The manifest also keeps requirements that hold on no platform of the lock.
                is_declared = edge.marker and any(
                    edges is each for each in manifest.dependency_groups.values()
                )
                if not self._targets(edge) and not is_declared:
                    raise LockError(f"needs {edge.name} and does not lock it. Run `uv lock` again")

    def _targets(self, edge: _Edge) -> list[int]:
        return [
            place
            for place in self._places.get(edge.name, ())
            if edge.version in (None, self._packages[place].version)
            and edge.source in (None, self._packages[place].source)
        ]

    def select(self, facts: Mapping[str, str]) -> Selection:
        # An extra that one package asks of another can be a side of a conflict too.
        first = self._reach(Setting(facts, self._switches))
        asked = {_switch(self._packages[each.place].name, each.extra) for each in first if first[each]}
        return {
            part.place: answer
            for part, answer in self._reach(Setting(facts, self._switches | asked)).items()
            if not part.extra and "virtual" not in self._packages[part.place].source
        }

    def _reach(self, setting: Setting) -> dict[_Part, bool | None]:
        reached: dict[_Part, bool | None] = {}
        pending = [*self._follow(self._starts, True, setting)]
        while pending:
            part, answer = pending.pop()
            if answer is False or (part in reached and (reached[part] or not answer)):
                continue
            reached[part], package = answer, self._packages[part.place]
            edges = package.optional_dependencies.get(part.extra, []) if part.extra else package.dependencies
            pending += self._follow(edges, answer, setting)
        return reached

    def _follow(
        self, edges: list[_Edge], so_far: bool | None, setting: Setting
    ) -> Iterator[tuple[_Part, bool | None]]:
        for edge in edges:
            targets = self._targets(edge)
            for place in targets:
                # The manifest names only the package, and its forks say where each belongs.
                forks = self._packages[place].resolution_markers if len(targets) > 1 else []
                in_fork = any_of(holds(each, setting) for each in forks or [""])
                answer = all_of((so_far, in_fork, holds(edge.marker, setting)))
                yield from ((_Part(place, extra), answer) for extra in ("", *edge.extra, *edge.extras))
