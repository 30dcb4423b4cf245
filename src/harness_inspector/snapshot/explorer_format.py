"""What reading and writing agent-harness-explorer's snapshots have in common."""

from __future__ import annotations

import hashlib
import json
from typing import Any

NAME = "agent-harness-explorer"
SCHEMA_VERSION = "1.0"

PYTHON_PROBE, RUNTIME_PROBE, AGENT_PROBE = (
    "python-runtime-packages",
    "runtime-environment",
    "tool-mcp-visibility",
)
RUNTIME_IDS = (
    "runtime.os",
    "runtime.filesystem:temp-dir",
    "runtime.filesystem:write",
    "runtime.subprocess:exec",
    "runtime.network:https",
)
AGENT_FAMILIES = ("tool:", "skill:", "mcp.server:", "mcp.tool:")
NO_OBSERVATIONS = "tool.visibility"


def fingerprint(data: dict[str, Any]) -> str:
    payload = {key: data.get(key) for key in ("schemaVersion", "probeSuiteVersion")}
    for key, fields in (("pythonLibraries", "id name version status"), ("capabilities", "id status value")):
        entries = sorted(data.get(key) or (), key=lambda entry: str(entry.get("id", "")))
        payload[key] = [{field: entry.get(field) for field in fields.split()} for entry in entries]
    text = json.dumps(payload, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
