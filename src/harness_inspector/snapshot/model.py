"""The snapshot, and the one place that decides whether an absent id is known to be absent."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from harness_inspector.errors import InputError
from harness_inspector.snapshot.values import fingerprints
from harness_probes import families
from harness_probes.details import Details
from harness_probes.families import Family, Worse
from harness_probes.model import SEVERAL, Finding, ProbeRecord, Record, Status, family
from harness_probes.python.details import PackageDetails
from harness_probes.request import Question

FORMAT = "harness-inspector/1"
COMPACT_FORMAT = "harness-inspector-compact/1"
LEFT_OUT = "leftOut"  # in `imported`: a digest of the lines of a package list that could not be read
PACKAGE_LIST = "a package list"  # a kind of target
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"

_NEVER_LOOKED = "This snapshot does not record it. Capture again with this version of harness-inspector."
_LEFT_UNSAID = "The agent did not give it. Add it to the list given to --tools."


def is_digest(value: Any) -> bool:
    """Whether a compact record has put a digest in the value's place."""
    return isinstance(value, str) and len(value) == 9 and value.startswith("#")


@lru_cache(maxsize=1024)
def _canonical(id: str) -> str:
    """`python.package:PyYAML` must not read as absent beside `python.package:pyyaml`."""
    try:
        return families.spelled(id)
    except ValueError:
        return id


