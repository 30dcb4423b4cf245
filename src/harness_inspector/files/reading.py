"""Reads input files, refusing anything past a stated limit."""

from __future__ import annotations

import json
import sys
from contextlib import nullcontext
from typing import Any

from harness_inspector.errors import InputError, shown
from harness_inspector.files.claims import claim_input
from harness_probes.hosts.files import MIB
from harness_probes.hosts.live import read_regular_file

DEEPEST_NESTING = 100


def display_name(path: str) -> str:
    return "standard input" if path == "-" else shown(path)


def read_bytes(path: str, limit: int) -> bytes:
    """The whole file, or standard input for `-`. A pipe or an endless file is cut off at the limit."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            claim_input(file.fileno())
            data = file.read(limit + 1)
    except OSError as error:
        raise _unreadable(path, error) from None
    if len(data) > limit:
        raise InputError(f"{display_name(path)} is larger than the limit of {limit // MIB} MiB.")
    return data


def read_start(path: str, count: int) -> bytes:
    """Enough of a file to tell what it is. That does not make it an input of the run."""
    try:
        return read_regular_file(path, count)
    except OSError as error:
        raise _unreadable(path, error) from None


def _unreadable(path: str, error: OSError) -> InputError:
    name = display_name(path)
    hint = "" if path in (name, "-") else " Give the name of a file on this machine."
    return InputError(f"Cannot read {name}: {error.strerror}.{hint}")


def parse_json(data: bytes, name: str, **options: Any) -> Any:
    try:
        return json.loads(data, **options)
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        problem = "it ends too early, so it may be truncated" if cut_short else error.msg
        raise InputError(f"{name} is not valid JSON: line {error.lineno}: {problem}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    except ValueError:
        raise InputError(f"{name} holds a number with too many digits.") from None
    except RecursionError:
        raise too_deep(name) from None


def check_nesting(value: Any, name: str, room: int = 0) -> None:
    level = [value]
    for _ in range(DEEPEST_NESTING + room):
        containers = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in containers for item in items if isinstance(item, (dict, list))]
        if not level:
            return
    raise too_deep(name)


def too_deep(name: str) -> InputError:
    return InputError(f"{name} is nested deeper than the limit of {DEEPEST_NESTING} levels.")
