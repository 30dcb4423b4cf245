"""The short cuts that make a long policy quick give the answers of the plain way."""

import difflib
import random

import pytest

from harness_inspector.errors import InputError
from harness_inspector.requirements.verdict import near_miss
from harness_inspector.workstation.policy import loading


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match=r"deep|nest"):
        loading.parse(b"files: " + b"[" * 500_000, "p")


def test_the_nearest_name_is_difflibs():
    draw = random.Random(1)
    names = ["".join(draw.choices("abcde-", k=draw.randrange(1, 9))) for _ in range(300)]
    for name in names[:100]:
        close = difflib.get_close_matches(name, names[100:], n=1, cutoff=0.75)
        assert near_miss(name, names[100:]) == (f"Did you mean {close[0]}?" if close else "")