@dataclass
class Snapshot:
    """Everything that one capture saw, and how far each probe got."""

    format: str
    captured_at: str
    fingerprint: str
    host_fingerprint: str
    tool: dict[str, str]
    target: dict[str, str]
    probes: list[ProbeRecord]
    findings: list[Finding]
    label: str | None = None
    # How it was captured, so that `diff OLD` can look again in the same way.
    options: dict[str, Any] = field(default_factory=dict)
    # For one read from another format: that format, its own fingerprint, and whether that held.
    imported: dict[str, Any] = field(default_factory=dict)
    # Over the whole document. Release 0.1.0 wrote none.
    checksum: str = ""

    @cached_property
    def answers(self) -> dict[Question, Finding]:
        """Only a capture that was made for a policy has these. They are no part of the file or the fingerprint."""
        return {}

    @property
    def is_compact(self) -> bool:
        return self.imported.get("format") == COMPACT_FORMAT

    @property
    def is_package_list(self) -> bool:
        return PACKAGE_LIST in (self.target.get("kind"), self.imported.get("target"))

    @property
    def absence(self) -> str:
        """In words. A list may have been filtered or cut, so it speaks only for itself."""
        return "not in the list" if self.is_package_list else "absent"

    @property
    def made_by(self) -> str:
        return f"{self.tool.get('name', 'harness-inspector')} {self.tool.get('version', '')}".strip()

    @property
    def known_as(self) -> str:
        """The fingerprint that its owner was given, which for an imported snapshot is not ours."""
        return str(self.imported.get("fingerprint") or self.fingerprint)

    @cached_property
    def actual_fingerprints(self) -> tuple[str, str]:
        """Those of its findings as they are, whatever the file claims."""
        return fingerprints(self.findings)

    @cached_property
    def by_id(self) -> dict[str, Finding]:
        return {finding.id: finding for finding in self.findings}

    @cached_property
    def families(self) -> dict[str, list[Finding]]:
        grouped: dict[str, list[Finding]] = {}
        for finding in self.findings:
            grouped.setdefault(family(finding.id), []).append(finding)
        return grouped

    @cached_property
    def _covering(self) -> dict[str, list[ProbeRecord]]:
        covering: dict[str, list[ProbeRecord]] = {}
        for probe in self.probes:
            for cover in probe.covers:
                covering.setdefault(cover, []).append(probe)
        return covering

    @property
    def other_pythons(self) -> list[str]:
        places = self.members(families.PYTHON_ENVIRONMENT)
        return [path for path, each in places.items() if not each.read(Details).main]

    def require_whole(self, purpose: str) -> None:
        if self.is_compact:
            raise InputError(f"A compact record leaves too much out to be {purpose}. Give the full snapshot.")

    def covers(self, id: str) -> list[ProbeRecord]:
        """The probes that answer for this id."""
        return self._covering.get(id) or self._covering.get(family(id), [])

    def probe_version(self, id: str) -> int:
        """That of the probe which answers for this id, or 0 if none does."""
        if type(self.imported.get("probes")) is int:
            return int(self.imported["probes"])
        return max((probe.version for probe in self.covers(id)), default=0)

    def members(self, prefix: str) -> dict[str, Finding]:
        """The findings of a family such as `tool:`, by the name after the colon."""
        return {finding.id[len(prefix) :]: finding for finding in self.families.get(prefix, ())}

    def copies(self, row: Family, name: str) -> list[tuple[str, str]]:
        """Each place and version of a package, over all the environments that were found."""
        return [
            (path, version)
            for path, place in self.members(row.listed_in or "").items()
            if isinstance(place.value, dict) and name in place.value
            for version in str(place.value[name]).split(SEVERAL)
        ]

    def value(self, id: str) -> Any:
        """The observed value, or None."""
        finding = self.by_id.get(id) or self.by_id.get(_canonical(id))
        return finding.value if finding and finding.status == "observed" else None

    def fault(self, id: str) -> str | None:
        """Why the target's user cannot use something that is there, or None if nothing says so."""
        row, name = families.of(id), id.partition(":")[2]
        if row in (families.PYTHON, families.PYTHON_PACKAGE):
            for check, what in (
                (families.PYTHON_STARTS, "Python"),
                (families.COMMAND_STARTS, "The image's command"),
            ):
                if self.value(check) is False and (
                    check is families.PYTHON_STARTS or "python" not in self.target
                ):
                    return f"{what} does not start. {self.read(check, Details).cause or ''}".strip()
        if row is families.PYTHON_PACKAGE and self.read(id, PackageDetails).broken:
            return (
                " ".join(self.read(families.PYTHON_PROBLEM + name, Details).notes)
                or "Its code cannot be used."
            )
        if row.fault and self.value(row.fault + name):
            return " ".join(self.read(row.fault + name, Details).notes) or "It cannot be used."
        return "The target's user may not read it." if self.read(id, Details).closed else None

    def read(self, id: str, record: type[Record]) -> Record:
        """The finding's details, which are all at their defaults if there is no such finding."""
        return self.by_id[id].read(record) if id in self.by_id else record()

    def detail(self, id: str, key: str) -> Any:
        """Any detail, by its key in the file. The product itself uses `read`, which mypy checks."""
        finding = self.by_id.get(id)
        return finding.details.get(key) if finding else None

    def lookup(self, id: str, seen_in: Iterable[str] = ()) -> Finding | None:
        """The finding; None if it is known to be absent; or a finding that says why nobody knows.

        `seen_in` names the places where another snapshot saw it. Having searched those is then enough.
        """
        if id in self.by_id:
            return self.by_id[id]
        if (canonical := _canonical(id)) in self.by_id:
            return self.by_id[canonical]
        probes = self.covers(id)
        if not probes:
            return Finding(id, "unverified", None, "measured", _NEVER_LOOKED)
        for probe in probes:
            if seen_in and probe.searched is not None:
                proven = all(place in probe.searched for place in seen_in)
            else:
                proven = probe.outcome == "complete"
            if not proven:
                status: Status = "not-visible" if probe.outcome == "not-visible" else "unverified"
                reason = probe.reason or "Where it was seen was not searched. Capture with the same options."
                return Finding(id, status, None, "measured", reason)
        return (
            Finding(id, "not-visible", None, "agent-reported", _LEFT_UNSAID) if self._is_unsaid(id) else None
        )

    def _is_unsaid(self, id: str) -> bool:
        """A tool that comes with its input schema is given in full. Of anything else, a part may be left out."""
        row, name = families.of(id), id.partition(":")[2]
        if not (row.optional and row.owner and row.owner + name in self.by_id):
            return False
        return all(
            self.value(each + name) is None for each in row.owner.parts if each.worse is Worse.NARROWING
        )

    def blind_spots(self, prefix: str) -> dict[str, Finding]:
        """Names that are not known though the rest of their family may be, such as pip in `pip freeze`."""
        ids = [id for id in self._covering if id != prefix and family(id) == prefix and id not in self.by_id]
        return {id[len(prefix) :]: finding for id in ids if (finding := self.lookup(id))}

    def gap(self, prefix: str) -> Finding | None:
        """Why a family of ids is not known in full, or None if it is."""
        return self.lookup(prefix)
