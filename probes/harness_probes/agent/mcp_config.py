"""Pure parsers for MCP configuration. Nearly any field can hold a secret, so only a few are let through."""

from __future__ import annotations

import json
import re
from typing import Any

from harness_probes.redact import hostname, scrub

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


def allowed_fields(entry: dict[str, Any], url_means: str) -> dict[str, Any]:
    command = entry.get("command")
    url = entry.get("httpUrl") or entry.get("url") or entry.get("serverUrl")
    implied = "stdio" if command else "http" if "httpUrl" in entry else url_means if url else "unknown"
    fields = {
        "transport": _TRANSPORTS.get(str(entry.get("type")), implied),
        "program": _program(command[0] if isinstance(command, list) and command else command),
        "host": _host(url),
        "variables": _names(entry, "env", "environment"),
        "headers": _names(entry, "headers", "http_headers", "env_http_headers"),
        "disabled": entry.get("enabled") is False or entry.get("disabled") is True,
    }
    return {key: value for key, value in fields.items() if value}


def _program(command: Any) -> str | None:
    """The file name alone. People put arguments and assignments in `command` too."""
    if not isinstance(command, str):
        return None
    on_windows = re.match(r'(?i)"?[a-z]:[\\/][\w \\/().-]{0,300}?\.(?:exe|cmd|bat)\b', command)
    first = on_windows[0] if on_windows else command.strip().partition(" ")[0]
    name = re.split(r"[\\/]", first)[-1]
    is_plain = re.fullmatch(r"[\w.+-]{1,60}", name) and not re.search("[=?]|://|:-", first)
    return scrub(name) if is_plain else None


def _host(url: Any) -> str | None:
    # What follows a placeholder may be its default value.
    if not isinstance(url, str) or not re.match(r"(?i)(?:https?|wss?)://[^/${]*(?:/|$)", url):
        return None
    return hostname(url)


def _names(entry: dict[str, Any], *keys: str) -> list[str]:
    names = [name for key in keys if isinstance(entry.get(key), dict) for name in entry[key]]
    return sorted({scrub(name) for name in names if re.fullmatch(r"[\w.-]{1,100}", name)})
