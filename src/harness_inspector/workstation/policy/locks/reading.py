"""Opens a lock of any format. Errors never quote it, since an index's URL may hold a token."""

import json
import os
import re
from typing import Any

import tomllib
from packaging.specifiers import InvalidSpecifier
from pydantic import ValidationError

from harness_inspector.errors import InputError
from harness_inspector.files.reading import display_name, read_bytes
from harness_inspector.workstation.policy.locks import poetry, pylock, uv
from harness_inspector.workstation.policy.locks.model import Choice, Lock, LockError
from harness_probes.hosts.files import MIB
from harness_probes.names import normalise

SIZE_LIMIT = 16 * MIB
_PACKAGE_HEADER = re.compile(r"\s*\[\[\s*packages?\s*\]\]")


def read(path: str, choice: Choice) -> tuple[Lock, list[int]]:
    """The lock, and the line on which each of its packages starts."""
    text, data = _toml(path)
    try:
        lock = _of_any_format(path, data, choice)
    except LockError as error:
        raise InputError(f"{display_name(path)} {error}") from None
    except InvalidSpecifier:
        raise InputError(f"{display_name(path)} is damaged: its range of Pythons does not parse") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(each) for each in first["loc"][:3])
        problem = "is missing" if first["type"] == "missing" else "is not valid"
        raise InputError(f"{display_name(path)} is damaged: {place:.80} {problem}. Lock again") from None
    lines = [number for number, line in enumerate(text.split("\n"), 1) if _PACKAGE_HEADER.match(line)]
    # Packages that are written as inline tables have no headers.
    return lock, lines if len(lines) == len(lock.packages) else [1 for _ in lock.packages]


def is_lock(content: bytes) -> bool:
    return any(map(_PACKAGE_HEADER.match, _decoded(content).splitlines()))


def _of_any_format(path: str, data: dict[str, Any], choice: Choice) -> Lock:
    if "lock-version" in data:
        return pylock.read(data, choice)
    if "version" in data:
        return uv.read(data, choice)
    if isinstance(data.get("metadata"), dict) and "lock-version" in data["metadata"]:
        lock = poetry.read(data, choice)
        lock.unlisted_project = _project_beside(path)
        return lock
    raise LockError("is no whole uv.lock, poetry.lock or pylock.toml: it gives no version of its format")


def _project_beside(lock: str) -> str | None:
    path = os.path.join(os.path.dirname(lock), "pyproject.toml")
    data = _toml(path)[1] if os.path.isfile(path) else {}
    match data:
        case {"project": {"name": str(name)}} | {"tool": {"poetry": {"name": str(name)}}}:
            return normalise(name)
    return None


def _decoded(content: bytes) -> str:
    # `uv export >` in Windows PowerShell writes UTF-16.
    return content.decode(json.detect_encoding(content), "replace")


def _toml(path: str) -> tuple[str, dict[str, Any]]:
    text = _decoded(read_bytes(path, SIZE_LIMIT))
    try:
        return text, tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line \d+(?=, column \d+\)$)", str(error))
        where = f" {line[0]}" if line else ""
        raise InputError(
            f"{display_name(path)} is not valid TOML{where}. `lock` takes a uv.lock, poetry.lock or pylock.toml"
        ) from None
