"""What reports say of the unknown, of a skill's origin, of parameters and of unusual characters."""

import shlex
from dataclasses import replace

import pytest

from harness_inspector import load
from harness_inspector.document.model import Paragraph, printable
from harness_inspector.reports.advice import how_to_find_out
from harness_inspector.reports.skills import is_built_in
from harness_inspector.reports.tools import parameter_table
from harness_probes.model import observed
from tests.support.files import write_tree
from tests.support.snapshots import make


def test_the_advised_command_does_find_out(inspector, tmp_path):
    root = tmp_path / "a root"
    write_tree(root, {"etc/os-release": "ID=debian\n", "usr/share/fonts/A.ttf": ""})
    advice = how_to_find_out(inspector.capture("--root", root, "--only", "runtime"), "system.font:A.ttf")
    program, verb, *options = shlex.split(advice.partition("run: ")[2])
    again = inspector.capture(*options)
    assert (program, verb) == ("harness-inspector", "capture") and again.value("system.font:A.ttf")
    assert how_to_find_out(again, "system.font:A.ttf") == how_to_find_out(again, "system.font:B.ttf") == ""


@pytest.mark.parametrize(
    ("target", "id", "ending"),
    [
        ({"kind": "local"}, "system.binary:git", "run: harness-inspector capture"),
        ({"kind": "image", "name": "a:1"}, "tool:", "capture --image a:1 --tools tools.json"),
        ({"kind": "python", "name": "~/a b"}, "python.proof:x", "--python ~/'a b' --active-safe --prove"),
        ({"kind": "root", "name": "/r"}, "runtime.network:https", "capture --image NAME --active-safe"),
    ],
)
def test_advice_suits_the_target(target, id, ending):
    assert how_to_find_out(replace(make({}), target=target), id).endswith(ending)


def test_a_maker_gets_a_sentence_for_the_agent():
    advice = how_to_find_out(load("copilot-studio"), "runtime.network:https")
    assert advice.endswith("say to the agent: Inspect the harness with the active checks.")


@pytest.mark.parametrize(
    ("name", "folder", "in_studio", "expected"),
    [
        ("analyzing-pdf", "/app/skills", True, True),
        ("refunds", "/app/skills", True, False),
        ("analyzing-zip", "/app/skills", True, None),
        ("refunds", "/app/skills", False, None),
        ("analyzing-pdf", "~/.claude/skills", False, False),
        ("docx", "/mnt/skills/public", False, True),
        ("creator", "~/.codex/skills/.system", False, True),
    ],
)
def test_built_in_skills_are_told_from_added_ones(name, folder, in_studio, expected):
    skill = observed(f"skill:{name}", True, location=f"{folder}/{name}/SKILL.md")
    snapshot = make({skill.id: skill, **({"agent.harness:copilot-studio": True} if in_studio else {})})
    assert is_built_in(snapshot, name) is expected


def test_parameters_are_seen_through_unions_and_loops():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}
    schema = {
        "properties": {"id": {"type": "integer", "minimum": 1}, "tree": {"$ref": "#/$defs/node"}},
        "anyOf": [{"required": ["id"]}, {"required": ["tree"]}],
        "$defs": {"node": node},
    }
    assert [row[:4] for row in parameter_table(schema)[0].rows] == [
        ("id", "integer", "in some cases", "at least 1"),
        ("tree", "object", "in some cases", ""),
        ("tree.next", "object", "no", ""),
        ("tree.next.next", "object", "no", ""),
    ]


def test_a_schema_that_cannot_be_followed_is_not_said_to_take_nothing():
    assert parameter_table({"type": "object", "properties": {}}) == [Paragraph("It takes no parameters.")]
    for schema in ({"$ref": "#"}, {"$ref": "other.json"}, {"properties": 3}):
        assert parameter_table(schema) == [Paragraph("Only its schema says what it takes.")]


def test_a_joiner_that_only_hides_something_is_shown():
    assert printable("pan\u200ddas") == "pan\\u200ddas"
    assert printable("é\u200d\u200c") == "é\\u200d\\u200c"
