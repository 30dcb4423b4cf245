"""What reading and writing agent-harness-explorer's snapshots have in common."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from harness_probes import families

NAME = "agent-harness-explorer"
SCHEMA_VERSION = "1.0"

PYTHON_PROBE, RUNTIME_PROBE, AGENT_PROBE = (
    "python-runtime-packages",
    "runtime-environment",
    "tool-mcp-visibility",
)
RUNTIME_IDS = (
    families.OS,
    families.TEMP_FOLDER,
    families.WRITE,
    families.SUBPROCESS,
    families.HTTPS,
)
AGENT_FAMILIES = (families.TOOL, families.SKILL, families.MCP_SERVER, families.MCP_TOOL)
NO_OBSERVATIONS = "tool.visibility"


def fingerprint(data: dict[str, Any]) -> str:
    payload = {key: data.get(key) for key in ("schemaVersion", "probeSuiteVersion")}
    for key, fields in (("pythonLibraries", "id name version status"), ("capabilities", "id status value")):
        entries = sorted(data.get(key) or (), key=lambda entry: str(entry.get("id", "")))
        payload[key] = [{field: entry.get(field) for field in fields.split()} for entry in entries]
    text = json.dumps(payload, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
