"""MCP servers that are configured on disk or reported by the agent. None is started or contacted."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from typing import Any, Callable, Iterator, NamedTuple

from harness_probes import families
from harness_probes.agent import permissions, reported
from harness_probes.agent.details import ServerDetails
from harness_probes.agent.mcp_files import (
    CLAUDE_SETTINGS,
    CLAUDE_STATE,
    FILES,
    GEMINI_ENABLEMENT,
    MAY_BE_A_BARE_MAP,
    MORE_FILES,
    STRICT_NAMES,
)
from harness_probes.agent.places import Location, expand, locate, project_folders, project_place
from harness_probes.agent.settings_files import Unreadable, parse
from harness_probes.agent.tools import part_finding
from harness_probes.hosts.passive import Host
from harness_probes.model import Finding, Findings, Gap, observed, unverified
from harness_probes.redact import scrub

_NOT_LISTED = "It is configured, but the agent does not list it."
_SWITCHED_OFF = "Its configuration switches it off."
_NO_TARGET = "Its configuration has neither a command nor a URL."
_KEYS = {**FILES, **MORE_FILES}


class _Entry(NamedTuple):
    name: str
    location: Location
    fields: dict[str, Any]
    options: dict[str, Any]
    needs_leniency: bool
    has_usual_key: bool
    has_target: bool  # a command or a URL

    @property
    def harness(self) -> str:
        """It is empty for one whose permissions are not read."""
        file = self.location.written
        if file in (CLAUDE_STATE, ".mcp.json"):
            return permissions.CLAUDE
        others = (permissions.OPENCODE, permissions.COPILOT, permissions.GEMINI)
        return next((each for each in others if each in file.lower()), "")

    @property
    def refusal(self) -> str:
        """What Claude would refuse in its file."""
        if self.location.written.rpartition("/")[2] not in STRICT_NAMES:
            return ""
        if self.needs_leniency:
            return "a comment or a trailing comma"
        return "" if self.has_usual_key else "no key mcpServers"


def probe(host: Host) -> Findings:
    newer = [each for each in (*MORE_FILES, *CLAUDE_SETTINGS, GEMINI_ENABLEMENT) if each not in FILES]
    locations = [*locate(host, FILES), *locate(host, newer, since=2)]
    reader, unread = _Reader(host), set()
    for location in locations:
        for gap in reader.read(location):
            unread.add(location.place)
            if location.written == CLAUDE_STATE:
                unread.update(each.place for each in locations)
            yield gap

    by_name: dict[str, list[_Entry]] = {}
    for entry in reader.entries:
        if reader.is_switched_off(entry):
            entry.fields["disabled"] = True
        by_name.setdefault(scrub(entry.name), []).append(entry)
    told = reported.items(host, "mcpServers")
    for name in {*by_name, *told}:
        entries = by_name.get(name, [])
        on_disk = sorted({each.location.place for each in entries})
        versions = [each.location.since or 1 for each in entries]
        if name in told:
            versions.append(told[name].get("since", 1))
        failure = told.get(name, {}).get("failure")
        details = ServerDetails(
            seenIn=[*on_disk, reported.AGENT] if name in told else on_disk,
            since=min(versions) if min(versions) > 1 else None,
            withheld=told.get(name, {}).get("withheld"),
            state="connected, says the agent"
            if name in told and not failure
            else "configured, not seen connected",
            rejectedByStrictClients=sorted(
                {each.location.written for each in entries if each.needs_leniency}
            ),
        )
        yield observed(
            families.MCP_SERVER + name, True, "measured" if on_disk else "agent-reported", details=details
        )
        if entries:
            yield _configuration(name, entries, on_disk)
            yield from _options(host, name, entries, on_disk)
        if "settings" in told.get(name, {}):
            yield part_finding(families.MCP_CONNECTION + name, "settings", told[name])
        id = families.MCP_PROBLEM + name
        if failure:
            yield reported.problem(id, on_disk, "not-connected", f"The agent says: {failure}.", True)
        elif name not in told and _is_off_everywhere(entries, lambda each: "disabled" in each.fields):
            yield reported.problem(id, on_disk, "disabled", _SWITCHED_OFF, False)
        elif reported.leaves_out(host, "mcpServers", name):
            yield reported.problem(id, on_disk, "not-connected", _NOT_LISTED, True)
        elif name not in told and _is_off_everywhere(entries, reader.is_blocked):
            yield reported.problem(id, on_disk, "disabled", _SWITCHED_OFF, False, since=3)
        elif name not in told and all(e.harness == permissions.CLAUDE and not e.has_target for e in entries):
            yield reported.problem(id, on_disk, "not-connected", _NO_TARGET, False, since=3)
        elif name not in told and all(each.refusal for each in entries):
            file = entries[0].location.written
            yield unverified(id, f"{file} has {entries[0].refusal}, so Claude would not load it. Fix that.")
    yield from reported.conclude(host, "mcpServers", sorted({each.place for each in locations} - unread))


def _is_off_everywhere(entries: list[_Entry], is_off: Callable[[_Entry], bool]) -> bool:
    """Within one harness, a project's entry overrides the user's."""

    def harness(entry: _Entry) -> list[str]:
        return [each for each in ("codex", "opencode", "gemini", "cursor") if each in entry.location.written]

    overriding = [harness(each) for each in entries if is_off(each) and each.location.written[0] not in "~/"]
    return all(is_off(each) or (harness(each) and harness(each) in overriding) for each in entries)


def _configuration(name: str, entries: list[_Entry], seen_in: list[str]) -> Finding:
    """Entries that share a file's name are numbered from the last found, which is the only one that 0.1.0 kept."""
    from harness_probes.agent.mcp_config import withheld_fields

    by_file, newly_read = {}, []
    counts: Counter[str] = Counter()
    for entry in reversed(entries):
        file = entry.location.written
        counts[file] += 1
        label = file if counts[file] == 1 else f"{file} ({counts[file]})"
        by_file[label] = entry.fields
        if entry.location.since or counts[file] > 1:
            newly_read.append(label)
    details = ServerDetails(
        seenIn=seen_in,
        since=2 if len(newly_read) == len(entries) else None,
        filesSince2=sorted(newly_read),
        withheld=sorted(f"{key} in {file}" for file in by_file for key in withheld_fields(by_file[file])),
    )
    return observed(families.MCP_CONFIG + name, dict(sorted(by_file.items())), details=details)


