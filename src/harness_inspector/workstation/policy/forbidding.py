"""The verdict on forbidding something. It passes only if the thing is in no place that was to be searched."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness_inspector.catalog import libraries
from harness_inspector.requirements import python
from harness_inspector.requirements.verdict import Verdict, mcp_tools, server_and_tool, unknown
from harness_inspector.snapshot.memo import once_per_snapshot
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families, names
from harness_probes.agent.details import ServerDetails, SkillDetails
from harness_probes.agent.mcp_config import LAUNCH_KEYS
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
            return Verdict("fail", in_words(copy))
    for copy, answer in answers:
        if answer is None:
            reason = copy.finding.reason if copy.finding else None
            return Verdict(
                "unverified", in_words(copy), reason or "Its version cannot be compared with the range."
            )
    verdict = absence(row, name, snapshot)
    return (
        Verdict("pass", ", ".join(map(in_words, copies))) if copies and verdict.status == "pass" else verdict
    )


def absence(row: Family, name: str, snapshot: Snapshot) -> Verdict:
    """The verdict on a name that was not found."""
    gap = _gap(row, name, snapshot) or snapshot.blind_spots(row).get(name)
    return unknown(gap) if gap else Verdict("pass", f"absent{_scope(row, snapshot)}")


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
    copies += [Copy("", path) for path in _places(row, name, snapshot)]
    listed = {copy.version for copy in copies}
    for finding in findings:
        details = finding.read(ProgramDetails)
        place = (details.folder or "") if details.offPath else ""
        copies += [Copy(each, place, finding) for each in finding.versions if each not in listed]
    return copies


def _places(row: Family, name: str, snapshot: Snapshot) -> list[str]:
    paths = snapshot.value(families.ON_DISK[row] + name) if row in families.ON_DISK else None
    return [*map(str, paths)] if isinstance(paths, (dict, list)) else []


def _is_decided_on_disk(row: Family, snapshot: Snapshot) -> bool:
    """Whether all that the usual probe lacks is the agent's own list, and the whole target was searched."""
    return (
        row in families.ON_DISK
        and snapshot.target.get("kind") in _WHOLE_TARGETS
        and bool(snapshot.covers(families.ON_DISK[row]))
        and {each.outcome for each in snapshot.covers(row)} == {"not-visible"}
    )


@once_per_snapshot
def _with_architecture(snapshot: Snapshot) -> dict[str, list[Finding]]:
    found: dict[str, list[Finding]] = {}
    for name, finding in snapshot.members(families.SYSTEM_PACKAGE).items():
        if ":" in name:
            found.setdefault(name.partition(":")[0], []).append(finding)
    return found


def _of_other_architectures(name: str, snapshot: Snapshot) -> list[Finding]:
    """`libx` means `libx:i386` too, and `libx:amd64` is the native `libx`."""
    row, (bare, _, architecture) = families.SYSTEM_PACKAGE, name.partition(":")
    if architecture:
        is_native = snapshot.read(row + bare, SystemPackageDetails).architecture == architecture
        return [snapshot.by_id[row + bare]] if is_native else []
    return _with_architecture(snapshot).get(name, [])


def _gap(row: Family, name: str, snapshot: Snapshot) -> Finding | None:
    if _is_decided_on_disk(row, snapshot):
        return snapshot.gap(families.ON_DISK[row])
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
    known = {names.in_a_tool_name(path.rpartition("/")[0]) for path in listed}
    asked = _words(server_and_tool(name)[0])
    for server, finding in snapshot.members(families.MCP_SERVER).items():
        if (
            names.in_a_tool_name(server) not in known
            and _words(server).endswith(asked)
            and not snapshot.fault(finding.id)
        ):
            advice = 'Give them to --tools, under the key "mcpTools".'
            return unverified(families.MCP_TOOL, f"The tools of the server {server} are not known. {advice}")
    return None


def _scope(row: Family, snapshot: Snapshot) -> str:
    if snapshot.is_package_list:
        return " from the list"
    if _is_decided_on_disk(row, snapshot):
        return " from the files on disk; the agent was not asked"
    if row.listed_in:
        noun, is_whole = row.listed_in.noun, snapshot.gap(row.listed_in) is None
        return f" from every {noun}" if is_whole else f" from the main {noun}, the only one read"
    if row is families.PROGRAM:
        is_bare = snapshot.target.get("kind") == "root" and snapshot.value(families.VARIABLES) is None
        if is_bare:
            return " from every bin folder" if snapshot.probe_version(row) > 1 else " from the usual PATH"
        return " from PATH"
    return ""


