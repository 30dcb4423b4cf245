"""Every MCP server that a settings file in an image or root configures, wherever the file lies."""

from __future__ import annotations

import posixpath
import re
from typing import Any, Iterator

from harness_probes import families
from harness_probes.agent.details import ServerDetails
from harness_probes.agent.mcp_config import LAUNCH_KEYS, allowed_fields, withheld_fields
from harness_probes.agent.mcp_files import FILES, MORE_FILES
from harness_probes.agent.settings_files import Unreadable, parse
from harness_probes.hosts.files import FILE_LIMIT
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, Gap, observed
from harness_probes.redact import scrub
from harness_probes.survey import survey

_KNOWN_NAMES = {posixpath.basename(each) for each in (*FILES, *MORE_FILES)} | {"plugin.json"}
# Packages bring thousands of data files, so among theirs only those with a telling name are read.
_IN_A_PACKAGE = re.compile(r"/(?:site-packages|dist-packages|node_modules|conda-meta)/")
_KEY = r"(?:mcp[-_]?[sS]ervers|context_servers|mcp)"
_HAS_KEY = re.compile(rf"""(?<![\w-]){_KEY}["']?(?:[ \t]*[=.\]]|\s*:(?=\s|[{{\[]))""".encode())
_YAML_KEY = re.compile(rf"""(?m)(?:^[ \t-]*|[{{,] ?)["']?{_KEY}["']?:[ \t]*(?:[{{\[&#]|\r?$)""".encode())
# Goose and others keep servers under a key that does not name MCP.
_YAML_TRANSPORT = re.compile(rb"""\b(?:type|transport)["']?: *["']?(?:stdio|sse|streamable[-_]?[hH]ttp)\b""")
_YAML_TARGET = re.compile(rb"""\b(?:cmd|command|ur[il])["']?:""")
_WAYS_TO_REACH = ("command", "url", "httpUrl", "serverUrl")


def probe(host: Host) -> Findings:
    yield from survey(host).gaps
    files: dict[str, dict[str, list[dict[str, Any]]]] = {}
    runs: dict[str, set[str]] = {}
    paths = [
        each for each in survey(host).settings_files if _is_named_so(each) or not _IN_A_PACKAGE.search(each)
    ]
    for path in host.in_reading_order(paths):
        try:
            for name, entry in _servers_in(host, path):
                fields = allowed_fields(entry)
                entries = files.setdefault(scrub(name), {}).setdefault(scrub(path), [])
                if fields not in entries:
                    entries.append(fields)
                runs.setdefault(scrub(name), set()).update(filter(None, map(fields.get, LAUNCH_KEYS)))
        except OSError as error:
            yield host.unreadable(error)
        except Unreadable as error:
            yield Gap(f"{path} may configure MCP servers, and {error}")
    for name, found in files.items():
        withheld = {
            f"{key} in {path}" for path in found for each in found[path] for key in withheld_fields(each)
        }
        # One file may configure a name several times, such as once for each project.
        value = {path: each if each[1:] else each[0] for path, each in sorted(found.items())}
        since = 2 if all(path.endswith(".code-workspace") for path in found) else None
        details = ServerDetails(runs=sorted(runs[name]), withheld=sorted(withheld), since=since)
        yield observed(families.MCP_PLACES + name, value, details=details)


def _is_named_so(path: str) -> bool:
    name = posixpath.basename(path)
    return name in _KNOWN_NAMES or _is_all_about_mcp(path)


def _is_all_about_mcp(path: str) -> bool:
    return "mcp" in posixpath.basename(path).lower()


def _servers_in(host: Host, path: str) -> Iterator[tuple[str, dict[str, Any]]]:
    data = (host.head(path, FILE_LIMIT + 1) or b"") if host.is_file(path) else b""
    plain = data.replace(b"\0", b"")  # so that the key shows in UTF-16 too
    is_all_servers = _is_all_about_mcp(path) and any(each.encode() in plain for each in _WAYS_TO_REACH)
    if path.endswith(".md"):
        front = re.match(rb"(?s)\W{0,3}---.*?\n---", plain)
        if front and _YAML_KEY.search(front[0]) and _YAML_TARGET.search(front[0]):
            raise Unreadable("has them in YAML, which is not read.")
    elif path.endswith((".yaml", ".yml")):
        if is_all_servers or (_may_have_key(plain) and _YAML_KEY.search(plain)) or _has_transport(plain):
            raise Unreadable("is YAML, which is not read.")
    elif is_all_servers or (_may_have_key(plain) and _HAS_KEY.search(plain)):
        config, _ = parse(path, host.read(path) or b"")
        yield from _servers_below(config, is_all_servers)


def _may_have_key(data: bytes) -> bool:
    """Far quicker than the patterns."""
    return b"mcp" in data or b"context_servers" in data


def _has_transport(data: bytes) -> bool:
    may_have = any(each in data for each in (b"stdio", b"sse", b"streamable"))
    return may_have and bool(_YAML_TRANSPORT.search(data) and _YAML_TARGET.search(data))


def _is_a_schema(value: dict[str, Any]) -> bool:
    return value.get("type") in ("object", "array") or "additionalProperties" in value


def _servers_below(config: Any, is_all_servers: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    pending = [("", config, is_all_servers)]
    while pending:
        key, value, is_inside = pending.pop()
        holds_servers = bool(re.fullmatch(rf"(?:.*\.)?{_KEY}(?:\.servers)?", key))
        if isinstance(value, list):
            pending += [("", each, is_inside or holds_servers) for each in value]
        elif isinstance(value, dict):
            if holds_servers and key.endswith("ervers") and not _is_a_schema(value):
                # An extension or the harness itself may provide one, which then has no command or URL.
                yield from ((name, each) for name, each in value.items() if isinstance(each, dict))
            name = key or value.get("name")
            if is_inside and isinstance(name, str) and any(map(value.get, (*_WAYS_TO_REACH, "transport"))):
                yield name, value
                # A manifest has a name and a URL too, and its servers lie further down.
                is_inside = any(each in value for each in ("servers", "name")) or key == "servers"
            pending += [(name, each, is_inside or holds_servers) for name, each in value.items()]
