"""The answer to one need, and the wording that all answers share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Literal, NamedTuple

from harness_inspector.snapshot.memo import once_per_snapshot
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.details import Details
from harness_probes.families import Family
from harness_probes.model import Finding
from harness_probes.names import in_a_tool_name
from harness_probes.system.details import ProgramDetails

Status = Literal["pass", "fail", "unverified", "skip"]

_MOST_SUGGESTIONS = 50
_LONGEST_SUGGESTED = 200
_ALIKE = 0.75
_UNDER_ITS_SERVER = ("{}-{}", "{}_{}", "{}__{}", "{}.{}", "{}:{}", "mcp_{}_{}")


class Verdict(NamedTuple):
    status: Status
    found: str
    hint: str = ""
    is_absent: bool = False
    is_routine: bool = False  # met by the project itself or by the standard library
    has_alternative: bool = False  # the hint names something installed that would do

    def or_else(self, alternative: str) -> Verdict:
        return self._replace(hint=alternative, has_alternative=True) if alternative else self


def judged(holds: bool, found: str, hint: str = "") -> Verdict:
    return Verdict("pass", found) if holds else Verdict("fail", found, hint)


def unknown(finding: Finding) -> Verdict:
    return Verdict("unverified", finding.status, finding.reason or "")


def answered(answer: Finding) -> Verdict:
    """From an answer that says whether a rule holds, and what was found."""
    return (
        judged(answer.value, answer.read(Details).cause or "")
        if answer.status == "observed"
        else unknown(answer)
    )


def worst(statuses: Iterable[Status]) -> Status:
    seen = set(statuses)
    return "fail" if "fail" in seen else "unverified" if "unverified" in seen else "pass"


def absent(snapshot: Snapshot, row: Family, name: str) -> Verdict:
    places = [f"{path} ({version})" for path, version in snapshot.copies(row, name)]
    if not places:
        return Verdict("fail", snapshot.absence, suggestion(snapshot, name, row), is_absent=True)
    if row is families.PYTHON_PACKAGE and snapshot.value(families.PYTHON_STARTS) is False:
        return Verdict("fail", "no working Python", is_absent=True)
    hint = f"It is in {', '.join(places):.300}, but not in the main one."
    if row is families.PYTHON_PACKAGE:
        hint += " Install it there, or pick another Python with --python."
    return Verdict("fail", "absent", hint, is_absent=True)


def unusable(found: str, fault: str) -> Verdict:
    return Verdict("fail", f"{found}, unusable", fault)


def usable(verdict: Verdict, snapshot: Snapshot, id: str) -> Verdict:
    """The verdict on requiring something, once it is known whether the target's user can use it."""
    fault = snapshot.fault(id)
    if fault and verdict.status in ("pass", "unverified"):
        return unusable(verdict.found, fault)
    if fault and verdict.status == "fail":
        return verdict._replace(hint=f"{fault} {verdict.hint}".strip())
    return verdict


def presence(snapshot: Snapshot, row: Family, name: str) -> Verdict:
    if row is families.TOOL and row + name not in snapshot.by_id and (found := mcp_tools(name, snapshot)):
        paths = [each.id.partition(":")[2] for each in found]
        verdicts = [
            usable(
                Verdict("pass", f"present as {each}"),
                snapshot,
                families.MCP_SERVER + server_and_tool(each)[0],
            )
            for each in paths
        ]
        return next((each for each in verdicts if each.status == "pass"), verdicts[0])
    if row + name not in snapshot.by_id and (whole := _in_a_plugin(snapshot, row).get(name)):
        verdict = presence(snapshot, row, whole)
        return verdict._replace(found=f"{verdict.found} as {whole}")
    finding = snapshot.lookup(row + name)
    if finding is None:
        return absent(snapshot, row, name)
    if finding.status != "observed":
        return unknown(finding)
    problem = snapshot.by_id.get(row.fault + name) if row.fault else None
    if problem and problem.status != "observed":
        return unknown(problem)
    if finding.read(ProgramDetails).offPath:
        hint = (
            "A bare root does not say what is on PATH. Give the image."
            if snapshot.value(families.VARIABLES) is None
            else "The image's command takes that folder off PATH, as a login shell does."
        )
        return usable(Verdict("unverified", f"in {finding.read(Details).folder}", hint), snapshot, finding.id)
    return usable(Verdict("pass", "present"), snapshot, finding.id)


@once_per_snapshot
def _in_a_plugin(snapshot: Snapshot, row: Family) -> dict[str, str]:
    """`documents:pdf` by `pdf`."""
    names = snapshot.members(row) if row in (families.SKILL, families.MCP_SERVER) else ()
    return {name.rpartition(":")[2]: name for name in names}


def mcp_tools(name: str, snapshot: Snapshot) -> list[Finding]:
    """The MCP tools that a name stands for: `write`, `files/write`, `mcp__files__write` or `mcp__files`."""
    server, tool = server_and_tool(name)
    found = [*_by_server_and_tool(snapshot).get((in_a_tool_name(server), tool), ())]
    # Most harnesses list them among the other tools, each with its server's name in front.
    for each in [server] if server and tool else snapshot.members(families.MCP_SERVER) if tool else ():
        ids = (families.TOOL + style.format(each, tool) for style in _UNDER_ITS_SERVER)
        found += [snapshot.by_id[id] for id in ids if id in snapshot.by_id]
    return found


@once_per_snapshot
def _by_server_and_tool(snapshot: Snapshot) -> dict[tuple[str, str], list[Finding]]:
    index: dict[tuple[str, str], list[Finding]] = {}
    for path, finding in snapshot.members(families.MCP_TOOL).items():
        server, _, tool = path.rpartition("/")
        server = in_a_tool_name(server)
        for key in {(server, tool), (server, ""), ("", tool), ("", "")}:
            index.setdefault(key, []).append(finding)
    return index


def server_and_tool(name: str) -> tuple[str, str]:
    """Either is empty if the name leaves it open."""
    if name.startswith("mcp__"):
        return name.removeprefix("mcp__").partition("__")[::2]
    return name.rpartition("/")[::2]


@once_per_snapshot
def suggestion(snapshot: Snapshot, name: str, row: Family | None = None) -> str:
    """A like name in the family, or else a like id. Each reads them all, so only the first few names get one."""
    if next(_suggestions_made(snapshot)) >= _MOST_SUGGESTIONS:
        return ""
    return near_miss(name, snapshot.members(row) if row else snapshot.by_id)


@once_per_snapshot
def _suggestions_made(snapshot: Snapshot) -> Iterator[int]:
    return count()


def near_miss(name: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_lower_case = {each.lower(): each for each in names if len(each) <= _LONGEST_SUGGESTED}
    # difflib is slow to rule out a name that has too few of the characters.
    wanted, without = name.lower(), dict.fromkeys(map(ord, name.lower()))
    possible = [
        each
        for each in by_lower_case
        if 2 * (len(each) - len(each.translate(without))) >= _ALIKE * (len(each) + len(wanted))
    ]
    close = get_close_matches(wanted, possible, n=1, cutoff=_ALIKE)
    return f"Did you mean {by_lower_case[close[0]]}?" if close else ""
