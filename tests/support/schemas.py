"""Random JSON Schemas, changes to them, and values that they allow. `jsonschema` alone says what is valid."""

import copy
import re

from jsonschema import Draft202012Validator, ValidationError, validators

NAMES = ["a", "b", "c", "xa"]
NUMBERS = [-1, 0, 0.5, 1, 1.5, 2, 3, 4, 6]
SCALARS = [None, True, False, *NUMBERS, "", "a", "b", "ab", "xab", "1.2.3.4"]
CONSTANTS = [*SCALARS, [], [1], {}, {"a": 1}]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]
PATTERNS = ["^a", "b$", "^x", "^(a|b)$"]
REFERENCES = ["#/$defs/one", "#/$defs/two", "#first"]

_ONE = [
    "items",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "unevaluatedItems",
    "propertyNames",
]
_IN_PLACE = ["not", "if", "then", "else"]
_LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"]
_MAPS = ["properties", "patternProperties", "dependentSchemas", "$defs"]
_OF_TYPE = {
    "null": [],
    "boolean": ["const"],
    "integer": ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "enum"],
    "number": ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
    "string": ["minLength", "maxLength", "pattern", "format", "enum"],
    "array": [
        "items",
        "prefixItems",
        "minItems",
        "maxItems",
        "uniqueItems",
        "contains",
        "minContains",
        "maxContains",
        "unevaluatedItems",
    ],
    "object": [
        "properties",
        "required",
        "required",
        "additionalProperties",
        "additionalProperties",
        "patternProperties",
        "propertyNames",
        "minProperties",
        "maxProperties",
        "dependentRequired",
        "dependentSchemas",
        "unevaluatedProperties",
    ],
}
_OF_ANY_TYPE = [
    "type",
    "enum",
    "const",
    "allOf",
    "anyOf",
    "anyOf",
    "oneOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "$ref",
    "$ref",
    "default",
    "description",
]


KEYWORDS = sorted({*_OF_ANY_TYPE, *(each for own in _OF_TYPE.values() for each in own)})


def random_document(random):
    definitions = {name: _schema(random, 1, refer=False) for name in ("one", "two")}
    definitions["one"]["$anchor"] = "first"
    if random.random() < 0.2:
        definitions["two"] = {
            "type": "object",
            "properties": {"a": _schema(random, 0), "b": {"$ref": "#/$defs/two"}},
        }
    return {**_schema(random, 2, "object"), "$defs": definitions}


def _schema(random, depth, kind=None, refer=True):
    if not kind and refer and random.random() < 0.15:
        return {"$ref": random.choice(REFERENCES)}
    kind = kind or random.choice(TYPES + ["object", "array"] * 2 if depth > 0 else TYPES[:5])
    schema = {"type": kind} if random.random() < 0.85 else {}
    if kind == "object":
        _set(random, schema, "properties", depth, refer)
    for _ in range(random.randint(0, 2)):
        _set(random, schema, _keyword(random, schema, depth), depth, refer)
    return schema


def _keyword(random, schema, depth):
    kind = schema.get("type")
    own = _OF_TYPE[kind if isinstance(kind, str) else random.choice(TYPES)]
    if own and random.random() < 0.65:
        return random.choice(own)
    return random.choice(_OF_ANY_TYPE) if depth > 0 else "description"


def _set(random, schema, keyword, depth, refer):
    def part(kind=None):
        return random.random() < 0.5 if random.random() < 0.05 else _schema(random, depth - 1, kind, refer)

    def branch():
        kind = schema.get("type")
        if random.random() < 0.15:
            return {"const": random.choice(SCALARS)}
        if kind == "object" and random.random() < 0.3:
            return {"properties": {"c": {"const": random.choice(SCALARS)}, "a": part()}, "required": ["c"]}
        return part(kind if isinstance(kind, str) else None)

    def some(choices, most=2):
        return random.sample(choices, random.randint(1, most))

    makers = {
        "type": lambda: random.choice([random.choice(TYPES), some(TYPES, 3)]),
        "enum": lambda: some(CONSTANTS, 8),
        "const": lambda: random.choice(CONSTANTS),
        "default": lambda: random.choice(SCALARS),
        "description": lambda: random.choice(NAMES),
        "multipleOf": lambda: random.choice([0.5, 1, 2, 3, 4]),
        "pattern": lambda: random.choice(PATTERNS),
        "format": lambda: random.choice(["ipv4", "email"]),
        "uniqueItems": lambda: random.random() < 0.7,
        "required": lambda: some(NAMES),
        "dependentRequired": lambda: {random.choice(NAMES): some(NAMES)},
        "dependentSchemas": lambda: {random.choice(NAMES): part("object")},
        "properties": lambda: {name: part() for name in some(NAMES, 3)},
        "patternProperties": lambda: {random.choice(PATTERNS): part()},
        "propertyNames": lambda: part("string"),
        "prefixItems": lambda: [part() for _ in some(NAMES)],
        "$ref": lambda: random.choice(REFERENCES),
        **dict.fromkeys(["items", "contains"], part),
        **dict.fromkeys(_ONE[2:5], lambda: random.random() < 0.5 and part()),
        **dict.fromkeys(_IN_PLACE, branch),
        **dict.fromkeys(_LISTS[:3], lambda: [branch() for _ in some(NAMES, 3)]),
    }
    if keyword in makers:
        if refer or keyword != "$ref":
            schema[keyword] = makers[keyword]()
    else:
        schema[keyword] = random.choice(NUMBERS) if keyword.endswith("imum") else random.randint(0, 3)
    companion = {
        "if": "then",
        "then": "if",
        "else": "if",
        "minContains": "contains",
        "maxContains": "contains",
    }
    if keyword in companion and companion[keyword] not in schema:
        _set(random, schema, companion[keyword], depth, refer)


