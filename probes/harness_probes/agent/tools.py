"""The agent's tools."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple

from harness_probes import families
from harness_probes.agent import reported
from harness_probes.agent.details import ToolDetails
from harness_probes.details import Details
from harness_probes.hosts.passive import Host
from harness_probes.model import Finding, Findings, not_visible, observed, unverified


class Parts(NamedTuple):
    """The family of each part of a tool, under the key that the agent's report has for it."""

    schema: str
    description: str
    output: str
    annotations: str


TOOL_PARTS = Parts(
    families.TOOL_SCHEMA, families.TOOL_DESCRIPTION, families.TOOL_OUTPUT, families.TOOL_ANNOTATIONS
)
MCP_PARTS = Parts(
    families.MCP_SCHEMA, families.MCP_DESCRIPTION, families.MCP_OUTPUT, families.MCP_ANNOTATIONS
)


def probe(host: Host) -> Findings:
    return tool_findings(
        host,
        "tools",
        families.TOOL,
        TOOL_PARTS,
        display=families.TOOL_DISPLAY,
        settings=families.TOOL_SETTINGS,
    )


def tool_findings(host: Host, kind: str, family: str, parts: Parts, **optional_parts: str) -> Findings:
    for name, fields in reported.items(host, kind).items():
        details = ToolDetails(
            seenIn=[reported.AGENT],
            nameOnly=not any(part in fields for part in Parts._fields),
            title=fields.get("title"),
            withheld=fields.get("withheld"),
        )
        yield observed(family + name, True, "agent-reported", details=details)
        # A tool that comes with its input schema is given in full: what it leaves out, it does not have.
        in_full = "schema" in fields
        given = {"annotations": {}, **fields} if in_full else fields
        for part, prefix in parts._asdict().items():
            if part != "output" or part in given or not in_full:
                yield part_finding(prefix + name, part, given)
        for part, prefix in optional_parts.items():
            if part in fields:
                yield part_finding(prefix + name, part, fields)
    yield from reported.conclude(host, kind, [])


def part_finding(id: str, part: str, fields: Mapping[str, Any]) -> Finding:
    if part in fields.get("conflicts", ()):
        reason = f"Two of this name were reported, each with its own {part}. Give one of each name."
        return unverified(id, reason, "agent-reported")
    if part in fields:
        withheld = fields.get("withheldFrom", {}).get(part)
        details = Details(seenIn=[reported.AGENT], withheld=withheld, since=3 if part == "display" else None)
        return observed(id, fields[part], "agent-reported", details=details)
    # One remedy serves all that comes with a tool's definition, so reports can list them together.
    missing = "description" if part == "description" else "schema"
    return not_visible(
        id, f"The agent gave no {missing}. Add it to the list given to --tools.", "agent-reported"
    )
