import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from harness_inspector.diff.schemas import impact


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
