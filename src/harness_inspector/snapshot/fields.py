"""Checks on the fields of a snapshot file. pydantic is too slow to start, and absent from the skill."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any

from harness_inspector.snapshot.model import TIME_FORMAT

_REQUIRED: Any = object()
_TYPE_NAMES = {str: "text", int: "a whole number", list: "a list", dict: "an object", bool: "true or false"}


class Malformed(Exception):
    """What is wrong with a file that claims to be a snapshot."""


class Mangled(Malformed):
    """A compact record was not copied faithfully."""


def expect(
    data: dict[str, Any], key: str, kind: type, default: Any = _REQUIRED, of: type | None = None
) -> Any:
    value = data.get(key)
    if value is None:
        if default is _REQUIRED:
            raise Malformed(f'"{key}" is missing')
        return default
    if type(value) is not kind:
        raise Malformed(f'"{key}" should be {_TYPE_NAMES[kind]}')
    items: Any = value.values() if isinstance(value, dict) else value
    if of and any(type(item) is not of for item in items):
        raise Malformed(f'each entry of "{key}" should be {_TYPE_NAMES[of]}')
    return value


def timestamp(text: str) -> str:
    """The time in UTC, in the one spelling that sorts as text."""
    try:
        moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
        if moment.tzinfo and moment.year >= 1970:
            return moment.astimezone(timezone.utc).strftime(TIME_FORMAT)
    except (ValueError, OverflowError):
        pass
    raise Malformed(f"the capture time {text!r:.60} should look like 2027-01-02T09:30:00Z")
