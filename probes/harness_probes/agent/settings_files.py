"""Parses a harness's settings, in JSON with comments or in TOML."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any

from harness_probes.agent.places import locate
from harness_probes.hosts.passive import Host, once_per_host

# What reading a setting raises when it has another shape. A harness gets nothing from that either.
MALFORMED = (AttributeError, TypeError, KeyError)


class Unreadable(Exception):
    """Why a file could not be understood. It never quotes the file."""


def parse(written: str, data: bytes) -> tuple[Any, bool]:
    from harness_probes.agent.mcp_config import parse_jsonc

    try:
        if not written.endswith(".toml"):
            return parse_jsonc(data)
        if sys.version_info < (3, 11):
            raise Unreadable("is TOML, which Python reads from 3.11 on. Capture with a later Python.")
        import tomllib

        return tomllib.loads(data.decode("utf-8-sig")), False
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if hasattr(error, "lineno") else ""
        raise Unreadable(f"does not parse{where}. Fix it and capture again.") from None


@once_per_host
def settings_in(host: Host, files: tuple[str, ...]) -> list[Any]:
    """Those of these files that are there, in the order given."""
    found = []
    for location in sorted(locate(host, files), key=lambda each: files.index(each.written)):
        # The probe for MCP servers reads the same files, and reports one that is damaged.
        with suppress(OSError, Unreadable):
            if data := host.read(location.path):
                found.append(parse(location.written, data)[0])
    return found