def in_words(copy: Copy) -> str:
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
    same = _likeness(row)
    words = dict.fromkeys(map(same, (name, name.removesuffix(".exe"), *re.split(r"[\s,;]+", name))))
    alike = [other for word in words for other in _by_likeness(snapshot, row).get(word, ()) if other != name]
    if row is not families.MCP_SERVER and re.search("[/:]|__", name) and not row.long:
        # With its server or plugin named, it is not the tool or skill of that name in another.
        alike = [each for each in alike if not re.search("[/:]|__", each)]
    if row is families.TOOL and not re.search("/|__", name):
        alike += [
            other for word in words for other in _by_likeness(snapshot, families.MCP_TOOL).get(word, ())
        ]
    if row is families.TOOL:
        alike += _under_a_like_server(name, snapshot)
    return [(other, _MUCH_LIKE) for other in alike] + _by_alias(snapshot, row).get(name, [])


def _words(name: str) -> str:
    """`_my_files` for `My.Files`."""
    return "".join(f"_{word}" for word in re.findall(r"[^\W_]+", name.casefold()))


def _under_a_like_server(name: str, snapshot: Snapshot) -> Iterator[str]:
    """Each harness has its own way to join a server, its plugin and its tool into one name."""
    server, tool = map(_words, server_and_tool(name))
    for other, its_server, its_tool in _tools_in_words(snapshot) if server or "/" not in name else ():
        if its_server:
            is_alike = its_server.endswith(server) and tool in ("", its_tool)
        elif "_mcp_" in its_tool or ("_" in name and other.endswith(f"-{name}")):
            is_alike = its_tool.endswith(server + tool) if tool else f"{server}_" in its_tool
        else:
            is_alike = bool(server) and (
                its_tool == server + tool if tool else its_tool.startswith(f"{server}_")
            )
        if is_alike and server + tool:
            yield other


@once_per_snapshot
def _tools_in_words(snapshot: Snapshot) -> list[tuple[str, str, str]]:
    tools = [*snapshot.members(families.TOOL), *snapshot.members(families.MCP_TOOL)]
    return [
        (each, _words(server), _words(tool)) for each in tools for server, tool in [server_and_tool(each)]
    ]


def present(snapshot: Snapshot, row: Family) -> list[str]:
    """The names of a family, over every place that was searched."""
    places = snapshot.members(row.listed_in or "").values()
    listed = (name for place in places if isinstance(place.value, dict) for name in place.value)
    on_disk = snapshot.members(families.ON_DISK[row]) if row in families.ON_DISK else {}
    return list(dict.fromkeys([*snapshot.members(row), *listed, *on_disk]))


def _likeness(row: Family) -> Callable[[str], str]:
    """Only an agent's things are named under a plugin or server, and written in any style."""
    if row is families.CONDA_PACKAGE:
        return normalise
    return str.casefold if row.long else names.loosely


@once_per_snapshot
def _by_likeness(snapshot: Snapshot, row: Family) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for name in present(snapshot, row):
        index.setdefault(_likeness(row)(name), []).append(name)
    return index


@once_per_snapshot
def _by_alias(snapshot: Snapshot, row: Family) -> dict[str, list[tuple[str, str]]]:
    index: dict[str, list[tuple[str, str]]] = {}
    for alias, name, relation in aliases(snapshot, row):
        if alias != name:
            index.setdefault(alias, []).append((name, relation))
    return index


def aliases(snapshot: Snapshot, row: Family) -> Iterator[tuple[str, str, str]]:
    """What else people call a skill or server, its real name, and how the two are related."""
    for name in present(snapshot, row) if row in families.ON_DISK else ():
        if row is families.MCP_SERVER:
            for each in _launched(name, snapshot):
                yield from ((alias, name, f"which runs {each}") for alias in {each, names.gist(each)})
            yield names.gist(name), name, _MUCH_LIKE
            if connector := re.fullmatch(r"claude[._]ai[ _](.+)", name):
                yield from ((each, name, _MUCH_LIKE) for each in {connector[1], connector[1].casefold()})
            continue
        details = snapshot.read(row + name, SkillDetails)
        usual = details.location.rpartition("/")[0]
        for path in filter(None, (usual, *details.otherFolders, *_places(row, name, snapshot))):
            folder = path.rpartition("/")[2]
            yield folder, name, f"whose folder is {folder}"


def _launched(server: str, snapshot: Snapshot) -> list[str]:
    by_file = snapshot.value(families.MCP_CONFIG + server)
    entries = by_file.values() if isinstance(by_file, dict) else ()
    found = [each.get(key) for each in entries if isinstance(each, dict) for key in LAUNCH_KEYS]
    found += snapshot.read(families.MCP_PLACES + server, ServerDetails).runs
    return [each for each in found if isinstance(each, str)]
