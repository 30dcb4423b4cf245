"""One spelling for a tool's JSON Schema, whichever vendor's dialect and order it came in."""

from __future__ import annotations

from typing import Any

from harness_inspector.snapshot.values import canonical_json
from harness_probes.redact import REDACTED, is_secret_name, scrub

_MAPS_OF_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_UNORDERED = ("anyOf", "oneOf", "allOf", "enum", "required", "type")
_DATA = ("enum", "const", "default", "examples", "example")
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
# Which draft it follows, and the order that Gemini should fill it in, say nothing of what it takes.
_NO_MEANING = ("$schema", "propertyOrdering")


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest) if first else name


def normalise(schema: dict[str, Any]) -> dict[str, Any]:
    """Arguments are always an object, whether or not the schema says so."""
    return dict(sorted({"type": "object", **_schema(schema)}.items()))


def _schema(schema: Any, is_secret: bool = False) -> Any:
    if isinstance(schema, list):
        return [_schema(each, is_secret) for each in schema]
    if not isinstance(schema, dict):
        return scrubbed(schema)
    result = {}
    for key, value in sorted((camel_case(key), value) for key, value in schema.items()):
        if key in _NO_MEANING or (value is None and key != "const"):
            continue
        if key in _MAPS_OF_SCHEMAS and isinstance(value, dict):
            value = {name: _schema(value[name], is_secret_name(name)) for name in sorted(value)}
        elif key in _DATA:
            value = scrubbed(value, is_secret)
        elif key == "type":
            value = [str(each).lower() for each in (value if isinstance(value, list) else [value])]
        elif key in _COUNTS and isinstance(value, str) and value.isdecimal() and len(value) < 20:
            value = int(value)  # Gemini writes 64-bit numbers as text
        else:
            value = _schema(value, is_secret or is_secret_name(key))
        if key in _UNORDERED and isinstance(value, list):
            unique = {canonical_json(each): each for each in value}
            value = [unique[text] for text in sorted(unique)]
        if key == "type" and len(value) == 1:
            value = value[0]
        if value or key not in ("properties", "required"):
            result[key] = REDACTED if isinstance(value, str) and is_secret_name(key) else value
    return result


def scrubbed(value: Any, is_secret: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: scrubbed(each, is_secret or is_secret_name(key)) for key, each in value.items()}
    if isinstance(value, list):
        return [scrubbed(each, is_secret) for each in value]
    if isinstance(value, float):
        # JSON has no NaN or infinity, and 1.0 is 1.
        return int(value) if value.is_integer() else float(value) if value - value == 0 else str(value)
    return (REDACTED if is_secret and value else scrub(value)) if isinstance(value, str) else value
