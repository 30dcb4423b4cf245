"""The settings with which a harness switches off a skill that is on disk."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any, Iterator, Sequence

from harness_probes.agent.mcp_files import CLAUDE_SETTINGS
from harness_probes.agent.mcp_servers import Unreadable, parse
from harness_probes.agent.places import locate
from harness_probes.hosts.passive import Host, once_per_host

_SETTINGS = ("~/.gemini/settings.json", ".gemini/settings.json", "~/.codex/config.toml", ".codex/config.toml")
# A skill in one of these folders is not that harness's to switch off.
_OF_OTHERS = ("/.claude/", "/.cursor/", "/.github/", "/.copilot/")
_MALFORMED = (AttributeError, TypeError, KeyError)


def is_switched_off(host: Host, name: str, file: str) -> bool:
    """Gemini CLI lists such skills by name, and Codex by the path of their file or folder."""
    return not any(each in file for each in _OF_OTHERS) and bool(
        _switched_off(host) & {name, file, file.rpartition("/")[0]}
    )


def is_off_in_claude(host: Host, name: str, file: str) -> bool:
    own_folder = host.slashed(host.env.get("CLAUDE_CONFIG_DIR", ""))
    is_claudes = "/.claude/" in file or bool(own_folder and file.startswith(own_folder))
    return is_claudes and bool(_off_in_claude(host) & {name, file.split("/")[-2], "*"})


@once_per_host
def _switched_off(host: Host) -> set[str]:
    found: set[str] = set()
    for settings in _settings(host, _SETTINGS):
        with suppress(*_MALFORMED):
            skills = settings.get("skills", {})
            found.update(skills.get("disabled", ()))
            for entry in (each for each in skills.get("config", ()) if each.get("enabled") is False):
                found.add(entry.get("name") or entry["path"].replace("~", host.home or "~", 1).rstrip("/"))
    return found


@once_per_host
def _off_in_claude(host: Host) -> set[str]:
    overrides: dict[str, Any] = {}
    denied = set()
    for settings in _settings(host, CLAUDE_SETTINGS):
        with suppress(*_MALFORMED):
            overrides.update(settings.get("skillOverrides", {}).items())
            for rule in settings.get("permissions", {}).get("deny", ()):
                if skill := re.fullmatch(r"Skill(?:\((.+?)(?:[ :]\*)?\))?", rule):
                    denied.add(skill[1] or "*")
    return denied | {name for name, state in overrides.items() if state in ("off", "user-invocable-only")}


def _settings(host: Host, files: Sequence[str]) -> Iterator[Any]:
    """Those that say anything of skills, in the order given."""
    for location in sorted(locate(host, files), key=lambda each: files.index(each.written)):
        # The probe for MCP servers reads the same files, and reports one that is damaged.
        with suppress(OSError, Unreadable):
            data = host.read(location.path) or b""
            if b"skill" in data.lower():
                yield parse(location.written, data)[0]
