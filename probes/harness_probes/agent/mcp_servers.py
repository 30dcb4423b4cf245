"""MCP servers that are configured on disk or reported by the agent. None is started or contacted."""

from __future__ import annotations

import sys
from typing import Any

from harness_probes import families
from harness_probes.agent import reported
from harness_probes.agent.places import Location, locate, project_folders, project_place
from harness_probes.host import Host
from harness_probes.model import Findings, Gap, observed
from harness_probes.redact import scrub

_CLAUDE_DESKTOP = "Claude/claude_desktop_config.json"
# Each file, and the key that holds its servers.
_FILES = {
    "~/.copilot/mcp-config.json": "mcpServers",
    ".mcp.json": "mcpServers",
    ".github/mcp.json": "mcpServers",
    ".vscode/mcp.json": "servers",
    "~/.config/Code/User/mcp.json": "servers",
    "~/Library/Application Support/Code/User/mcp.json": "servers",
    "~/AppData/Roaming/Code/User/mcp.json": "servers",
    "~/.claude.json": "mcpServers",
    "/etc/claude-code/managed-mcp.json": "mcpServers",
    f"~/Library/Application Support/{_CLAUDE_DESKTOP}": "mcpServers",
    f"~/AppData/Roaming/{_CLAUDE_DESKTOP}": "mcpServers",
    f"~/.config/{_CLAUDE_DESKTOP}": "mcpServers",
    "/etc/gemini-cli/settings.json": "mcpServers",
    **{f"{start}.codex/config.toml": "mcp_servers" for start in ("~/", "")},
    **{f"{start}.gemini/settings.json": "mcpServers" for start in ("~/", "")},
    **{f"{start}.cursor/mcp.json": "mcpServers" for start in ("~/", "")},
    **{f"{start}opencode.json{c}": "mcp" for start in ("~/.config/opencode/", "") for c in ("", "c")},
}
_MAY_BE_A_BARE_MAP = (".mcp.json", ".github/mcp.json")


class _Unreadable(Exception):
    """Why a file could not be understood. It never quotes the file."""


def probe(host: Host) -> Findings:
    locations = list(locate(host, list(_FILES)))
    configs: dict[str, dict[str, Any]] = {}
    places: dict[str, set[str]] = {}
    lenient: set[str] = set()
    unread, seen = set(), set()
    for location in locations:
        try:
            data = host.read(location.path)
            if data is None or host.realpath(location.path) in seen:
                continue
            seen.add(host.realpath(location.path))
            servers, needs_leniency = _servers(host, location, data)
        except (OSError, _Unreadable) as error:
            unread.add(location.place)
            if location.written == "~/.claude.json":
                unread.update(each.place for each in locations)
            yield host.unreadable(error) if isinstance(error, OSError) else Gap(f"{location.path} {error}")
            continue
        lenient.update([location.written] if needs_leniency else ())
        for name, place, fields in servers:
            configs.setdefault(name, {})[location.written] = fields
            places.setdefault(name, set()).add(place)

    told = reported.items(host, "mcpServers")
    for name in {*configs, *told}:
        on_disk = sorted(places.get(name, ()))
        yield observed(
            families.MCP_SERVER + name,
            True,
            "measured" if on_disk else "agent-reported",
            seenIn=on_disk + [reported.AGENT] * (name in told),
            state="connected, says the agent" if name in told else "configured, not seen connected",
            rejectedByStrictClients=sorted(lenient.intersection(configs.get(name, ()))),
        )
        if on_disk:
            yield observed(families.MCP_CONFIG + name, configs[name], seenIn=on_disk)
    yield from reported.conclude(host, "mcpServers", sorted({each.place for each in locations} - unread))


def _servers(
    host: Host, location: Location, data: bytes
) -> tuple[list[tuple[str, str, dict[str, Any]]], bool]:
    from harness_probes.agent.mcp_config import allowed_fields

    config, needs_leniency = _parse(location.written, data)
    key = _FILES[location.written]
    try:
        if key not in config and location.written in _MAY_BE_A_BARE_MAP:
            entries = config.get("servers") or {
                name: each for name, each in config.items() if isinstance(each, dict)
            }
        else:
            entries = config.get(key) or {}
        maps = [(location.place, entries)]
        for folder in project_folders(host) if location.written == "~/.claude.json" else ():
            maps.append(
                (project_place(host, folder), config.get("projects", {}).get(folder, {}).get(key) or {})
            )
        url_means = "sse" if "gemini" in location.written else "http"
        servers = [
            (scrub(name), place, allowed_fields(each, url_means))
            for place, found in maps
            for name, each in found.items()
        ]
    except (AttributeError, TypeError):
        raise _Unreadable(
            f'does not hold a map of servers under "{key}". Fix it and capture again.'
        ) from None
    return servers, needs_leniency


def _parse(written: str, data: bytes) -> tuple[Any, bool]:
    from harness_probes.agent.mcp_config import parse_jsonc

    try:
        if not written.endswith(".toml"):
            return parse_jsonc(data)
        if sys.version_info < (3, 11):
            raise _Unreadable("is TOML, which Python reads from 3.11 on. Capture with a later Python.")
        import tomllib

        return tomllib.loads(data.decode("utf-8-sig")), False
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if hasattr(error, "lineno") else ""
        raise _Unreadable(f"does not parse{where}. Fix it and capture again.") from None
