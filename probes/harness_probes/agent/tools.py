"""The agent's tools."""

from __future__ import annotations

from harness_probes.agent import reported
from harness_probes.host import Host
from harness_probes.model import Findings, not_visible, observed, unverified


def probe(host: Host) -> Findings:
    return tool_findings(host, "tools", "tool", "tool")


def tool_findings(host: Host, kind: str, family: str, parts_family: str) -> Findings:
    seen_in = [reported.AGENT]
    for name, fields in reported.items(host, kind).items():
        notes = {key: fields.get(key) for key in ("title", "annotations", "outputSchema")}
        by_name_alone = "schema" not in fields and "description" not in fields
        yield observed(
            f"{family}:{name}", True, "agent-reported", seenIn=seen_in, nameOnly=by_name_alone, **notes
        )
        for part in ("schema", "description"):
            id = f"{parts_family}.{part}:{name}"
            if part not in fields:
                yield not_visible(
                    id, f"The agent gave no {part}. Add it to the list given to --tools.", "agent-reported"
                )
            elif part in fields.get("conflicts", ()):
                reason = (
                    f"Two tools of this name were reported, each with its own {part}. Give one of each name."
                )
                yield unverified(id, reason, "agent-reported")
            else:
                yield observed(id, fields[part], "agent-reported", seenIn=seen_in)
    yield from reported.conclude(host, kind, [])