def _places(schema, refer=True):
    """Each schema within, and whether it may refer to a definition without making an endless loop."""
    if isinstance(schema, dict):
        yield schema, refer
        for keyword, value in schema.items():
            if keyword in _ONE + _IN_PLACE:
                yield from _places(value, refer)
            elif keyword in _LISTS + _MAPS:
                for each in value if isinstance(value, list) else value.values():
                    yield from _places(each, refer and keyword != "$defs")


def changed(random, document):
    document = copy.deepcopy(document)
    for _ in range(random.choice([1, 1, 2, 3])):
        text = repr(document)
        idle = [
            name
            for name, each in document["$defs"].items()
            if f"/{name}" not in text and "#first" not in text
        ]
        unused = {id(each) for name in idle for each, _ in _places(document["$defs"][name])}
        schema, refer = random.choice([each for each in _places(document) if id(each[0]) not in unused])
        keywords = [each for each in schema if each not in ("$defs", "$anchor")]
        how = random.choice(["add", "add", "drop", "redo", "grow", "shrink", "wrap"]) if keywords else "add"
        collections = [each for each in keywords if each in [*_LISTS, *_MAPS, "enum", "required"]]
        if how == "drop":
            del schema[random.choice(keywords)]
        elif how == "redo":
            _set(random, schema, random.choice(keywords), 1, refer)
        elif how == "wrap":
            moved = {each: schema.pop(each) for each in keywords if random.random() < 0.8}
            schema[random.choice(_LISTS[:3])] = [
                moved,
                *(_schema(random, 0, refer=refer) for _ in range(random.randint(0, 1))),
            ]
        elif how == "add" or not collections:
            _set(random, schema, _keyword(random, schema, 1), 1, refer)
        else:
            _resize(random, schema, random.choice(collections), how == "grow", refer)
    return document


def with_keyword(random, keyword):
    """A schema whose one parameter the keyword applies to, without it and with it."""
    kind = random.choice([kind for kind, own in _OF_TYPE.items() if keyword in own] or TYPES)
    parameter = {**_schema(random, 1, kind), "type": kind}
    parameter.pop(keyword, None)
    if keyword.startswith("unevaluated"):
        _set(random, parameter, random.choice(["allOf", "anyOf", "if"]), 1, True)
    definitions = random_document(random)["$defs"]
    without = {"type": "object", "properties": {"a": parameter}, "required": ["a"], "$defs": definitions}
    including = copy.deepcopy(without)
    _set(random, including["properties"]["a"], keyword, 1, True)
    return without, including


