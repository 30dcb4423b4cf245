"""The rules by which a harness allows or denies a skill or an MCP server's tools."""

from __future__ import annotations

import re
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, Iterator, NamedTuple

from harness_probes.agent.mcp_files import CLAUDE_SETTINGS, COPILOT_SETTINGS, GEMINI_SETTINGS, OPENCODE_FILES
from harness_probes.agent.settings_files import MALFORMED, settings_in
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.names import in_a_tool_name
from harness_probes.redact import scrub

CLAUDE, OPENCODE, COPILOT, GEMINI = "claude", "opencode", "copilot", "gemini"
_EFFECTS = ("allow", "ask", "deny")
_SWITCHES = ("true", "false")
# The servers themselves are recorded apart, and the rest may hold secrets.
_NOT_ENTERED = ("mcpServers", "mcp", "env", "environment", "headers", "provider", "hooks")
_FILES = {
    CLAUDE: CLAUDE_SETTINGS,
    OPENCODE: OPENCODE_FILES,
    COPILOT: COPILOT_SETTINGS,
    GEMINI: GEMINI_SETTINGS,
}
_SKILL = "skill"
_PATTERN = r"(?:[\w?.: -]*\*){0,4}[\w?.: -]*"
_ANY_TOOL = "\0"  # only a wildcard matches it


class Rule(NamedTuple):
    effect: str
    tool: str  # a pattern
    skill: str = "*"  # a pattern, if the tool is the one that loads skills


def about_server(host: Host, harness: str, server: str) -> list[Rule]:
    """The last one that matches a tool decides."""
    start = f"{in_a_tool_name(server)}_" if harness == OPENCODE else f"mcp__{in_a_tool_name(server)}__"
    rules = _rules(host, harness)
    return [
        each for each in rules if each.tool.startswith(start) or fnmatchcase(start + _ANY_TOOL, each.tool)
    ]


def other_settings_about(host: Host, harness: str, server: str) -> list[str]:
    """Any that names the server or its tools, or is a switch for MCP. Its meaning need not be known to compare it."""
    names = re.compile(rf"(?i)(?:mcp_+)?{re.escape(server)}(?:$|[_*:/])")
    return sorted(
        f"{'.'.join(keys)}: {value}"
        for keys, value in _plain_settings(host, harness)
        if any(map(names.match, (*keys[1:], value))) or (value in _SWITCHES and "mcp" in keys[-1].lower())
    )


@once_per_host
def _plain_settings(host: Host, harness: str) -> set[tuple[tuple[str, ...], str]]:
    """The keys that lead to each switch, effect, or word in a list. No other value is taken."""
    found = set()
    pending: list[tuple[tuple[str, ...], Any]] = [
        ((), each) for each in settings_in(host, _FILES.get(harness, ()))
    ]
    for keys, value in pending:  # it grows as maps are entered
        if isinstance(value, dict):
            pending += [
                ((*keys, key), each)
                for key, each in value.items()
                if key not in _NOT_ENTERED and _is_plain(key)
            ]
        elif isinstance(value, list) and keys:
            found |= {(keys, each) for each in value if isinstance(each, str) and _is_plain(each)}
        elif keys and (isinstance(value, bool) or value in _EFFECTS):
            found.add((keys, str(value).lower()))
    return found


def _is_left_off_an_allowlist(host: Host, server: str) -> bool:
    """A list that also allows by command or by address may let it through."""
    for settings in settings_in(host, CLAUDE_SETTINGS):
        with suppress(*MALFORMED):
            if server not in [each["serverName"] for each in settings["allowedMcpServers"]]:
                return True
    return False


def denies_server(host: Host, harness: str, server: str) -> bool:
    if harness == CLAUDE and _is_left_off_an_allowlist(host, server):
        return True
    is_denied = False
    for rule in about_server(host, harness, server):
        covers_all = rule.tool.endswith("*") and len(rule.tool.replace("mcp__", "", 1).rstrip("*_")) <= len(
            server
        )
        is_denied = rule.effect == "deny" and (is_denied or covers_all)
    return is_denied


def denies_skill(host: Host, harness: str, *names: str) -> bool:
    effects = [
        each.effect
        for each in _rules(host, harness)
        if fnmatchcase(_SKILL, each.tool) and any(fnmatchcase(name, each.skill) for name in names)
    ]
    return effects[-1:] == ["deny"]


@once_per_host
def _rules(host: Host, harness: str) -> list[Rule]:
    if harness not in _READERS:
        return []
    found = []
    for settings in settings_in(host, _FILES[harness]):
        with suppress(*MALFORMED):
            for rule in _READERS[harness](settings):
                if rule.effect in _EFFECTS and all(map(_is_plain, rule[1:])):
                    found.append(rule)
    # In Claude's own lists, a denial wins wherever it stands.
    return sorted(found, key=lambda each: _EFFECTS.index(each.effect)) if harness == CLAUDE else found


def _is_plain(pattern: str) -> bool:
    return len(pattern) <= 200 and bool(re.fullmatch(_PATTERN, pattern)) and scrub(pattern) == pattern


def _of_claude(settings: Any) -> Iterator[Rule]:
    for effect in _EFFECTS:
        for text in settings.get("permissions", {}).get(effect, ()):
            if skill := re.fullmatch(r"Skill(?:\((.+?)(?:[ :]\*)?\))?", text):
                yield Rule(effect, _SKILL, skill[1] or "*")
            elif text.startswith("mcp__"):
                yield Rule(effect, text if text.count("__") > 1 or text.endswith("*") else f"{text}__*")
    for each in settings.get("deniedMcpServers", ()):
        yield Rule("deny", f"mcp__{in_a_tool_name(each.get('serverName', ''))}__*")


def _of_opencode(settings: Any) -> Iterator[Rule]:
    """Version 1 has `tools` and `permission`, and version 2 has `permissions`."""
    for tool, is_on in settings.get("tools", {}).items():
        yield Rule("allow" if is_on else "deny", tool)
    permission = settings.get("permission", {})
    for tool, effect in permission.items() if isinstance(permission, dict) else [("*", permission)]:
        by_subject = effect if isinstance(effect, dict) else {"*": effect}
        yield from (Rule(each, tool, subject) for subject, each in by_subject.items())
    for each in settings.get("permissions", ()):
        yield Rule(each["effect"], each["action"], each["resource"])
    # What is off for all may be on for one agent.
    for agent in {**settings.get("agent", {}), **settings.get("agents", {})}.values():
        yield from (
            each for each in _of_opencode({**agent, "agent": {}, "agents": {}}) if each.effect != "deny"
        )


def _of_copilot(settings: Any) -> Iterator[Rule]:
    for name in (*settings.get("disabledSkills", ()), *settings.get("disabled_skills", ())):
        yield Rule("deny", _SKILL, name)
    for name in (*settings.get("disabledMcpServers", ()), *settings.get("disabled_mcp_servers", ())):
        yield Rule("deny", f"mcp__{in_a_tool_name(name)}__*")


_READERS = {CLAUDE: _of_claude, OPENCODE: _of_opencode, COPILOT: _of_copilot}
