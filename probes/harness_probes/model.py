"""What probes say, and the record of how far each one got."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Iterator, Literal, NamedTuple, Sequence, TypeVar, Union

from harness_probes.details import Details

Status = Literal["observed", "unverified", "not-visible"]
Source = Literal["measured", "agent-reported", "imported"]
Safety = Literal["passive", "active-safe"]
Outcome = Literal["complete", "partial", "failed", "skipped", "not-visible"]
Record = TypeVar("Record", bound=Details)

# Between the versions of a package of which one environment has several copies.
SEVERAL = ", "
# In an environment's list, for a package whose metadata gives no version.
NO_VERSION = ""


@dataclass
class Finding:
    """One check. What a user would call a change is in `value`; what only explains is in `details`."""

    id: str
    status: Status
    value: Any
    source: Source
    reason: str | None = None
    details: dict[str, Any] = field(default_factory=dict)

    def read(self, record: type[Record]) -> Record:
        return record(**self.details)

    @property
    def versions(self) -> list[str]:
        """Those of every copy that a package's finding tells of."""
        details = self.read(Details)
        own = details.duplicated or [self.value if isinstance(self.value, str) else NO_VERSION]
        shadowed = [each["version"] for each in details.shadowed]
        return list(dict.fromkeys([*own, *details.alsoInstalled, *shadowed]))

    def to_json(self) -> dict[str, Any]:
        data = {"id": self.id, "status": self.status, "value": self.value, "source": self.source}
        if self.reason:
            data["reason"] = self.reason
        if self.details:
            data["details"] = self.details
        return data


@dataclass
class ProbeRecord:
    """How far a probe got. An id that it covers is known to be absent only if it completed.

    A probe with several places to look lists those that it read whole in `searched`.
    """

    id: str
    version: int
    safety: Safety
    outcome: Outcome
    covers: Sequence[str]
    reason: str | None = None
    searched: list[str] | None = None

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


class Gap(NamedTuple):
    """Yielded when a probe could not read part of what it covers, and goes on with the rest."""

    reason: str


class Searched(NamedTuple):
    """Yielded by a probe with several places to look: the ones that it read whole."""

    places: list[str]


Findings = Iterator[Union[Finding, Gap, Searched]]


class Unverified(Exception):
    """The probe could have answered but did not. The message says what to do next."""


class NotVisible(Exception):
    """The answer cannot be seen from here. The message says what to do next."""


def observed(
    id: str, value: Any, source: Source = "measured", details: Details | None = None, **shown: Any
) -> Finding:
    """`shown` is for details that reports put into words, and that no code reads by name."""
    return Finding(
        id, "observed", value, source, None, _filled({**vars(details), **shown} if details else shown)
    )


def unverified(id: str, reason: str, source: Source = "measured", details: Details | None = None) -> Finding:
    return Finding(id, "unverified", None, source, reason, _filled(vars(details)) if details else {})


def not_visible(id: str, reason: str, source: Source = "measured") -> Finding:
    return Finding(id, "not-visible", None, source, reason)


def is_prefix(cover: str) -> bool:
    """An entry of `covers` is a family of ids (`tool:`) or one exact id (`runtime.os`)."""
    return cover.endswith(":")


def family(id: str) -> str:
    """`python.package:` for `python.package:pandas`. An id with no colon is its own family."""
    head, colon, _ = id.partition(":")
    return head + colon


def _filled(details: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in details.items() if value or type(value) is int}
