"""The settings that come with a tool or an MCP server, beside its name, description and schemas."""

from __future__ import annotations

import re
from typing import Any

from harness_inspector.capture.agent import allowlist
from harness_inspector.snapshot.values import canonical_json
from harness_probes.agent.mcp_config import address
from harness_probes.redact import REDACTED, hostname, scrub

_URLS = ("url", "serverUrl")
_DOMAINS = ("allowedDomains", "blockedDomains")
# Only these keep text or numbers. Any other key may hold a credential.
_KEPT = (
    "type requireApproval allowedTools allowedCallers toolConfiguration defaultConfig configs connectorId"
    " maxUses maxContentTokens maxCharacters maxNumResults searchContextSize filters citations environment"
    " displayWidthPx displayHeightPx displayWidth displayHeight displayNumber model quality size"
    " serverDescription _meta"
).split()


def recorded(settings: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """What may be kept, and the names of the rest. None stands for a setting that is there and is withheld."""
    kept: dict[str, Any] = {}
    for key, value in settings.items():
        if key in _URLS:
            kept |= address(value)
        elif isinstance(value, bool) or _may_keep(key, value):
            kept[_name(key)] = _in_order(value)
        else:
            kept[_name(key)] = None
    return dict(sorted(kept.items())), sorted(key for key in kept if kept[key] is None)


def _name(key: str) -> str:
    return key if allowlist.is_harmless({key: None}) else REDACTED


def _may_keep(key: str, value: Any) -> bool:
    if key == "type" and isinstance(value, str):
        # A hosted tool's version is a date at the end of its type.
        return allowlist.is_harmless(re.sub(r"_20\d{6}$", "", value))
    if key in _DOMAINS and isinstance(value, list):
        return all(isinstance(each, str) and hostname(each) == each == scrub(each) for each in value)
    return key in _KEPT and allowlist.is_harmless(value)


def _in_order(value: Any) -> Any:
    """The lists among these settings are all sets."""
    if isinstance(value, dict):
        return {key: _in_order(each) for key, each in value.items() if each is not None}
    return sorted(map(_in_order, value), key=canonical_json) if isinstance(value, list) else value
