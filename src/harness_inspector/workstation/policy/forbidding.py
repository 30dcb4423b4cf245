"""The verdict on forbidding something. It passes only if the thing is in no place that was to be searched."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from harness_inspector.catalog import libraries
from harness_inspector.requirements import python
from harness_inspector.requirements.verdict import Verdict, mcp_tools, server_and_tool, unknown
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families, names
from harness_probes.agent.details import SkillDetails
from harness_probes.families import Family
from harness_probes.model import Finding, unverified
from harness_probes.names import normalise
from harness_probes.system.details import ProgramDetails, SystemPackageDetails

# Whether a copy is one of those that are forbidden. None if its version cannot be compared.
Matches = Callable[["Copy"], "bool | None"]

_MUCH_LIKE = "which is spelled much like it"
_WHOLE_TARGETS = ("root", "image")


class Copy(NamedTuple):
    version: str  # empty if it has none, or none that is known
    place: str = ""
    finding: Finding | None = None


def forbid(row: Family, name: str, snapshot: Snapshot, matches: Matches | None = None) -> Verdict:
    """Without `matches`, every version is forbidden."""
    copies = copies_of(row, name, snapshot)
    answers = [(copy, matches(copy) if matches else True) for copy in copies]
    for copy, answer in answers:
        if answer:
            return Verdict("fail", _in_words(copy))
    for copy, answer in answers:
        if answer is None:
            reason = copy.finding.reason if copy.finding else None
            return Verdict(
                "unverified", _in_words(copy), reason or "Its version cannot be compared with the range."
            )
    gap = _gap(row, name, snapshot)
    if gap:
        return unknown(gap)
    return Verdict("pass", ", ".join(map(_in_words, copies)) or f"absent{_scope(row, snapshot)}")


def forbid_as_typed(row: Family, name: str, snapshot: Snapshot, matches: Matches | None = None) -> Verdict:
    """As `forbid`, but a name that may stand for something else that is there does not pass."""
    verdict = forbid(row, name, snapshot, matches)
    if verdict.status != "pass":
        return verdict
    for other, relation in _other_meanings(row, name, snapshot):
        if forbid(row, other, snapshot, matches).status != "pass":
            return Verdict(
                "unverified",
                f"{other}, {relation}",
                f"This could mean two things. To forbid that {row.noun}, write {other}. To forbid only one that is"
                f' really named {name}, write findings: {{"{row}{name}": false}}.',
            )
    if row is not families.PYTHON_PACKAGE:
        return verdict
    places = [
        each
        for kind in (families.PYTHON_MODULES, families.PYTHON_ENVIRONMENT)
        for each in snapshot.families.get(kind, ())
    ]
    return python.bare_module(name, snapshot, places) or verdict


def copies_of(row: Family, name: str, snapshot: Snapshot) -> list[Copy]:
    findings = [snapshot.by_id[row + name]] if row + name in snapshot.by_id else []
    if row is families.SYSTEM_PACKAGE:
        findings += _of_other_architectures(name, snapshot)
    if row is families.TOOL:
        return [
            Copy("", each.id.partition(":")[2] if each.id != row + name else "")
            for each in (*findings, *mcp_tools(name, snapshot))
        ]
    copies = [Copy(version, path) for path, version in snapshot.copies(row, name)]
    listed = {copy.version for copy in copies}
    for finding in findings:
        details = finding.read(ProgramDetails)
        place = (details.folder or "") if details.offPath else ""
        copies += [Copy(each, place, finding) for each in finding.versions if each not in listed]
    return copies


def _of_other_architectures(name: str, snapshot: Snapshot) -> list[Finding]:
    """`libx` means `libx:i386` too, and `libx:amd64` is the native `libx`."""
    row, (bare, _, architecture) = families.SYSTEM_PACKAGE, name.partition(":")
    if architecture:
        is_native = snapshot.read(row + bare, SystemPackageDetails).architecture == architecture
        return [snapshot.by_id[row + bare]] if is_native else []
    return [each for each in snapshot.families.get(row, ()) if each.id.startswith(f"{row}{name}:")]


def _gap(row: Family, name: str, snapshot: Snapshot) -> Finding | None:
    everywhere = row.listed_in
    if everywhere and snapshot.covers(everywhere) and snapshot.target.get("kind") in _WHOLE_TARGETS:
        # It takes in the main environment, even where that one's search path is not known.
        return snapshot.gap(everywhere)
    if row is families.TOOL:
        return snapshot.gap(row) or _gap_in_mcp_tools(name, snapshot)
    return snapshot.gap(row) if snapshot.covers(row) else snapshot.lookup(row + name)


def _gap_in_mcp_tools(name: str, snapshot: Snapshot) -> Finding | None:
    """A working server whose tools nobody listed may well have this one."""
    gap, listed = snapshot.gap(families.MCP_TOOL), snapshot.members(families.MCP_TOOL)
    if any(each.outcome == "partial" for each in snapshot.covers(families.MCP_TOOL)):
        return gap
    if gap is None and not listed:
        return None
    known = {path.rpartition("/")[0] for path in listed}
    for server, finding in snapshot.members(families.MCP_SERVER).items():
        if (
            server not in known
            and server_and_tool(name)[0] in ("", server)
            and not snapshot.fault(finding.id)
        ):
            advice = 'Give them to --tools, under the key "mcpTools".'
            return unverified(families.MCP_TOOL, f"The tools of the server {server} are not known. {advice}")
    return None


def _scope(row: Family, snapshot: Snapshot) -> str:
    if row.listed_in:
        noun, is_whole = row.listed_in.noun, snapshot.gap(row.listed_in) is None
        return f" from every {noun}" if is_whole else f" from the main {noun}, the only one read"
    if row is families.PROGRAM:
        is_bare = snapshot.target.get("kind") == "root" and snapshot.value(families.VARIABLES) is None
        if is_bare:
            return " from every bin folder" if snapshot.probe_version(row) > 1 else " from the usual PATH"
        return " from PATH"
    return ""


def _in_words(copy: Copy) -> str:
    return f"{copy.version or 'present'} in {copy.place}" if copy.place else copy.version or "present"


def _other_meanings(row: Family, name: str, snapshot: Snapshot) -> list[tuple[str, str]]:
    if row is families.PYTHON_PACKAGE:
        providers = python.imported_as(name, snapshot)
        if snapshot.imported:  # another tool's snapshot has no import names
            catalog = libraries.load().items()
            providers += [
                other for other, each in catalog if other != name and name in map(normalise, each.imports)
            ]
        # Debian's name for it, or a wheel's.
        bare = re.sub(r"^python3-|(?:-\d+){2,}$", "", name)
        return [(other, f"which is imported as {name}") for other in providers] + (
            [(bare, _MUCH_LIKE)] if bare != name else []
        )
    places = snapshot.members(row.listed_in or "").values()
    present = [
        *snapshot.members(row),
        *(each for place in places if isinstance(place.value, dict) for each in place.value),
    ]
    # Only an agent's things are named under a plugin or server, and written in any style.
    same = names.loosely if not row.long else str.casefold
    words = {same(each) for each in (name, name.removesuffix(".exe"), *re.split(r"[\s,;]+", name))}
    if row is not families.MCP_SERVER and re.search("[/:]|__", name) and not row.long:
        # With its server or plugin named, it is not the tool or skill of that name in another.
        present = [each for each in present if not re.search("[/:]|__", each)]
    found = [
        (other, _MUCH_LIKE) for other in dict.fromkeys(present) if other != name and same(other) in words
    ]
    if row is families.TOOL:
        tools = snapshot.members(families.MCP_TOOL) if not re.search("/|__", name) else ()
        found += [(other, _MUCH_LIKE) for other in tools if same(other) in words]
    if row is families.SKILL:
        found += [
            (other, f"whose folder is {name}")
            for other, each in snapshot.members(row).items()
            if other != name and each.read(SkillDetails).location.split("/")[-2:-1] == [name]
        ]
    if row is families.MCP_SERVER:
        found += [
            (other, f"which runs {name}")
            for other in snapshot.members(row)
            if name in _launched(other, snapshot)
        ]
    return found


def _launched(server: str, snapshot: Snapshot) -> list[object]:
    by_file = snapshot.value(families.MCP_CONFIG + server)
    entries = by_file.values() if isinstance(by_file, dict) else ()
    return [
        each.get(key)
        for each in entries
        if isinstance(each, dict)
        for key in ("package", "image", "module", "program", "host")
    ]
