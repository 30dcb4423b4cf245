"""What may be recorded of a schema or of data: numbers, booleans, choices and plainly harmless text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from harness_inspector.capture.agent.schema import DATA, MAPS, UNORDERED
from harness_inspector.snapshot.values import canonical_json
from harness_probes.redact import REDACTED, scrub
from harness_probes.secret_signs import Secrecy, is_plain, looks_random, secrecy

MARKER = "x-withheld"

_PROSE = ("description", "title", "$comment", "markdownDescription")
# Keywords whose text names something, and is no value.
_NAMING = (
    *("type", "required", "format", "contentMediaType", "contentEncoding", "propertyName", "x-mcp-header"),
    *("$ref", "$id", "$anchor", "$dynamicRef", "$dynamicAnchor", "$recursiveRef"),
)
_SUBSCHEMAS = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "contentSchema"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
)
# Keys whose text may say what the values beside them are: {"name": "Authorization", "value": ...}.
_LABELS = ("name", "key", "title", "format")
# In the description of a secret: a word that mixes letters and digits, or whatever it "defaults to".
_NAMED_VALUE = r"(?i)(?<=defaults to )\S*[^\s.,]|(?<=default is )\S*[^\s.,]|\b(?=[a-z]{0,40}\d)(?=\d{0,40}[a-z])[a-z\d]{8,}\b"
_SMALLEST_PIN = 1000
_SHORTEST_SECRET = 4


def is_harmless(value: Any, context: Secrecy = Secrecy.NONE) -> bool:
    """`context` is what the names above the value say about it."""
    if isinstance(value, dict):
        context = _labelled(value, context)
        return all(
            _is_a_name(key) and is_harmless(each, max(context, secrecy(key))) for key, each in value.items()
        )
    if isinstance(value, list):
        return all(is_harmless(each, context) for each in value)
    if isinstance(value, str):
        return not value or (context is Secrecy.NONE and _is_plain(value))
    return not isinstance(value, int) or context is not Secrecy.LIKELY or value < _SMALLEST_PIN


def without(prose: str, withheld: Any) -> str:
    """Text often repeats a value that was withheld, as in "Defaults to X"."""
    if isinstance(withheld, (dict, list)):
        for each in withheld.values() if isinstance(withheld, dict) else withheld:
            prose = without(prose, each)
    elif (
        isinstance(withheld, (str, int))
        and len(str(withheld)) >= _SHORTEST_SECRET
        and not _is_a_word(withheld)
    ):
        return prose.replace(str(withheld), REDACTED)
    return prose


def _is_a_word(value: str | int) -> bool:
    return isinstance(value, bool) or (isinstance(value, str) and _is_plain(value))


def of_schema(schema: Any) -> tuple[Any, list[str]]:
    """What may be recorded of a normalised schema, and the paths of what may not."""
    withheld: list[str] = []
    return _schema(schema, Secrecy.NONE, "", withheld, _secret_parts(schema)), sorted(set(withheld))


def _secret_parts(root: Any) -> dict[str, Secrecy]:
    """By name, the definitions that a secret parameter refers to, directly or through others."""
    found: dict[str, Secrecy] = {}
    if not isinstance(root, dict) or not (root.get("$defs") or root.get("definitions")):
        return found
    definitions = {
        name: each
        for key in ("$defs", "definitions")
        if isinstance(root.get(key), dict)
        for name, each in root[key].items()
    }
    pending = [(root, Secrecy.NONE)]
    while pending:
        node, context = pending.pop()
        if isinstance(node, list):
            pending += [(each, context) for each in node]
        elif isinstance(node, dict):
            pending += [(each, max(context, _of_parameter(key))) for key, each in node.items()]
            name = str(node.get("$ref")).rpartition("/")[2]
            if name in definitions and context > found.get(name, Secrecy.NONE):
                found[name] = context
                pending.append((definitions[name], context))
    return found


def _of_parameter(name: str) -> Secrecy:
    """In free text "pin" is mostly a verb, but a parameter of that name is a number to keep secret."""
    return (
        Secrecy.LIKELY
        if re.search(r"(?:^|_)(?:pin|otp)(?:_?[Cc]ode)?$|[a-z]Pin$|^PIN$", name)
        else secrecy(name)
    )


def _schema(
    schema: Any, context: Secrecy, path: str, withheld: list[str], referred: Mapping[str, Secrecy] = {}
) -> Any:
    if isinstance(schema, list):
        return [_schema(each, context, path, withheld) for each in schema]
    if not isinstance(schema, dict):
        return scrub(schema) if isinstance(schema, str) else schema
    context = Secrecy.LIKELY if schema.get("writeOnly") is True else _labelled(schema, context)
    kept: dict[str, Any] = {}
    marked = []
    for key, value in schema.items():
        is_whole = True
        if key in MAPS and isinstance(value, dict):
            start = path if key == "properties" else f"{path}{key}."
            kept[key] = {
                name: _schema(
                    each,
                    max(context, _of_parameter(name), referred.get(name, context)),
                    f"{start}{name}.",
                    withheld,
                )
                for name, each in value.items()
                if scrub(name) == name
            }
            is_whole = len(kept[key]) == len(value)
        elif key in _PROSE and isinstance(value, str):
            doubtful = [
                schema[each] for each in DATA if each in schema and not _may_keep(each, schema, context)
            ]
            doubtful += re.findall(_NAMED_VALUE, value) if context is Secrecy.LIKELY else ()
            kept[key] = scrub(without(value, doubtful))
            is_whole = kept[key] == value
        elif _holds_schemas(key, value):
            kept[key] = _schema(value, max(context, secrecy(key)), f"{path}{key}.", withheld)
            if key in UNORDERED and isinstance(value, list):
                kept[key].sort(key=canonical_json)  # the order must not depend on what was withheld
        elif key != MARKER and _may_keep(key, schema, context):
            kept[key] = value
        else:
            is_whole = False
        if not is_whole:
            marked.append(key if _is_a_name(key) else REDACTED)
    withheld += [path + key for key in marked]
    return {**kept, MARKER: sorted(marked)} if marked else kept


def _holds_schemas(key: str, value: Any) -> bool:
    """A vendor's extension that holds an object is read as one too, so that only its doubtful keys go."""
    if key in _SUBSCHEMAS and isinstance(value, list):
        return all(isinstance(each, (dict, bool)) for each in value)
    return isinstance(value, dict) and key not in (*DATA, *_NAMING, MARKER) and _is_a_name(key)


