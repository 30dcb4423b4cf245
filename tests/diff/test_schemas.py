from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from harness_inspector.diff.schemas import impact, output_impact
from tests.support import schemas as generated


def taking(parameter, **keywords):
    return {"type": "object", "properties": {"p": parameter}, **keywords}


TEXT = {"type": "string"}
NARROW_AND_WIDE = [
    (taking(TEXT, required=["p"]), taking(TEXT), "p is now required"),
    ({"type": "object"}, taking(TEXT), "p was removed"),
    (taking({"type": "integer"}), taking({"type": "number"}), "p no longer takes number"),
    (taking(TEXT), taking({"type": ["null", "string"]}), "p no longer takes null"),
    (taking(TEXT), taking({"anyOf": [TEXT, {"type": "null"}]}), "p no longer takes null"),
    (taking({"enum": ["a"]}), taking({"enum": ["a", "b"]}), 'p no longer takes "b"'),
    (taking({**TEXT, "enum": ["a"]}), taking(TEXT), "limited to a list"),
    (taking({"maximum": 5}), taking({"maximum": 6}), "stricter maximum"),
    (taking({"exclusiveMinimum": 0}), taking({"minimum": 0}), "stricter minimum"),
    (taking({"items": {"minLength": 1}}), taking({"items": {}}), "p[] has a stricter minLength"),
    (taking(taking(TEXT, required=["p"])), taking(taking(TEXT)), "p.p is now required"),
    (taking(TEXT, additionalProperties=False), taking(TEXT), "no longer accepted"),
    (
        taking({"$ref": "#/$defs/a"}, **{"$defs": {"a": {"maxItems": 1, "items": {"$ref": "#/$defs/a"}}}}),
        taking({"$ref": "#/$defs/b"}, **{"$defs": {"b": {"items": {"$ref": "#/$defs/b"}}}}),
        "stricter maxItems",
    ),
]


@pytest.mark.parametrize(("narrow", "wide", "why"), NARROW_AND_WIDE)
def test_narrowing_breaks_and_widening_does_not(narrow, wide, why):
    assert impact(wide, narrow).breaking and why in impact(wide, narrow).why
    assert not any(impact(narrow, wide))


def defining(parameter, **definitions):
    return taking(parameter, **{"$defs": definitions})


def withholding(*keywords, **kept):
    return {**TEXT, **kept, "x-withheld": list(keywords)}


def tagged(tag, **properties):
    return {"type": "object", "properties": {"kind": {"const": tag}, **properties}, "required": ["kind"]}


AB = {**TEXT, "enum": ["a", "b"]}
REFERENCE = {"$ref": "#/$defs/a"}
LIST = {"type": "array", "contains": TEXT}


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        (
            taking(TEXT),
            taking(TEXT, unevaluatedProperties=False),
            "an undeclared property is no longer accepted",
        ),
        (taking(LIST), taking({**LIST, "minContains": 2}), "p has a stricter minContains"),
        (taking(LIST), taking({**LIST, "maxContains": 2}), "p has a stricter maxContains"),
        (taking({}), taking({"unevaluatedItems": False}), "p[] is no longer accepted"),
        (taking({"items": [TEXT]}), taking({"items": [AB]}), "p[0] is now limited to a list of values"),
        (
            taking({"items": [TEXT]}),
            taking({"items": [TEXT], "additionalItems": False}),
            "p[] is no longer accepted",
        ),
        (
            taking({"minimum": 1}),
            taking({"minimum": 1, "exclusiveMinimum": True}),
            "p has a stricter minimum",
        ),
        (taking(TEXT), taking(TEXT, dependencies={"p": ["q"]}), "q is now required with p"),
        (taking(TEXT), taking(TEXT, required=["p"]), "p is now required"),
        (taking(AB), taking({"oneOf": [{"const": "a"}, {"enum": ["a", "b"]}]}), 'p no longer takes "a"'),
        (
            taking({"additionalProperties": TEXT}),
            taking({"properties": {"a": AB}}),
            "p.a is now limited to a list of values",
        ),
        (taking(withholding("const")), taking({"type": "null"}), "p no longer takes string"),
    ],
)
def test_a_narrowing_is_named(old, new, why):
    assert impact(old, new) == (True, why, False)


