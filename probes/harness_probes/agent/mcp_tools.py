"""The tools that the agent has through MCP servers."""

from __future__ import annotations

from harness_probes import families
from harness_probes.agent.tools import MCP_PARTS, tool_findings
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings


def probe(host: Host) -> Findings:
    return tool_findings(
        host,
        "mcpTools",
        families.MCP_TOOL,
        MCP_PARTS,
        display=families.MCP_DISPLAY,
        settings=families.MCP_SETTINGS,
    )