def _may_keep(key: str, schema: dict[str, Any], context: Secrecy) -> bool:
    value = schema[key]
    if key in _NAMING:
        names = value if isinstance(value, list) else [value]
        return all(scrub(each) == each if isinstance(each, str) else is_harmless(each) for each in names)
    if key == "pattern" and isinstance(value, str):
        is_literal = not re.search(r"[\[{*+]|\\[dwsS]", value)
        return _is_a_name(re.sub(r"\[[^\[\]]*\]", " ", value)) and not (is_literal and context)
    if key in ("enum", "const"):
        return _are_choices(value if key == "enum" and isinstance(value, list) else [value], context)
    if key in DATA:
        choices = schema["enum"] if isinstance(schema.get("enum"), list) else [schema.get("const")]
        return is_harmless(value, context) or (value in choices and _are_choices(choices, context))
    # A bound such as maxLength is no secret, whatever it bounds.
    own = secrecy(key)
    return _is_a_name(key) and is_harmless(value, own if isinstance(value, int) else max(context, own))


def _are_choices(values: list[Any], context: Secrecy) -> bool:
    """Several values are a menu. A single one may be a credential that the schema pins."""
    texts = [each for each in values if isinstance(each, str)]
    if not is_harmless([each for each in values if not isinstance(each, str)], context):
        return False
    if context is Secrecy.NONE and len(texts) > 1:
        return all(scrub(each) == each for each in texts)
    if context is Secrecy.LIKELY:
        return not any(texts) or (len(texts) > 1 and all(map(_is_plain, texts)))
    # Constants are often written in capitals.
    return all(_is_plain(each.lower() if each.isupper() else each) and scrub(each) == each for each in texts)


def _labelled(fields: dict[str, Any], context: Secrecy) -> Secrecy:
    labels = [fields[key] for key in _LABELS if isinstance(fields.get(key), str)]
    return max([context, *map(secrecy, labels)])


def _is_plain(text: str) -> bool:
    return is_plain(text) and scrub(text) == text


def _is_a_name(text: str) -> bool:
    return scrub(text) == text and not looks_random(text)
