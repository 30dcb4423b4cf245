"""Reads a JSON Schema of any draft into a graph, by allowlist: a keyword that is not understood stays `unread`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import unquote, urljoin

from harness_inspector.snapshot.values import canonical_json

# "number" stands for those with a fraction, so that each value is of exactly one kind.
KINDS = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
WITHHELD = "withheld"  # in place of JSON text, so it equals no value

_ANNOTATIONS = frozenset(
    ("title", "description", "markdownDescription", "$comment", "examples", "example", "externalDocs")
) | {"deprecated", "enumNames", "enumTitles", "enumDescriptions", "propertyOrdering", "$schema"}
# What these hold counts only where a reference leads to it.
_DEFINITIONS = ("$defs", "definitions")
_ONE_SCHEMA = ("items", "additionalProperties", "propertyNames", "contains", "not", "if")
_LISTS_OF_SCHEMAS = ("allOf", "anyOf", "oneOf", "prefixItems")
_MAPS_OF_SCHEMAS = ("properties", "patternProperties", "dependentSchemas")
_UNEVALUATED = ("unevaluatedProperties", "unevaluatedItems")
_DYNAMIC_REFERENCES = ("$dynamicRef", "$recursiveRef")
_NEEDS = {"then": "if", "else": "if", "minContains": "contains", "maxContains": "contains"}
# Schemas that apply to some values only, and that forms do not take apart.
_CONDITIONAL = (
    "if",
    "then",
    "else",
    "not",
    "dependentSchemas",
    "contains",
    "patternProperties",
    *_UNEVALUATED,
)


class TooIntricate(Exception):
    pass


class Node:
    """One schema. Its keywords are spelled as in draft 2020-12, and `const` is an `enum` of one."""

    def __init__(self, **rules: Any) -> None:
        self.rules = rules  # the keywords that hold no schema
        self.parts: dict[str, dict[str, Node]] = {}  # those that do, by name or index
        self.unread: dict[str, str] = {}  # unknown, malformed and withheld keywords, with their JSON text
        self.default: str | None = None
        self.description = ""  # for reports; it is never compared

    def part(self, keyword: str) -> Node | None:
        return self.named(keyword).get("")

    def named(self, keyword: str) -> dict[str, Node]:
        return self.parts.get(keyword, {})

    def children(self, keywords: Iterable[str]) -> list[Node]:
        return [child for keyword in keywords for child in self.named(keyword).values()]

    @property
    def takes_anything(self) -> bool:
        return not (self.rules or self.parts or self.unread)

    @property
    def takes_nothing(self) -> bool:
        return self.rules.get("type") == frozenset()


ANYTHING = Node()
NOTHING = Node(type=frozenset())


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


_WELL_FORMED: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), _is_number),
    **{
        end + counted: lambda value: type(value) is int and value >= 0
        for end in ("min", "max")
        for counted in ("Length", "Items", "Properties", "Contains")
    },
    **dict.fromkeys(
        ("pattern", "format", "contentEncoding", "contentMediaType"), lambda value: isinstance(value, str)
    ),
    **dict.fromkeys(("uniqueItems", "nullable"), lambda value: isinstance(value, bool)),
    "multipleOf": lambda value: _is_number(value) and value > 0,
    "required": _is_names,
    "dependentRequired": lambda value: isinstance(value, dict) and all(map(_is_names, value.values())),
}


class Document:
    def __init__(self, schema: Any) -> None:
        self._nodes: dict[int, Node] = {}
        self._resources: dict[str, Any] = {}
        self._anchors: dict[tuple[str, str], Node] = {}
        self._references: list[tuple[Node, str, str, str]] = []
        self._schema = json.loads(json.dumps(schema), parse_float=_number, parse_constant=str)
        self.root = self._read(self._schema, "")
        for reference in self._references:  # it grows as their targets are read
            self._link(*reference)

    def conditional_names(self) -> set[str]:
        """The properties that are named under a condition, at any depth."""
        starts = [child for node in self._nodes.values() for child in node.children(_CONDITIONAL)]
        return {name for node in _reachable(starts) for name in names_in(node)}

    def _read(self, schema: Any, base: str) -> Node:
        if isinstance(schema, bool):
            return ANYTHING if schema else NOTHING
        node = Node()
        if not isinstance(schema, dict):
            node.unread["schema"] = canonical_json(schema)
            return node
        if id(schema) in self._nodes:
            return self._nodes[id(schema)]
        self._nodes[id(schema)] = node
        if isinstance(schema.get("description"), str):
            node.description = schema["description"]
        keywords = _in_latest_draft(schema)
        base = self._register(node, schema, keywords, base)
        withheld = keywords.pop("x-withheld") if _is_names(keywords.get("x-withheld")) else []
        for keyword, value in keywords.items():
            idle = keyword in _NEEDS and _NEEDS[keyword] not in keywords
            if idle or not (_read_rule(node, keyword, value) or self._read_part(node, keyword, value, base)):
                node.unread[keyword] = canonical_json(value)
        node.unread.update((keyword, WITHHELD) for keyword in withheld if keyword not in _ANNOTATIONS)
        node.default = node.unread.pop("default", None)
        return node

    def _register(self, node: Node, schema: Any, keywords: dict[str, Any], base: str) -> str:
        """Takes out the keywords that name the schema, and returns the base of its references."""
        identifier, *anchors = (
            keywords.pop(keyword) if isinstance(keywords.get(keyword), str) else ""
            for keyword in ("$id", "$anchor", "$dynamicAnchor")
        )
        base, fragment = _resolved(identifier, base)
        self._resources.setdefault(base, schema)
        for name in filter(None, (fragment, *anchors)):
            if self._anchors.setdefault((base, name), node) is not node:
                raise TooIntricate
        return base

    def _read_part(self, node: Node, keyword: str, value: Any, base: str) -> bool:
        if keyword in ("$ref", *_DYNAMIC_REFERENCES) and isinstance(value, str):
            self._references.append((node, keyword, value, base))
            return True
        if keyword in (*_ONE_SCHEMA, *_UNEVALUATED, "then", "else") and isinstance(value, (dict, bool)):
            schemas = {"": value}
        elif keyword in _LISTS_OF_SCHEMAS and isinstance(value, list) and value:
            schemas = {str(index): each for index, each in enumerate(value)}
        elif keyword in (*_MAPS_OF_SCHEMAS, *_DEFINITIONS) and isinstance(value, dict):
            schemas = value
        else:
            return False
        parts = {name: self._read(each, base) for name, each in schemas.items()}
        if parts and keyword not in _DEFINITIONS:
            node.parts[keyword] = parts
        return True

    def _link(self, node: Node, keyword: str, reference: str, base: str) -> None:
        # Within one resource a dynamic reference is a plain one. Among several, it depends on the way there.
        if keyword in _DYNAMIC_REFERENCES and len(self._resources) > 1:
            raise TooIntricate
        target = self._target(*_resolved(reference, base))
        if target:
            parts = node.parts.setdefault("allOf", {})
            parts[keyword] = target
        else:
            node.unread[keyword] = canonical_json(reference)

    def _target(self, base: str, fragment: str) -> Node | None:
        if fragment and not fragment.startswith("/"):
            return self._anchors.get((base, fragment))
        try:
            schema = self._resources[base]
            for step in fragment.split("/")[1:]:
                name = step.replace("~1", "/").replace("~0", "~")
                schema = schema[int(name) if isinstance(schema, list) else name]
        except (LookupError, TypeError, ValueError):
            return None
        return self._read(schema, base)


def names_in(node: Node) -> list[str]:
    dependent = node.rules.get("dependentRequired", {})
    return [
        *node.named("properties"),
        *node.named("dependentSchemas"),
        *node.rules.get("required", ()),
        *(name for first, others in dependent.items() for name in (first, *others)),
    ]


def _reachable(starts: list[Node]) -> Iterator[Node]:
    pending, seen = list(starts), set()
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            pending += node.children(node.parts)
            yield node


def _number(text: str) -> float:
    """To JSON Schema, 1.0 is the integer 1."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _resolved(reference: str, base: str) -> tuple[str, str]:
    address, _, fragment = reference.partition("#")
    try:
        return urljoin(base, address), unquote(fragment)
    except ValueError:
        raise TooIntricate from None


