"""Reads `--tools`: the agent's account of its tools, skills and MCP servers, in any vendor's shape."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any

from harness_inspector.capture.agent import allowlist, paging, schema
from harness_inspector.capture.agent.publishing import published
from harness_inspector.errors import InputError
from harness_inspector.files.reading import check_nesting, display_name, parse_json, read_bytes
from harness_inspector.snapshot.values import canonical_json, digest, same_value
from harness_probes.encoding import well_formed
from harness_probes.hosts.files import MIB
from harness_probes.redact import scrub

_SIZE_LIMIT = 32 * MIB
_LONGEST_NAME = 256
_KINDS = ("tools", "skills", "mcpServers", "mcpTools")
_OTHER_TOOL_KEYS = ("functionDeclarations", "functions")
_SCHEMA_KEYS = ("inputSchema", "parameters", "parametersJsonSchema", "schema")
_OUTPUT_KEYS = ("outputSchema", "responseJsonSchema", "response")
_GEMINI_BUILT_INS = (
    "googleSearch googleSearchRetrieval googleMaps codeExecution urlContext computerUse fileSearch"
    " retrieval enterpriseWebSearch"
).split()
# Keys that are recorded as something else, or that have no bearing on what it is or may do.
_NOT_SETTINGS = (
    *_SCHEMA_KEYS,
    *_OUTPUT_KEYS,
    *"name title description annotations execution icons cacheControl server tool".split(),
    *"serverLabel mcpServerName mcpToolName namespacedName".split(),
)
_SERVER_STATE = ("status", "state", "connected", "enabled", "disabled", "error")
_FAILURES = (
    "failed",
    "error",
    "needs-auth",
    "disabled",
    "disconnected",
    "not-connected",
    "not-configured",
    "pending",
    "stopped",
)
_EXAMPLE = (
    '{"tools": ["view", {"name": "bash", "description": "Runs a command.", "inputSchema": {"type": "object",'
    ' "properties": {"command": {"type": "string"}}, "required": ["command"]}}], "skills": ["pdf"],'
    ' "mcpServers": ["github"], "mcpTools": [{"server": "github", "tool": "get_me"}]}'
)


class _Wrong(Exception):
    """A field and what is wrong with it. It never quotes a value, which could be a secret."""


def read(paths: Sequence[str]) -> dict[str, Any]:
    """The files merged, as `Request.agent_report`."""
    report = _Report()
    for path in dict.fromkeys(paths):
        try:
            report.add_file(_load(path))
        except _Wrong as error:
            raise InputError(f"{display_name(path)}: {error}. A valid example:\n{_EXAMPLE}") from None
    for server in report.servers_of_tools:
        # Version 1 of the probes did not take a tool as a sign of its server.
        report.by_kind["mcpServers"]["items"].setdefault(server, {"since": 2})
    return {kind: {**each, "items": published(each["items"])} for kind, each in report.by_kind.items()}


def _load(path: str) -> Any:
    if re.search(r"""[{\["\n=]|://|: """, path) and not os.path.exists(path):
        raise InputError(
            "--tools takes the name of a file, and was given what looks like the list itself or a URL."
            " Save the list to a file, or send it to standard input with --tools -."
        )
    data, name = read_bytes(path, _SIZE_LIMIT), display_name(path)
    starts_as_json = re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*[\[{]", data)
    if path.endswith((".yaml", ".yml")) or not starts_as_json:
        from harness_inspector.files.yaml_reading import YamlFile

        return YamlFile(data, name).unambiguous_value()
    value = parse_json(data, name, object_pairs_hook=_without_repeats)
    check_nesting(value, name)
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        repeated = next(key for key, _ in pairs if found.pop(key, _Wrong) is _Wrong)
        raise _Wrong(f"the key {_quoted(repeated)} appears twice")
    return found


def _quoted(key: str) -> str:
    return f"{key!r:.60}" if allowlist.is_harmless(key) else "(not shown)"


class _Report:
    def __init__(self) -> None:
        self.by_kind: dict[str, Any] = {kind: {"items": {}} for kind in _KINDS}
        self.servers_of_tools: set[str] = set()

    def add_file(self, data: Any) -> None:
        envelope = data
        if isinstance(data, dict) and isinstance(data.get("result"), dict):
            data = data["result"]
        if isinstance(data, list) or (
            isinstance(data, dict) and "name" in data and _schema_key(_fields(data))
        ):
            data = {"tools": data if isinstance(data, list) else [data]}
        if not isinstance(data, dict):
            raise _Wrong(
                "it is empty" if data is None else f"it holds {_type(data)}, not an object or a list"
            )
        if data and not {*_KINDS, *_OTHER_TOOL_KEYS} & set(map(schema.camel_case, data)):
            keys = ", ".join(map(_quoted, list(data)[:5]))
            raise _Wrong(f"it has none of the keys {', '.join(_KINDS)}, only {keys}")
        fields = _fields(data)
        lists = {key: _entries(fields[key], key) for key in (*_KINDS, *_OTHER_TOOL_KEYS) if key in fields}
        count = max(map(len, lists.values()), default=0)
        sign = paging.sign(data, count) or paging.sign(envelope, count)
        for key, entries in lists.items():
            kind = key if key in _KINDS else "tools"
            self.by_kind[kind]["listed"] = True
            if sign:
                self.by_kind[kind]["paged"] = sign
            for where, entry in entries:
                self._add_entry(kind, entry, where)

    def _add_entry(self, kind: str, entry: Any, where: str) -> None:
        if not isinstance(entry, (str, dict)):
            raise _Wrong(f"{where} is {_type(entry)}, and should be a name or an object")
        fields: dict[str, Any] = _fields(entry) if isinstance(entry, dict) else {"name": entry}
        if kind == "tools":
            self._add_tool(fields, where)
        elif kind == "mcpTools":
            if isinstance(entry, str):
                fields = dict(zip(("server", "tool"), entry.split("/", 1), strict=False))
            tool = (
                _fields(fields["tool"])
                if isinstance(fields.get("tool"), dict)
                else {**fields, "name": fields.get("tool", fields.get("name"))}
            )
            server, name = _name(fields, "server", where), _name({"tool": tool.get("name")}, "tool", where)
            self._add_mcp_tool(server, name, _tool_fields(tool, where))
        else:
            told = _texts(fields, where, "description")
            if failure := _failure(fields):
                told["failure"] = failure
            if kind == "mcpServers":
                told |= _settings({key: each for key, each in fields.items() if key not in _SERVER_STATE})
            self._merge(kind, _name(fields, "name", where), told)
            # A report of a server's status lists its tools as objects. Bare names there are a filter.
            nested = fields.get("tools") if kind == "mcpServers" else None
            for place, tool in _entries(nested, f"{where}.tools") if isinstance(nested, list) else ():
                if isinstance(tool, dict) and "name" in tool:
                    self._add_entry("mcpTools", {"server": fields["name"], "tool": tool}, place)

    def _add_tool(self, fields: dict[str, Any], where: str, namespace: str = "") -> None:
        kind = fields.get("type")
        built_ins = [key for key in _GEMINI_BUILT_INS if key in fields]
        if built_ins or "functionDeclarations" in fields:
            for name in built_ins:
                self._merge(
                    "tools", name, _settings(_fields(fields[name])) if isinstance(fields[name], dict) else {}
                )
            for place, each in _entries(
                fields.get("functionDeclarations", []), f"{where}.functionDeclarations"
            ):
                self._add_entry("tools", each, place)
        elif kind in ("mcp", "mcp_toolset"):
            self._merge(
                "mcpServers",
                _name(fields, "serverLabel" if kind == "mcp" else "mcpServerName", where),
                _settings({**fields, "type": None}),
            )
        elif kind == "namespace":
            for place, each in _entries(fields.get("tools"), f"{where}.tools"):
                inner = _fields(each) if isinstance(each, dict) else {"name": each}
                self._add_tool(inner, place, f"{namespace}{_name(fields, 'name', where)}.")
        elif kind in ("function", "custom", None) and isinstance(fields.get(kind or "function"), dict):
            self._add_tool(_fields(fields[kind or "function"]), f"{where}.{kind or 'function'}", namespace)
        else:
            # A platform's built-in tool may have only a type.
            is_built_in = "name" not in fields and kind not in ("function", "custom", None)
            name = _name(fields, "type" if is_built_in else "name", where)
            self._merge("tools", namespace + name, _tool_fields(fields, where))
            through_mcp = re.fullmatch("mcp__(.+?)__(.+)", name)
            if "mcpServerName" in fields and "mcpToolName" in fields:
                self._add_mcp_tool(
                    _name(fields, "mcpServerName", where), _name(fields, "mcpToolName", where), {}
                )
            elif through_mcp:
                self._add_mcp_tool(through_mcp[1], through_mcp[2], {})

    def _add_mcp_tool(self, server: str, name: str, fields: dict[str, Any]) -> None:
        self.servers_of_tools.add(server)
        self._merge("mcpTools", f"{server}/{name}", fields)

    def _merge(self, kind: str, name: str, fields: dict[str, Any]) -> None:
        known = self.by_kind[kind]["items"].setdefault(name, {})
        for key, value in fields.items():
            if key == "settings":
                # Anthropic's API gives a server's URL in one list, and the choice of its tools in another.
                value = {**value, **known.get(key, {})}
                known[key] = {**value, **fields[key]}
            if not same_value(known.setdefault(key, value), value):
                known.setdefault("conflicts", []).append(key)


def _fields(entry: dict[str, Any]) -> dict[str, Any]:
    """Python SDKs write keys in snake case, and fill those that are not set with null."""
    return {schema.camel_case(key): value for key, value in entry.items() if value is not None}


def _entries(value: Any, where: str) -> list[tuple[str, Any]]:
    if not isinstance(value, list):
        raise _Wrong(f"{where} is {_type(value)}, and should be a list")
    return [(f"{where}[{index}]", entry) for index, entry in enumerate(value)]


def _name(fields: dict[str, Any], key: str, where: str) -> str:
    name = fields.get(key)
    if not isinstance(name, str) or not 0 < len(name.strip()) <= _LONGEST_NAME:
        raise _Wrong(f'{where} needs a "{key}" that is text of 1 to {_LONGEST_NAME} characters')
    return well_formed(name.strip())


def _texts(fields: dict[str, Any], where: str, *keys: str) -> dict[str, Any]:
    for key in keys:
        if not isinstance(fields.get(key, ""), str):
            raise _Wrong(f"{where}.{key} is {_type(fields[key])}, and should be text")
    return {key: well_formed(fields[key].replace("\r\n", "\n").strip()) for key in keys if key in fields}


def _failure(server: dict[str, Any]) -> str | None:
    """The word with which a harness lists a server or skill that it could not use."""
    if server.get("enabled") is False or server.get("disabled") is True:
        return "disabled"
    status = re.sub("[_ ]", "-", str(server.get("status") or server.get("state")).lower())
    return status if status in _FAILURES else "disconnected" if server.get("connected") is False else None


def _schema_key(fields: dict[str, Any]) -> str | None:
    return next((key for key in _SCHEMA_KEYS if key in fields), None)


def _tool_fields(fields: dict[str, Any], where: str) -> dict[str, Any]:
    found = _texts(fields, where, "description", "title")
    # Outside Gemini's lists, "response" may be something else.
    output_key = next((key for key in _OUTPUT_KEYS if key in fields), None)
    if output_key == "response" and not isinstance(fields["response"], dict):
        output_key = None
    for part, key, normalise in (
        ("schema", _schema_key(fields), schema.normalise_input),
        ("output", output_key, schema.normalise_output),
    ):
        if key:
            if not isinstance(fields[key], dict):
                raise _Wrong(f"{where}.{key} is {_type(fields[key])}, and should be a JSON Schema object")
            found[part] = normalise(fields[key])
    if isinstance(fields.get("annotations"), dict):
        hints = _fields(fields["annotations"])
        found["annotations"] = {key: hints[key] for key in sorted(hints) if isinstance(hints[key], bool)}
    if (
        isinstance(fields.get("execution"), dict)
        and _fields(fields["execution"]).get("taskSupport") == "required"
    ):
        found["annotations"] = {**found.get("annotations", {}), "taskRequired": True}
    return found | _display(fields) | _settings(fields)


def _display(fields: dict[str, Any]) -> dict[str, Any]:
    """What a person is shown of the tool, as when asked to approve a call."""
    hints = fields.get("annotations")
    title = fields.get("title") or (hints.get("title") if isinstance(hints, dict) else None)
    found = {"title": scrub(well_formed(title.strip()))} if isinstance(title, str) else {}
    if fields.get("icons"):
        found["icons"] = digest(scrub(canonical_json(fields["icons"])))[:12]
    return {"display": found} if found else {}


def _settings(fields: dict[str, Any]) -> dict[str, Any]:
    found = {key: each for key, each in fields.items() if key not in _NOT_SETTINGS and each not in (None, {})}
    if found.get("type") in ("function", "custom"):
        del found["type"]
    return {"settings": found} if found else {}


def _type(value: Any) -> str:
    names = {str: "text", list: "a list", dict: "an object", bool: "true or false", type(None): "null"}
    return names.get(type(value), "a number")
