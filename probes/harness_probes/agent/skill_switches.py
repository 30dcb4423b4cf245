"""The settings with which a harness switches off a skill that is on disk."""

from __future__ import annotations

from contextlib import suppress

from harness_probes.agent.mcp_servers import Unreadable, parse
from harness_probes.agent.places import locate
from harness_probes.hosts.passive import Host, once_per_host

_SETTINGS = ("~/.gemini/settings.json", ".gemini/settings.json", "~/.codex/config.toml", ".codex/config.toml")
# A skill in one of these folders is not that harness's to switch off.
_OF_OTHERS = ("/.claude/", "/.cursor/", "/.github/", "/.copilot/")


def is_switched_off(host: Host, name: str, file: str) -> bool:
    """Gemini CLI lists such skills by name, and Codex by the path of their file or folder."""
    return not any(each in file for each in _OF_OTHERS) and bool(
        _switched_off(host) & {name, file, file.rpartition("/")[0]}
    )


@once_per_host
def _switched_off(host: Host) -> set[str]:
    found: set[str] = set()
    for location in locate(host, _SETTINGS):
        # The probe for MCP servers reads the same files, and reports one that is damaged.
        with suppress(OSError, Unreadable, AttributeError, TypeError, KeyError):
            data = host.read(location.path) or b""
            skills = parse(location.written, data)[0].get("skills", {}) if b"skills" in data else {}
            found.update(skills.get("disabled", ()))
            for entry in (each for each in skills.get("config", ()) if each.get("enabled") is False):
                found.add(entry.get("name") or entry["path"].replace("~", host.home or "~", 1).rstrip("/"))
    return found
