"""The settings with which a harness switches off a skill that is on disk."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from harness_probes.agent import permissions
from harness_probes.agent.mcp_files import CLAUDE_SETTINGS
from harness_probes.agent.settings_files import MALFORMED, settings_in
from harness_probes.hosts.passive import Host, once_per_host

_SETTINGS = ("~/.gemini/settings.json", ".gemini/settings.json", "~/.codex/config.toml", ".codex/config.toml")
# A skill in one of these folders is not that harness's to switch off.
_OF_OTHERS = ("/.claude/", "/.cursor/", "/.github/", "/.copilot/")
_FOLDERS_OF = {
    permissions.CLAUDE: (".claude/",),
    permissions.OPENCODE: ("opencode/", ".agents/"),
    permissions.COPILOT: (".copilot/", ".github/", ".agents/"),
}


def is_switched_off(host: Host, name: str, file: str) -> bool:
    """Gemini CLI lists such skills by name, and Codex by the path of their file or folder."""
    return not any(each in file for each in _OF_OTHERS) and bool(
        _switched_off(host) & {name, file, file.rpartition("/")[0]}
    )


def is_denied(host: Host, name: str, written: str) -> bool:
    """By the harness in whose folder it lies. `written` is its file, as that harness's documentation spells it."""
    names = name, written.split("/")[-2]
    if ".claude/" in written and _hidden_in_claude(host).intersection(names):
        return True
    owners = (harness for harness, folders in _FOLDERS_OF.items() if any(each in written for each in folders))
    return any(permissions.denies_skill(host, each, *names) for each in owners)


@once_per_host
def _switched_off(host: Host) -> set[str]:
    found: set[str] = set()
    for settings in settings_in(host, _SETTINGS):
        with suppress(*MALFORMED):
            skills = settings.get("skills", {})
            found.update(skills.get("disabled", ()))
            for entry in (each for each in skills.get("config", ()) if each.get("enabled") is False):
                found.add(entry.get("name") or entry["path"].replace("~", host.home or "~", 1).rstrip("/"))
    return found


@once_per_host
def _hidden_in_claude(host: Host) -> set[str]:
    overrides: dict[str, Any] = {}
    for settings in settings_in(host, CLAUDE_SETTINGS):
        with suppress(*MALFORMED):
            overrides.update(settings.get("skillOverrides", {}).items())
    return {name for name, state in overrides.items() if state in ("off", "user-invocable-only")}
