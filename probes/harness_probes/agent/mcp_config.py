"""Pure parsers for MCP configuration. Nearly any field can hold a secret, so only a few are let through."""

from __future__ import annotations

import json
import re
from typing import Any, Iterator

from harness_probes.agent.mcp_launch import added_packages, launch_fields, plain_path, switch, values_of
from harness_probes.redact import hostname, scrub

# The fields that say what a server runs.
LAUNCH_KEYS = ("package", "image", "module", "program", "host")

_STRING = r'"(?:[^"\\]|\\.)*"?'
_TRANSPORTS = {
    "stdio": "stdio",
    "local": "stdio",
    "http": "http",
    "streamable-http": "http",
    "streamableHttp": "http",
    "remote": "http",
    "sse": "sse",
    "ws": "websocket",
}
# A path is kept only if it is made of these. Some services put the key there.
_PLAIN_PATH = r"(?:/(?:mcp|sse|api|http|stream|messages?|ws|readonly|v\d{1,2}))*"
_TOOL_LISTS = ("tools includeTools excludeTools enabled_tools disabled_tools autoApprove alwaysAllow").split()
_WITH_VALUES = ("env", "environment", "headers", "http_headers", "env_http_headers")
_TIME_LIMITS = ("timeout", "startup_timeout_sec", "tool_timeout_sec")
# Those that are read below, and those that have no bearing on what the server is or may do.
_ACCOUNTED_FOR = (
    *_TOOL_LISTS,
    *_WITH_VALUES,
    *("type", "command", "args", "cwd", "url", "httpUrl", "serverUrl", "enabled", "disabled", "trust"),
    *_TIME_LIMITS,
    *("name", "description"),
)


def parse_jsonc(data: bytes) -> tuple[Any, bool]:
    """The value, and whether it took a reader that allows comments and trailing commas."""
    try:
        return json.loads(data), False
    except json.JSONDecodeError as error:
        text = error.doc
    for unwanted in (r"//[^\n]*|/\*.*?(?:\*/|\Z)", r",(?=\s*[]}])"):
        text = re.sub(
            f"(?s)({_STRING})|{unwanted}", lambda match: match[1] or "\n" * match[0].count("\n"), text
        )
    return json.loads((text.strip() and text) or "{}"), bool(text.strip())


def allowed_fields(entry: dict[str, Any]) -> dict[str, Any]:
    """None stands for a part that is there and is not recorded."""
    command = entry.get("command")
    url = _url(entry)
    implied = "stdio" if command else "http" if url or "httpUrl" in entry else "unknown"
    optional = {
        "variables": _names(entry, "env", "environment"),
        "headers": _names(entry, "headers", "http_headers", "env_http_headers"),
        "disabled": entry.get("enabled") is False or entry.get("disabled") is True,
        "trusted": entry.get("trust") is True,
    }
    return {
        "transport": _TRANSPORTS.get(str(entry.get("type")), implied),
        **(launch_fields(command, entry.get("args")) if command else {}),
        **({"cwd": plain_path(str(entry["cwd"]))} if command and entry.get("cwd") else {}),
        **(address(url) if url else {}),
        **{key: value for key, value in optional.items() if value},
        **_switches(entry),
        **(
            {"otherSettings": None}
            if any(each for key, each in entry.items() if key not in _ACCOUNTED_FOR)
            else {}
        ),
        **{key: _tool_names(entry[key]) for key in _TOOL_LISTS if isinstance(entry.get(key), list)},
    }