def _in_latest_draft(schema: dict[str, Any]) -> dict[str, Any]:
    keywords = {keyword: value for keyword, value in schema.items() if keyword not in _ANNOTATIONS}
    for bound in ("minimum", "maximum"):
        flag = f"exclusive{bound.title()}"
        if isinstance(keywords.get(flag), bool) and bound in keywords and keywords.pop(flag):
            keywords[flag] = keywords.pop(bound)
    if isinstance(keywords.get("items"), list) and "prefixItems" not in keywords:
        keywords["prefixItems"] = keywords["items"]
        keywords["items"] = keywords.pop("additionalItems", True)
    later = {"dependentRequired": True, "dependentSchemas": False}
    if isinstance(keywords.get("dependencies"), dict) and not later.keys() & keywords.keys():
        entries = keywords.pop("dependencies").items()
        for keyword, holds_lists in later.items():
            keywords[keyword] = {
                name: each for name, each in entries if isinstance(each, list) == holds_lists
            }
    return keywords


def _read_rule(node: Node, keyword: str, value: Any) -> bool:
    if keyword == "type":
        names = value if isinstance(value, list) else [value]
        if not _is_names(names) or not set(names) <= set(KINDS.values()):
            return False
        node.rules["type"] = frozenset([*names, "integer"] if "number" in names else names)
    elif keyword == "const" or (keyword == "enum" and isinstance(value, list)):
        values = {
            canonical_json(each): KINDS[type(each)] for each in (value if keyword == "enum" else [value])
        }
        earlier = node.rules.get("enum", values)
        node.rules["enum"] = {text: kind for text, kind in values.items() if text in earlier}
    elif keyword in _WELL_FORMED and _WELL_FORMED[keyword](value):
        node.rules[keyword] = value
    else:
        return False
    return True


class Sameness:
    """Whether two schemas say the same but for annotations, wherever their references lead."""

    def __init__(self) -> None:
        self._known: dict[tuple[Node, Node], bool] = {}

    def __call__(self, first: Node, second: Node) -> bool:
        pending, seen = [(first, second)], set()
        while pending:
            one, other = pair = pending.pop()
            if pair in seen or self._known.get(pair):
                continue
            if pair in self._known or _outline(one) != _outline(other):
                self._known[first, second] = False
                return False
            seen.add(pair)
            for keyword, parts in one.parts.items():
                pending += ((part, other.parts[keyword][name]) for name, part in parts.items())
        self._known.update(dict.fromkeys(seen, True))
        return True


def _outline(node: Node) -> tuple[Any, ...]:
    return (
        node.rules,
        node.unread,
        node.default,
        {keyword: each.keys() for keyword, each in node.parts.items()},
    )