@pytest.mark.parametrize(
    ("reference", "name"),
    [
        ({"$ref": "#word"}, {"$anchor": "word"}),
        ({"$ref": "#word"}, {"$id": "#word"}),
        ({"$dynamicRef": "#word"}, {"$dynamicAnchor": "word"}),
        ({"$ref": "word.json"}, {"$id": "word.json"}),
        ({"$ref": "#/%24defs/a"}, {}),
    ],
)
def test_a_narrowing_is_found_behind_any_reference(reference, name):
    wide, narrow = (defining(reference, a={**name, **each}) for each in (TEXT, AB))
    assert impact(wide, narrow) == (True, "p is now limited to a list of values", False)
    assert not any(impact(narrow, wide))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (taking(AB), taking({"oneOf": [{"const": "a", "title": "A"}, {"const": "b"}]})),
        (taking(AB), defining({"allOf": [REFERENCE], "description": "A letter."}, a=AB)),
        (taking({"type": "boolean"}), taking({"enum": [True, False]})),
        (taking({"type": "integer", "exclusiveMinimum": 0, "maximum": 2}), taking({"enum": [1, 2.0]})),
        (taking({**TEXT, "nullable": True}), taking({"type": ["string", "null"]})),
        (taking(TEXT, additionalProperties=False), {"allOf": [taking(TEXT)], "unevaluatedProperties": False}),
        (taking(withholding("const", "default")), taking(withholding("const", "default", title="Key"))),
        (taking(TEXT), taking(withholding("description", "examples"))),
    ],
)
def test_another_spelling_is_safe_both_ways(one, other):
    for judge in (impact, output_impact):
        assert not any(judge(one, other)) and not any(judge(other, one))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (defining(REFERENCE, a=AB), defining({"oneOf": [{"type": "null"}, REFERENCE]}, a=AB)),
        (tagged("a"), tagged("a", q=TEXT)),
        (tagged("a"), {**tagged("a", q=TEXT), "dependentRequired": {"q": ["r"]}}),
        ({"oneOf": [tagged("a"), tagged("b")]}, {"oneOf": [tagged("a", q=TEXT), tagged("b"), tagged("c")]}),
        (taking({"multipleOf": 0.3}), taking({"multipleOf": 0.1})),
        (taking(AB), taking({**AB, "pattern": "^[a-z]+$", "maxLength": 1})),
        (taking({**AB, "x-order": 1}), taking({**TEXT, "x-order": 1})),
    ],
)
def test_what_refuses_no_call_is_safe(old, new):
    assert not any(impact(old, new))


@pytest.mark.parametrize(
    ("one", "other", "why"),
    [
        (TEXT, {**TEXT, "x-mcp-header": "Region"}, "p has another x-mcp-header"),
        ({**TEXT, "laterKeyword": 1}, {**TEXT, "laterKeyword": 2}, "p has another laterKeyword"),
        (TEXT, withholding("const"), "p has its const withheld on one side"),
        (AB, withholding("enum"), "p has its enum withheld on one side"),
        ({**TEXT, "pattern": "a"}, withholding("pattern"), "p has its pattern withheld on one side"),
    ],
)
def test_a_keyword_that_is_unknown_or_withheld_is_undecided(one, other, why):
    for judge in (impact, output_impact):
        for found in (judge(taking(one), taking(other)), judge(taking(other), taking(one))):
            assert found.undecided and why in found.why


def test_the_loss_of_one_withheld_choice_among_several_is_undecided():
    choices = [withholding("const", title=each) for each in "AB"]
    assert impact(taking({"anyOf": choices}), taking({"anyOf": choices[:1]})).undecided


def test_another_default_is_named_and_breaks_nothing():
    old, new = (taking({"type": "boolean", "default": each}) for each in (True, False))
    assert (
        impact(old, new)
        == output_impact(old, new)
        == (False, "the default of p went from true to false", False)
    )


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        (taking(TEXT, required=["p"]), taking(TEXT), "p is no longer required"),
        (taking(TEXT), {"type": "object"}, "p was removed"),
        (taking(TEXT), taking({"type": ["string", "null"]}), "p may now be null"),
        (taking({"enum": ["a"]}), taking(AB), 'p may now be "b"'),
        ({"items": AB}, {"items": TEXT}, "[] is no longer limited to a list of values"),
        ({"type": "array", "maxItems": 1}, {"type": "array"}, "the output has a looser maxItems"),
    ],
)
def test_a_wider_output_breaks_and_a_narrower_one_does_not(old, new, why):
    assert output_impact(old, new) == (True, why, False)
    assert not any(output_impact(new, old))


def test_a_new_output_field_is_safe_even_in_a_closed_object():
    closed = {"additionalProperties": False}
    assert not any(output_impact({**tagged("a"), **closed}, {**tagged("a", q=TEXT), **closed}))


def test_closing_an_object_whose_properties_vary_is_undecided():
    varying = {"anyOf": [taking(TEXT), tagged("a")]}
    assert impact(varying, {**varying, "unevaluatedProperties": False}).undecided