def options(entry: dict[str, Any]) -> dict[str, Any]:
    """The harmless parts of what `allowed_fields` leaves out. None stands for one that is not recorded."""
    found = {key: entry[key] for key in _TIME_LIMITS if key in entry}
    for key in _TOOL_LISTS:
        by_tool = entry.get(key, [])
        if not isinstance(by_tool, list):
            found.update(_tool_settings(key, by_tool))
    given = entry.get("args")
    words = [each for each in given if isinstance(each, str)] if isinstance(given, list) else []
    urls = [each for each in (_url(entry), *words) if isinstance(each, str) and "://" in each[:40]]
    mounts = values_of("--mount", words)
    parts = {
        "with": added_packages(words),
        "entrypoint": [plain_path(each) for each in values_of("--entrypoint", words)],
        "asksBeforeInstalling": entry.get("command") == "npx" and not {"-y", "--yes"} & set(words),
        "readOnlyMounts": [bool(re.search(r",(?:ro|readonly)(?:=true|=1)?(?:,|$)", each)) for each in mounts],
        "addresses": [*filter(None, (_more_of_address(each, each != _url(entry)) for each in urls))],
    }
    recorded = {key: each if _is_harmless(each) else None for key, each in found.items()}
    return {**recorded, **{key: each for key, each in parts.items() if each}}


def _url(entry: dict[str, Any]) -> Any:
    return entry.get("httpUrl") or entry.get("url") or entry.get("serverUrl")


def _more_of_address(url: str, is_an_argument: bool) -> dict[str, Any]:
    """Its switches, such as read_only=true. Of an argument, its host and a plain path too."""
    pairs = re.findall(r"[?&]([a-z_-]{1,30})=(\w{1,5})(?=&|$)", url)
    found: dict[str, Any] = {name: state for name, value in pairs if (state := switch(name, value))}
    found["endsInSlash"] = url.partition("?")[0].endswith("/")
    if is_an_argument and not re.search("[${]", url):
        found.update(host=hostname(url), path=address(url).get("path"))
    return {key: each for key, each in found.items() if each}


def _tool_settings(key: str, by_tool: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(by_tool, dict):
        yield key, by_tool
        return
    for tool, settings in by_tool.items():
        for name, value in settings.items() if isinstance(settings, dict) else [("enabled", settings)]:
            is_known = name in ("enabled", "approval_mode") and _tool_names([tool]) == [tool]
            yield (f"{key}.{tool}.{name}", value) if is_known else (key, None)


def _is_harmless(value: Any) -> bool:
    return abs(value) < 10**9 if isinstance(value, (int, float)) else value in ("auto", "prompt", "approve")


def withheld_fields(fields: dict[str, Any]) -> list[str]:
    return [key for key, each in fields.items() if each is None or (isinstance(each, list) and None in each)]


def address(url: Any) -> dict[str, Any]:
    # What follows a placeholder may be its default value.
    match = isinstance(url, str) and re.match(r"(?i)(https?|wss?)://[^/${]*(?:/|$)", url)
    if not match or not hostname(url):
        return {"host": None}
    fields: dict[str, Any] = {"host": hostname(url)}
    if match[1].lower() in ("http", "ws"):
        fields["unencrypted"] = True
    located, _, query = url.partition("#")[0].partition("?")
    path = "".join(located.partition("://")[2].partition("/")[1:]).rstrip("/")
    if path:
        fields["path"] = path if re.fullmatch(_PLAIN_PATH, path) else None
    if query:
        fields["query"] = None
    return fields


def _switches(entry: dict[str, Any]) -> dict[str, Any]:
    values = {
        name: str(each)
        for key in _WITH_VALUES
        if isinstance(entry.get(key), dict)
        for name, each in entry[key].items()
    }
    plain = _names(entry, *_WITH_VALUES)
    kept = {name: state for name in plain if (state := switch(name, values.get(name, "")))}
    fields: dict[str, Any] = {"switches": kept} if kept else {}
    return fields if len(kept) == len(values) else {**fields, "values": None}


def _tool_names(listed: list[Any]) -> list[str | None]:
    names = [each for each in listed if isinstance(each, str) and re.fullmatch(r"[\w.*/-]{1,100}", each)]
    plain = sorted(each for each in names if scrub(each) == each)
    return [*plain, None] if len(plain) < len(listed) else [*plain]


def _names(entry: dict[str, Any], *keys: str) -> list[str]:
    names = [name for key in keys if isinstance(entry.get(key), dict) for name in entry[key]]
    return sorted({scrub(name) for name in names if re.fullmatch(r"[\w.-]{1,100}", name)})
