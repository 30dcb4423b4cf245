"""What the agent said of itself. No process can see an agent's context, so this is the only way in."""

from __future__ import annotations

from typing import Any, Iterator, Mapping

from harness_probes.hosts.passive import Host
from harness_probes.model import Gap, NotVisible, Searched

AGENT = "agent"


def items(host: Host, kind: str) -> Mapping[str, Any]:
    found: Mapping[str, Any] = host.request.agent_report.get(kind, {}).get("items", {})
    return found


def conclude(host: Host, kind: str, searched: list[str]) -> Iterator[Gap | Searched]:
    """Ends a probe by saying where it looked, and whether the agent's list was a whole one."""
    report = host.request.agent_report.get(kind, {})
    whole = report.get("listed") and not report.get("paged")
    yield Searched([*searched, AGENT] if whole else searched)
    if report.get("paged"):
        yield Gap(
            f'The list of {kind} comes with "{report["paged"]}", so it may be one page of several.'
            " Give all its pages as one list."
        )
    elif not whole:
        raise NotVisible(f'Only the agent knows its full list. Give it with --tools, under the key "{kind}".')
