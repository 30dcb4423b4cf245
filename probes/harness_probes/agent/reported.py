"""What the agent said of itself. No process can see an agent's context, so this is the only way in."""

from __future__ import annotations

from typing import Any, Iterator, Mapping, Sequence

from harness_probes.details import Details
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import Finding, Gap, NotVisible, Searched, observed
from harness_probes.names import loosely

AGENT = "agent"


def items(host: Host, kind: str) -> Mapping[str, Any]:
    found: Mapping[str, Any] = host.request.agent_report.get(kind, {}).get("items", {})
    return found


def leaves_out(host: Host, kind: str, *names: str) -> bool:
    """Whether the agent gave its whole list, and none of these names is in it, in any style or plugin."""
    return _is_whole(host, kind) and _listed(host, kind).isdisjoint(map(loosely, names))


@once_per_host
def _listed(host: Host, kind: str) -> set[str]:
    return {*map(loosely, items(host, kind))}


def problem(
    id: str, on_disk: Sequence[str], fault: str, note: str, says_the_agent: bool, since: int | None = None
) -> Finding:
    details = Details(seenIn=[*on_disk, AGENT] if says_the_agent else on_disk, notes=[note], since=since)
    return observed(id, [fault], "agent-reported" if says_the_agent else "measured", details=details)


def _is_whole(host: Host, kind: str) -> bool:
    report = host.request.agent_report.get(kind, {})
    return bool(report.get("listed") and not report.get("paged"))


def conclude(host: Host, kind: str, searched: list[str]) -> Iterator[Gap | Searched]:
    """Ends a probe by saying where it looked, and whether the agent's list was a whole one."""
    report = host.request.agent_report.get(kind, {})
    whole = _is_whole(host, kind)
    yield Searched([*searched, AGENT] if whole else searched)
    if report.get("paged"):
        yield Gap(
            f'The list of {kind} comes with "{report["paged"]}", so it may be one page of several.'
            " Give all its pages as one list."
        )
    elif not whole:
        raise NotVisible(f'Only the agent knows its full list. Give it with --tools, under the key "{kind}".')