def random_change(random, seed, widening):
    """Every other change adds or drops the next keyword in turn, so that the rare ones are met too."""
    if seed % 2:
        old = random_document(random)
        return old, changed(random, old)
    without, including = with_keyword(random, KEYWORDS[seed // 2 % len(KEYWORDS)])
    return (including, without) if widening else (without, including)


def _resize(random, schema, keyword, grow, refer):
    before = schema[keyword]
    if grow:
        _set(random, schema, keyword, 1, refer)
        more = schema[keyword]
        if isinstance(before, dict):
            schema[keyword] = {**more, **before}
        else:
            schema[keyword] = before + [each for each in more[:1] if each not in before]
    elif len(before) > 1:
        del before[random.choice(list(before)) if isinstance(before, dict) else random.randrange(len(before))]


def validator(document):
    return Draft202012Validator(document, format_checker=Draft202012Validator.FORMAT_CHECKER)


def reader(document):
    """A caller that skips the fields that it does not know, even where the schema ruled them out."""
    strict = validator(document)

    def unless_closed(keyword):
        def check(own, value, instance, schema):
            return () if value is False else strict.VALIDATORS[keyword](own, value, instance, schema)

        return check

    def exactly(keyword):
        return lambda _, *arguments: strict.VALIDATORS[keyword](strict, *arguments)

    def one_of(own, branches, instance, schema):
        if sum(strict.evolve(schema=each).is_valid(instance) for each in branches) > 1:
            yield ValidationError("ambiguous")
        yield from strict.VALIDATORS["anyOf"](own, branches, instance, schema)

    keywords = {each: unless_closed(each) for each in ("additionalProperties", "unevaluatedProperties")}
    keywords |= {each: exactly(each) for each in ("not", "if", "contains")} | {"oneOf": one_of}
    return validators.extend(Draft202012Validator, keywords)(document, format_checker=strict.format_checker)


def values_of(random, document, count, declared_only):
    """Valid values. With `declared_only`, an object has only the properties that its chosen branches name,
    unless it is a map, or is nested and names none."""
    checker = validator(document)

    def flattened(schema):
        if not isinstance(schema, dict):
            return []
        parts = [
            *schema.get("allOf", ()),
            *(random.choice(schema[each]) for each in _LISTS[1:3] if each in schema),
        ]
        if "$ref" in schema:
            parts.append(document["$defs"]["two" if schema["$ref"].endswith("two") else "one"])
        chosen.extend(parts)
        return [schema, *(each for part in parts for each in flattened(part))]

    def draw(schemas, depth):
        nonlocal chosen
        for _ in range(3):
            chosen = must_hold = list(schemas)
            value = attempt([each for schema in schemas for each in flattened(schema)], depth)
            if all(checker.evolve(schema=each).is_valid(value) for each in must_hold):
                return value
        raise LookupError

    def attempt(flat, depth):
        for each in flat:
            if "const" in each or "enum" in each:
                return random.choice(each.get("enum") or [each.get("const")])
        kinds = next((each["type"] for each in flat if "type" in each), TYPES)
        kind = kinds if isinstance(kinds, str) else random.choice(kinds)
        size = random.randint(0, 3) if depth < 3 else 0
        if kind == "array":
            items = [draw(_item_schemas(flat, index), depth + 1) for index in range(size)]
            return items + items[:1] if random.random() < 0.1 else items
        if kind == "object":
            names = _declared(flat, depth) if declared_only else [*NAMES, "z"]
            names = random.sample(names, min(size, len(names))) + [
                name for each in flat for name in each.get("required", ())
            ]
            return {
                name: draw(_member_schemas(flat, name), depth + 1)
                for name in dict.fromkeys(names)
                if depth < 5
            }
        return random.choice(
            [each for each in [*SCALARS, -5, 9, -2.5, 7.25, "abab"] if checker.is_type(each, kind)]
        )

    chosen, found = [], []
    for _ in range(count):
        try:
            found.append(draw([document], 0))
        except LookupError:
            continue
    return found


def _item_schemas(flat, index):
    found = []
    for each in flat:
        if index < len(each.get("prefixItems", ())):
            found.append(each["prefixItems"][index])
        elif "items" in each:
            found.append(each["items"])
    return found or [each.get("unevaluatedItems", True) for each in flat]


def _member_schemas(flat, name):
    found = []
    for each in flat:
        own = [
            part for pattern, part in each.get("patternProperties", {}).items() if re.search(pattern, name)
        ]
        own += [part for other, part in each.get("properties", {}).items() if other == name]
        if not own and "additionalProperties" in each:
            own.append(each["additionalProperties"])
        found += own
    return found or [each.get("unevaluatedProperties", True) for each in flat]


def _declared(flat, depth):
    rests = [each.get(keyword) for each in flat for keyword in _ONE[2:4]]
    is_map = any(isinstance(rest, dict) and rest.keys() - {"description", "default"} for rest in rests)
    if is_map or (depth and not any("properties" in each for each in flat)):
        return [*NAMES, "z"]
    branches = [
        each[keyword]
        for each in flat
        for keyword in _IN_PLACE
        if isinstance(each.get(keyword), dict) and (keyword == "not" or "if" in each)
    ]
    named = {
        name for each in flat + branches for name in [*each.get("properties", ()), *each.get("required", ())]
    }
    patterns = [pattern for each in flat for pattern in each.get("patternProperties", ())]
    return [name for name in NAMES if name in named or any(re.search(each, name) for each in patterns)]