def test_many_definitions_that_refer_to_each_other_are_judged():
    def linked(last):
        definitions = {
            str(index): {
                "type": "object",
                "properties": {
                    str(step): {"anyOf": [{"$ref": f"#/$defs/{(index * 7 + step) % 60}"}, {"type": "null"}]}
                    for step in range(5)
                },
            }
            for index in range(60)
        }
        definitions["59"]["properties"]["word"] = last
        return defining({"$ref": "#/$defs/0"}, **definitions)

    assert not any(impact(linked(AB), linked(TEXT)))
    assert impact(linked(TEXT), linked(AB)).breaking


def test_a_schema_that_would_never_end_is_undecided():
    assert impact(taking(TEXT), defining(REFERENCE, a=REFERENCE)).undecided
    assert impact(taking(TEXT), taking({"allOf": [{"anyOf": [TEXT, {"minLength": 1}]}] * 40})).undecided
    assert impact(taking({"const": "a" * 60}), taking({"pattern": "^(a+)+b$"})).undecided


def test_the_same_types_spelled_another_way_are_no_narrowing():
    one, other = (
        taking({"type": ["null", "string"]}),
        taking({"anyOf": [TEXT, {"type": "null"}], "title": "P"}),
    )
    assert not any(impact(one, other)) and not any(impact(other, one))


@pytest.mark.parametrize("new", [{"pattern": "b"}, {"not": TEXT}, {"$ref": "#/nowhere"}, {"minimum": "x"}, 3])
def test_what_cannot_be_judged_is_undecided(new):
    assert impact(taking({"pattern": "a"}), taking(new)).undecided


SAMPLES = [None, True, 0, 1, 2, 1.5, "", "a", "ab"]
types = st.sampled_from(["string", "integer", "number", "null", "array", "boolean"])
keywords = {
    "type": types | st.lists(types, min_size=1, max_size=2, unique=True),
    "enum": st.lists(st.sampled_from(SAMPLES), min_size=1, max_size=3),
    **dict.fromkeys(["minimum", "exclusiveMaximum", "maxLength", "minItems"], st.integers(0, 2)),
}
leaves = st.lists(st.sampled_from(sorted(keywords)), max_size=2).flatmap(
    lambda names: st.fixed_dictionaries({name: keywords[name] for name in names})
)
schemas = st.recursive(
    leaves,
    lambda inner: st.builds(
        lambda own, key, parts: {**own, key: parts[0] if key == "items" else parts},
        leaves,
        st.sampled_from(["items", "anyOf", "oneOf", "allOf"]),
        st.lists(inner, min_size=1, max_size=2),
    ),
    max_leaves=3,
)


@settings(max_examples=500)
@given(schemas, schemas)
def test_a_call_that_a_validator_now_refuses_is_never_called_safe(old, new):
    before, after = Draft202012Validator(old), Draft202012Validator(new)
    calls = [*SAMPLES, [], *([each] for each in SAMPLES)]
    refused = any(before.is_valid(call) and not after.is_valid(call) for call in calls)
    found = impact(old, new)
    assert found.breaking or found.undecided or not refused
    assert not impact(old, old).breaking


@pytest.mark.parametrize("judge", [impact, output_impact])
def test_no_change_is_safe_where_jsonschema_finds_a_value_that_it_breaks(judge):
    """Calls use only declared parameters, so a new optional one is safe, though an old call could have sent
    its name. Likewise, a caller skips the fields of a result that it does not know."""
    seen = Counter()
    for seed in range(600):
        random = Random(seed)
        old, new = generated.random_change(random, seed, widening=judge is output_impact)
        if judge is impact:
            source, checkers = old, [generated.validator(new)]
        else:
            source, checkers = new, [generated.validator(old), generated.reader(old)]
        values = generated.values_of(random, source, 20, declared_only=judge is impact)
        refused = [value for value in values if not any(each.is_valid(value) for each in checkers)]
        found = judge(old, new)
        assert found.breaking or found.undecided or not refused, (seed, old, new, refused[0])
        assert not any(judge(old, old))
        seen["undecided" if found.undecided else "breaking" if found.breaking else "safe", bool(refused)] += 1
    assert seen["safe", False] > 200 and seen["breaking", True] > 60
    assert seen["undecided", False] + seen["undecided", True] < 120


junk = st.recursive(
    st.sampled_from([*SAMPLES, -1, "#", "#/items", "object", "http://["]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from([*generated.KEYWORDS, "$id", "dependencies"]), inner, max_size=4)
    ),
    max_leaves=8,
)


@given(junk, junk)
def test_a_malformed_schema_gets_a_verdict_with_its_reason(old, new):
    for found in (impact(old, new), output_impact(old, new)):
        assert found.why or not (found.breaking or found.undecided)
