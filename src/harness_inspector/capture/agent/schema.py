"""One spelling for a tool's JSON Schema, whichever vendor's dialect and order it came in."""

from __future__ import annotations

import copy
import re
from contextlib import suppress
from typing import Any

from harness_inspector.snapshot.values import canonical_json
from harness_probes.encoding import well_formed

# Keywords whose own keys are names that the author chose.
MAPS = (
    *("properties", "patternProperties", "$defs", "definitions"),
    *("dependentSchemas", "dependentRequired", "dependencies"),
)
UNORDERED = ("anyOf", "oneOf", "allOf", "enum", "required", "type")
DATA = ("enum", "const", "default", "examples", "example")
ANCHOR = "referred-to-"
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
# Which draft it follows, and the order that Gemini should fill it in, say nothing of what it takes.
_NO_MEANING = ("$schema", "propertyOrdering")


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest) if first else name


def normalise_input(schema: dict[str, Any]) -> dict[str, Any]:
    """Arguments are always an object, whether or not the schema says so. A result can be anything."""
    return dict(sorted({"type": "object", **normalise_output(schema)}.items()))


def normalise_output(schema: dict[str, Any]) -> Any:
    return normalise(_anchored(schema) if "Of/" in canonical_json(schema) else schema)


def _anchored(schema: dict[str, Any]) -> dict[str, Any]:
    """zod refers to a part by its place, as in `#/anyOf/0`. Sorting would misdirect that, and an anchor holds."""
    root = copy.deepcopy(schema)
    nodes: list[Any] = [root]
    count = 0
    for node in nodes:
        nodes += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        reference = node.get("$ref") if isinstance(node, dict) else None
        if not (isinstance(reference, str) and re.match(r"#.*/(?:any|one|all)Of/\d", reference)):
            continue
        target: Any = root
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            for step in reference.split("/")[1:]:
                target = target[
                    int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")
                ]
            count += 1
            node["$ref"] = "#" + target.setdefault("$anchor", f"{ANCHOR}{count}")
    return root


def normalise(schema: Any) -> Any:
    if isinstance(schema, list):
        return [normalise(each) for each in schema]
    if not isinstance(schema, dict):
        return strict_json(schema)
    result = {}
    for spelling in sorted(schema, key=lambda key: (camel_case(key), key)):
        key, value = camel_case(spelling), schema[spelling]
        if key in _NO_MEANING or (value is None and key != "const"):
            continue
        if key in MAPS and isinstance(value, dict):
            value = {name: normalise(value[name]) for name in sorted(value)}
        elif key in DATA:
            value = strict_json(value)
        elif key == "type":
            value = [str(each).lower() for each in (value if isinstance(value, list) else [value])]
        elif key in _COUNTS and isinstance(value, str) and value.isdecimal() and len(value) < 20:
            value = int(value)  # Gemini writes 64-bit numbers as text
        else:
            value = normalise(value)
        if key in UNORDERED and isinstance(value, list):
            unique = {canonical_json(each): each for each in value}
            value = [unique[text] for text in sorted(unique)]
        if key == "type" and len(value) == 1:
            value = value[0]
        if value or key not in ("properties", "required"):
            result[key] = value
    return result


def strict_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: strict_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return [strict_json(each) for each in value]
    if isinstance(value, float):
        # JSON has no NaN or infinity, and 1.0 is 1.
        return int(value) if value.is_integer() else float(value) if value - value == 0 else str(value)
    return well_formed(value) if isinstance(value, str) else value
