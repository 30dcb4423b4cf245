"""Whether a tool's new parameter schema refuses a call that the old one took."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from harness_inspector.diff.model import Impact
from harness_inspector.snapshot.values import canonical_json, same_value

Schema = dict[str, Any]

_LOWER_BOUNDS = ("minLength", "minItems", "minProperties")
_UPPER_BOUNDS = ("maxLength", "maxItems", "maxProperties")
# Adding one of these narrows. Whether changing it does would take a solver.
_CONSTRAINTS = ("pattern", "format", "multipleOf", "uniqueItems")
_TOO_INTRICATE = (
    *("allOf", "not", "if", "then", "else", "contains", "prefixItems", "patternProperties", "propertyNames"),
    *("dependencies", "dependentRequired", "dependentSchemas", "unevaluatedProperties", "$ref"),
)
_ANNOTATIONS = ("title", "description", "default", "examples")
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_MOST_STEPS = 50_000
_MOST_REASONS_NAMED = 3


def impact(old: Any, new: Any) -> Impact:
    try:
        found = _Comparison(old, new).narrowings(old, new, "")
    except (RecursionError, LookupError, TypeError, AttributeError, ValueError):
        return Impact(why="the schema is malformed or too intricate to judge", undecided=True)
    breaking = [each for each in found if each.breaking]
    reasons = list(dict.fromkeys(each.why for each in breaking or found))
    more = len(reasons) - _MOST_REASONS_NAMED
    why = "; ".join(reasons[:_MOST_REASONS_NAMED]) + f"; and {more} more" * (more > 0)
    return Impact(bool(breaking), why, bool(found and not breaking))


def output_impact(old: Any, new: Any) -> Impact:
    return impact(new, old)


class _Comparison:
    def __init__(self, old_root: Any, new_root: Any) -> None:
        self._roots = old_root, new_root
        self._open_references: set[tuple[Any, Any]] = set()
        self._steps = 0

    def narrowings(self, old: Any, new: Any, path: str) -> list[Impact]:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise RecursionError
        if old is False or new is True or _is_unchanged(old, new):
            return []
        if new is False:
            return [Impact(True, f"{path or 'the input'} is no longer accepted")]
        old = {} if old is True else old
        references = old.get("$ref"), new.get("$ref")
        if references in self._open_references:
            return []  # a recursive type, which is being judged further up
        if any(references):
            self._open_references.add(references)
        found = self._of_alternatives(_followed(old, self._roots[0]), _followed(new, self._roots[1]), path)
        self._open_references.discard(references)
        return found

    def _of_alternatives(self, old: Schema, new: Schema, path: str) -> list[Impact]:
        """Each form that was accepted needs a form that still accepts it."""
        old_forms, new_forms = _forms(old), _forms(new)
        if old_forms == [old] and new_forms == [new]:
            if old.get("type") == "null":  # bounds and parts say nothing of null
                new = {key: new[key] for key in ("type", "enum", "const", *_TOO_INTRICATE) if key in new}
            return [*_of_own_keywords(old, new, path or "the input"), *self._of_parts(old, new, path)]
        found = []
        # oneOf refuses a value that two of its forms accept.
        types = [_one_type(each) for each in new_forms] if "oneOf" in new else []
        if ("any" in types or len(set(types)) < len(types)) and not same_value(
            old.get("oneOf"), new["oneOf"]
        ):
            found.append(Impact(why=f"{path or 'the input'} has another oneOf", undecided=True))
        for form in old_forms:
            attempts = [self.narrowings(form, each, path) for each in new_forms]
            found += min(attempts, key=lambda attempt: (sum(each.breaking for each in attempt), len(attempt)))
        return found

    def _of_parts(self, old: Schema, new: Schema, path: str) -> Iterator[Impact]:
        prefix = f"{path}." if path else ""
        for name in new.get("required", ()):
            if name not in old.get("required", ()):
                yield Impact(True, f"{prefix}{name} is now required")
        properties = new.get("properties", {})
        for name, schema in old.get("properties", {}).items():
            if name in properties:
                yield from self.narrowings(schema, properties[name], prefix + name)
            else:
                yield Impact(True, f"{prefix}{name} was removed")
        for key, part in (("items", f"{path}[]"), ("additionalProperties", f"{prefix}*")):
            if key in new:
                yield from self.narrowings(old.get(key, True), new[key], part)


def _is_unchanged(old: Any, new: Any) -> bool:
    """The same reference may now point to something else."""
    return same_value(old, new) and '"$ref"' not in canonical_json(new)


def _both(one: Schema, other: Schema) -> Schema:
    """A schema with the rules of both. Two values for one rule would take a solver, and raise ValueError."""
    merged = {**one, **other}
    for key in one.keys() & other.keys():
        if key == "required":
            merged[key] = [*one[key], *other[key]]
        elif key == "properties":
            merged[key] = {
                name: _both(one[key].get(name, {}), other[key].get(name, {}))
                for name in {**one[key], **other[key]}
            }
        elif key not in _ANNOTATIONS and not same_value(one[key], other[key]):
            raise ValueError(key)
    return merged


def _one_type(schema: Any) -> str:
    name = schema.get("type") if schema else None
    return name.replace("integer", "number") if isinstance(name, str) else "any"


def _followed(schema: Schema, root: Any) -> Schema:
    """The schema with a reference inside its own document replaced by what it points to."""
    seen = []
    while (reference := schema.get("$ref", "")).startswith("#") and reference not in seen:
        seen.append(reference)
        target = root
        for step in reference.split("/")[1:]:
            target = target[
                int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")
            ]
        schema = _both(target, {key: value for key, value in schema.items() if key != "$ref"})
    return schema


def _forms(schema: Schema) -> list[Any]:
    # Generators wrap a reference in an allOf of one, to give it a description.
    unions = ["anyOf", "oneOf"] + ["allOf"] * (len(schema.get("allOf", ())) == 1)
    key = next((key for key in unions if key in schema), None)
    if key:
        shared = {name: value for name, value in schema.items() if name != key}
        return [each is not False and _both(shared, {} if each is True else each) for each in schema[key]]
    if isinstance(schema.get("type"), list):
        return [_as_type(schema, each) for each in schema["type"]]
    if schema.get("nullable") is True:
        return [{**schema, "nullable": False}, {"type": "null"}]
    return [schema]


def _as_type(schema: Schema, name: str) -> Any:
    values = _values(schema)
    if values is None:
        return {**schema, "type": name}
    fitting = [value for value in values if _fits(_type_of(value), name)]
    return {**schema, "type": name, "enum": fitting} if fitting else False


def _of_own_keywords(old: Schema, new: Schema, name: str) -> Iterator[Impact]:
    before, after = _values(old), _values(new)
    old_types = {old.get("type", "any")} if before is None else set(map(_type_of, before))
    if "type" in new and not all(_fits(each, new["type"]) for each in old_types):
        yield Impact(True, f"{name} no longer takes {old.get('type', 'any type')}")
    if after is not None and before is None:
        yield Impact(True, f"{name} is now limited to a list of values")
    elif after is not None and before is not None:
        allowed = set(map(canonical_json, after))
        lost = [each for each in map(canonical_json, before) if each not in allowed]
        yield from [Impact(True, f"{name} no longer takes {', '.join(lost):.80}")] if lost else ()

    narrower = [key for key in _LOWER_BOUNDS if new.get(key, 0) > old.get(key, 0)]
    narrower += [key for key in _UPPER_BOUNDS if key in new and (key not in old or new[key] < old[key])]
    narrower += [
        key
        for key, sign in (("minimum", 1), ("maximum", -1))
        if _edge(new, key, sign) > _edge(old, key, sign)
    ]
    narrower += [key for key in _CONSTRAINTS if new.get(key) and not old.get(key)]
    yield from (Impact(True, f"{name} has a stricter {key}") for key in narrower)
    for key in (*_CONSTRAINTS, *_TOO_INTRICATE):
        if (
            new.get(key, False) is not False
            and key not in narrower
            and not _is_unchanged(old.get(key), new[key])
        ):
            yield Impact(why=f"{name} has another {key}", undecided=True)


def _edge(schema: Schema, key: str, sign: int) -> tuple[float, bool]:
    """How tight a numeric bound is. Draft 4 marks it exclusive with a flag, and later drafts with a number."""
    exclusive = schema.get(f"exclusive{key.title()}", False)
    edges = [(sign * schema[key], exclusive is True)] if key in schema else []
    edges += [] if isinstance(exclusive, bool) else [(sign * exclusive, True)]
    return max(edges, default=(float("-inf"), False))


def _values(schema: Schema) -> list[Any] | None:
    if "const" in schema:
        return [schema["const"]]
    values: list[Any] | None = schema.get("enum", [None] if schema.get("type") == "null" else None)
    return values


def _type_of(value: Any) -> str:
    return _JSON_TYPES.get(type(value), "null")


def _fits(narrow: str, wide: str) -> bool:
    return narrow == wide or (narrow, wide) == ("integer", "number")
