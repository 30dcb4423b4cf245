"""The short cuts that make a long policy quick give the answers of the plain way."""

import difflib
import random

import pytest

from harness_inspector.errors import InputError
from harness_inspector.files.yaml_reading import YamlFile
from harness_inspector.requirements.verdict import near_miss
from harness_inspector.workstation.policy import loading, quick_yaml


def test_libyaml_reads_what_pyyaml_reads():
    draw, compared = random.Random(1), 0
    pieces = [
        *"ab1 :,[]{}#'\"?*\n\xe9",
        ": ",
        ", ",
        "\n  ",
        "- ",
        "a: ",
        "\r\n",
        "&x ",
        "*x",
        "|\n ",
        ">\n ",
        "a:[b]",
    ]
    for _ in range(20_000):
        text = "k: " + "".join(draw.choices(pieces, k=draw.randrange(9)))
        try:
            plain = YamlFile(text, "p")
        except InputError:
            continue
        quick = YamlFile(text, "p", quick_yaml.compose)
        assert (quick.value, quick.repeated_keys) == (plain.value, plain.repeated_keys), text
        assert quick.lines["k",] == plain.lines["k",]
        compared += 1
    assert compared > 3000


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match=r"deep|nest"):
        loading.parse(b"files: " + b"[" * 500_000, "p")


def test_the_nearest_name_is_difflibs():
    draw = random.Random(1)
    names = ["".join(draw.choices("abcde-", k=draw.randrange(1, 9))) for _ in range(300)]
    for name in names[:100]:
        close = difflib.get_close_matches(name, names[100:], n=1, cutoff=0.75)
        assert near_miss(name, names[100:]) == (f"Did you mean {close[0]}?" if close else "")
