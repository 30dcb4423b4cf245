"""How release 0.1.0 recorded tools: it wrote REDACTED over some harmless text, and kept some secrets."""

from __future__ import annotations

import re
from typing import Any

from harness_inspector.capture.agent.schema import ANCHOR
from harness_inspector.snapshot.model import Snapshot, is_digest
from harness_inspector.snapshot.values import canonical_json, digest, same_value
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding
from harness_probes.redact import REDACTED, scrub

# That release's rules, where they took out more than today's. They describe saved files, so they never change.
_SECRET_NAME = r"passw(?:or)?d|passphrase|secret|token|credential|(?:api|access|account|private)[_-]?key"
_SHAPES = (
    r"(?i)(\b(?:bearer|authorization: ?basic) )(?![a-z]{1,15}\b)[\w.~+/=-]{8,}",
    r"()\bsk-[\w-]{16,}",
    rf"(?i)((?:{_SECRET_NAME})(?:[_-]\w{{1,30}})?[\"']?(?: ?= ?|: ?(?![\"']?(?-i:[A-Z]?[a-z]+)[\s\"'.,;]))[\"']?)"
    r"(?![$<{\[(])[^\s\"'`,;)]{4,}",
)
_MAPS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_DATA = ("enum", "const", "default", "examples", "example")
_UNORDERED = ("anyOf", "oneOf", "allOf", "enum", "required", "type")
_MARKER = "x-withheld"


def explains(earlier: Finding | None, later: Finding | None, earlier_snapshot: Snapshot) -> bool:
    either = earlier or later
    if either is None:
        return False
    row, name = families.of(either.id), either.id.partition(":")[2]
    if earlier is None:
        return _had_another_name(name, row.owner or row, earlier_snapshot)
    # Several tools may have shared such a name, and any of them may have lent it its schema.
    if REDACTED in name or scrub(name) != name:
        return True
    if later is None or later.status != "observed":
        return False
    # It sorted the alternatives that a reference counted through, so its record is of another schema.
    if f'"#{ANCHOR}' in canonical_json(later.value):
        return True
    is_text = isinstance(later.value, str)
    recorded = _text(later.value) if is_text else _schema(later.value)
    if earlier_snapshot.is_compact and is_digest(earlier.value):
        # A digest covers what is now withheld, so nothing can be told from it.
        return bool(later.read(Details).withheld) or earlier.value == f"#{digest(recorded)[:8]}"
    return _agree(earlier.value, recorded)


def _had_another_name(name: str, owner: str, earlier_snapshot: Snapshot) -> bool:
    unnumbered = re.sub(r" \(\d+\)$", "", name)
    blurred = _blurred(unnumbered)
    if blurred == name and REDACTED not in name:
        return False
    # In a server's or a namespace's name, the placeholder now takes in more or less of the rest.
    start = blurred.partition(REDACTED)[0]
    others = (_blurred(each) for each in earlier_snapshot.members(owner))
    return any(each == blurred or (REDACTED in name and each.startswith(start + REDACTED)) for each in others)


def _text(text: str) -> str:
    for shape in _SHAPES:
        text = re.sub(shape, rf"\g<1>{REDACTED}", text + " ")[:-1]
    return text


def _blurred(text: str) -> str:
    """Without what either release takes out. A URL's query used to take a backslash after it along."""
    return _text(scrub(text)).replace('\\"', '"')


def _is_secret(name: str) -> bool:
    return bool(re.search(rf"(?i)(?:{_SECRET_NAME}|authorization)$", name))


def _schema(schema: Any, is_secret: bool = False) -> Any:
    """What that release would have made of today's value."""
    if isinstance(schema, list):
        return [_schema(each, is_secret) for each in schema]
    if not isinstance(schema, dict):
        return _data(schema, False)
    result = {}
    for spelling, value in schema.items():
        # It took the names under dependentRequired and dependencies for keywords.
        first, *rest = spelling.split("_")
        key = first + "".join(word.title() for word in rest) if first else spelling
        if key in _MAPS and isinstance(value, dict):
            value = {name: _schema(each, _is_secret(name)) for name, each in value.items()}
        elif key in _DATA:
            value = _data(value, is_secret)
        else:
            value = _schema(value, is_secret or _is_secret(key))
        if key in _UNORDERED and isinstance(value, list):
            unique = {canonical_json(each): each for each in value}
            value = [unique[text] for text in sorted(unique)]
        result[key] = REDACTED if isinstance(value, str) and _is_secret(key) else value
    return result


def _data(value: Any, is_secret: bool) -> Any:
    if isinstance(value, dict):
        return {key: _data(each, is_secret or _is_secret(key)) for key, each in value.items()}
    if isinstance(value, list):
        return [_data(each, is_secret) for each in value]
    if not isinstance(value, str):
        return value
    return REDACTED if is_secret and value else _text(value)


def _agree(old: Any, new: Any, key: str = "") -> bool:
    """Whether they are the same, but for what is now withheld."""
    if isinstance(old, str) and isinstance(new, str):
        return old == new or _blurred(old) == _blurred(new)
    if isinstance(old, list) and isinstance(new, list):
        if key in _UNORDERED:
            return _agree_in_any_order(old, new)
        return len(old) == len(new) and all(map(_agree, old, new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return same_value(old, new)
    marked = new.get(_MARKER)
    withheld = set(map(str, marked)) if isinstance(marked, list) else set()
    # A key that is itself a secret is now left out.
    old_keys = {each for each in old if scrub(each) == each} - {REDACTED}
    if old_keys != (new.keys() | withheld) - {_MARKER, REDACTED}:
        return False
    return all(_agree(old[each], new[each], each) for each in old_keys & new.keys())


def _agree_in_any_order(old: list[Any], new: list[Any]) -> bool:
    shared = set(map(canonical_json, old)) & set(map(canonical_json, new))
    was, now = ([each for each in side if canonical_json(each) not in shared] for side in (old, new))
    return all(any(_agree(one, other) for other in now) for one in was) and all(
        any(_agree(one, other) for one in was) for other in now
    )
