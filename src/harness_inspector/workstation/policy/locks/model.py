"""What the three formats have in common."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version
from pydantic import AfterValidator, BaseModel, ConfigDict

from harness_inspector.workstation.policy.locks import conditions


class LockError(Exception):
    """The rest of a sentence that starts with the lock's name."""


class Table(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), defer_build=True)


def _name(text: str) -> str:
    return canonicalize_name(text, validate=True)


def _version(text: str) -> str:
    return str(Version(text))


Name = Annotated[str, AfterValidator(_name)]
VersionText = Annotated[str, AfterValidator(_version)]
MarkerText = Annotated[str, AfterValidator(conditions.checked)]


class Choice(NamedTuple):
    """What to install beside the main dependencies."""

    groups: frozenset[str]
    extras: frozenset[str]
    members: frozenset[str]


class Locked(NamedTuple):
    name: str
    version: str | None  # a source tree's may be known only once it is built
    is_project: bool = False


# By place in the lock, the packages to install: True, or None where a marker cannot be settled.
Selection = Mapping[int, bool | None]


@dataclass(eq=False)
class Lock:
    packages: Sequence[Locked]
    select: Callable[[Mapping[str, str]], Selection]  # given the target's values for markers
    pythons: Sequence[SpecifierSet]  # the target's must be in one of these
    platforms: Sequence[str] = ()  # markers, of which one must hold
    unlisted_project: str | None = None


def require_known(kind: str, chosen: Collection[str], known: Collection[str]) -> None:
    for name in sorted(chosen):
        if name not in known:
            raise LockError(f"has no {kind} named {name}. It has {', '.join(sorted(known)) or 'none':.200}")


def require_version(found: object, known: object, tool: str) -> None:
    if found != known or type(found) is not type(known):
        raise LockError(f"is a {tool} lock of version {found!r:.20}, and only version {known!r} is read")
