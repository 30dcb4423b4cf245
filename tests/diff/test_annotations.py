import pytest

from harness_inspector.diff.annotations import impact

READ_ONLY = {"readOnlyHint": True}


@pytest.mark.parametrize(
    ("promising", "withdrawn", "why"),
    [
        (READ_ONLY, {"readOnlyHint": False}, "readOnlyHint turned false"),
        (READ_ONLY, {"readOnlyHint": False, "destructiveHint": False}, "readOnlyHint turned false"),
        (READ_ONLY, {}, "readOnlyHint was dropped"),
        ({"destructiveHint": False}, {"destructiveHint": True}, "destructiveHint turned true"),
        ({"destructiveHint": False}, {}, "destructiveHint was dropped"),
        ({"idempotentHint": True}, {"idempotentHint": False}, "idempotentHint turned false"),
        ({**READ_ONLY, "openWorldHint": False}, READ_ONLY, "openWorldHint was dropped"),
        (
            {**READ_ONLY, "destructiveHint": False},
            {**READ_ONLY, "destructiveHint": True},
            "destructiveHint turned true",
        ),
    ],
)
def test_withdrawing_a_promise_breaks_and_making_one_does_not(promising, withdrawn, why):
    found = impact(promising, withdrawn)
    assert found.breaking and why in found.why
    assert not any(impact(withdrawn, promising))


def test_writing_out_the_defaults_is_harmless():
    defaults = {
        "readOnlyHint": False,
        "destructiveHint": True,
        "idempotentHint": False,
        "openWorldHint": True,
    }
    assert not any(impact({}, defaults)) and not any(impact(defaults, {}))


def test_a_tool_that_becomes_read_only_keeps_its_other_promises():
    assert not any(impact({"destructiveHint": False, "idempotentHint": True}, READ_ONLY))


@pytest.mark.parametrize("new", [{"readOnlyHint": "false"}, None, {**READ_ONLY, "costlyHint": True}])
def test_what_the_specification_does_not_cover_is_undecided(new):
    assert impact(READ_ONLY, new).undecided