def _options(host: Host, name: str, entries: list[_Entry], seen_in: list[str]) -> Findings:
    from harness_probes.agent.mcp_config import withheld_fields

    by_file: dict[str, dict[str, Any]] = {}
    for entry in sorted(entries, key=lambda each: each.location.written):
        rules = [
            f"{each.effect} {each.tool}" for each in permissions.about_server(host, entry.harness, entry.name)
        ]
        if entry.harness == permissions.CLAUDE:  # their order means nothing there
            rules = sorted(set(rules))
        more = {
            "refusedByClaude": bool(entry.refusal),
            "permissions": rules,
            "namedIn": permissions.other_settings_about(host, entry.harness, entry.name),
        }
        if found := {**entry.options, **{key: each for key, each in more.items() if each}}:
            by_file.setdefault(entry.location.written, {}).update(found)
    withheld = sorted(f"{key} in {file}" for file in by_file for key in withheld_fields(by_file[file]))
    if by_file:
        yield observed(
            families.MCP_OPTIONS + name,
            by_file,
            details=ServerDetails(seenIn=seen_in, withheld=withheld, since=3),
        )


class _Reader:
    """Gathers servers, and the lists with which one file switches off those of another."""

    def __init__(self, host: Host) -> None:
        self.entries: list[_Entry] = []
        self._host = host
        self._seen: set[str] = set()
        self._off_in_claude: set[str] = set()
        self._off_in_mcp_json: set[str] = set()
        self._off_in_gemini: set[str] = set()
        self._allowed_in_gemini: set[str] = set()
        self._disabled_in_gemini: set[str] = set()

    def read(self, documented: Location) -> Iterator[Gap]:
        try:
            locations = expand(self._host, documented)
        except OSError as error:
            yield self._host.unreadable(error)
            return
        for location in locations:
            try:
                self._read_file(location, _KEYS.get(documented.written))
            except OSError as error:
                yield self._host.unreadable(error)
            except Unreadable as error:
                yield Gap(f"{location.path} {error}")

    def is_switched_off(self, entry: _Entry) -> bool:
        file = entry.location.written
        if file == ".mcp.json" and entry.name in self._off_in_mcp_json:
            return True
        if file in (CLAUDE_STATE, ".mcp.json"):
            return entry.name in self._off_in_claude
        is_allowed = not self._allowed_in_gemini or entry.name in self._allowed_in_gemini
        return "gemini" in file.lower() and (entry.name in self._off_in_gemini or not is_allowed)

    def is_blocked(self, entry: _Entry) -> bool:
        """As `is_switched_off`, and by the settings that leave its own configuration as it is."""
        if (
            "gemini" in entry.location.written.lower()
            and entry.name.lower().strip() in self._disabled_in_gemini
        ):
            return True
        return "disabled" in entry.fields or permissions.denies_server(self._host, entry.harness, entry.name)

    def _read_file(self, location: Location, key: str | None) -> None:
        data = self._host.read(location.path)
        if data is None or self._host.realpath(location.path) in self._seen:
            return
        self._seen.add(self._host.realpath(location.path))
        from harness_probes.agent.mcp_config import allowed_fields, options

        config, needs_leniency = parse(location.written, data)
        if location.written == GEMINI_ENABLEMENT:
            with suppress(AttributeError):
                self._disabled_in_gemini.update(
                    name for name, each in config.items() if each.get("enabled") is False
                )
            return
        if key is None:
            self._off_in_mcp_json.update(_names_at(config, "disabledMcpjsonServers"))
            return
        if "gemini" in location.written.lower():
            self._off_in_gemini.update(_names_at(config, "mcp.excluded"))
            self._allowed_in_gemini.update(_names_at(config, "mcp.allowed"))
        try:
            self.entries += [
                _Entry(
                    name,
                    where,
                    allowed_fields(each),
                    options(each),
                    needs_leniency,
                    key in config or location.written not in MAY_BE_A_BARE_MAP,
                    bool(each.get("command") or each.get("url")),
                )
                for where, servers in self._maps(location, config, key)
                for name, each in servers.items()
            ]
        except (AttributeError, TypeError):
            raise Unreadable(
                f'does not hold a map of servers under "{key}". Fix it and capture again.'
            ) from None

    def _maps(self, location: Location, config: Any, key: str) -> Iterator[tuple[Location, Any]]:
        servers = _at(config, key) or {}
        if key not in config and location.written in MAY_BE_A_BARE_MAP:
            servers = config.get("servers") or {
                name: each for name, each in config.items() if isinstance(each, dict)
            }
        if key == "mcp" and _is_map_of_servers(servers.get("servers")):
            # OpenCode 2 keeps them one level down, beside its other settings.
            yield location._replace(since=2), servers["servers"]
            servers = {name: each for name, each in servers.items() if _is_server(each)}
        yield location, servers
        for folder in project_folders(self._host) if location.written == CLAUDE_STATE else ():
            project = config.get("projects", {}).get(folder, {})
            self._off_in_claude.update(_names_at(project, "disabledMcpServers"))
            self._off_in_mcp_json.update(_names_at(project, "disabledMcpjsonServers"))
            yield location._replace(place=project_place(self._host, folder)), project.get(key) or {}


def _at(config: Any, keys: str) -> Any:
    for key in keys.split("."):
        config = config.get(key, {})
    return config


def _names_at(config: Any, keys: str) -> list[str]:
    try:
        return [each for each in _at(config, keys) if isinstance(each, str)]
    except (AttributeError, TypeError):  # a harness gets no names from it either
        return []


def _is_server(entry: Any) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("type"), str)


def _is_map_of_servers(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(each, dict) for each in value.values())
