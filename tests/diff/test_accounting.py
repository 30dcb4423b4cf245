"""What a diff did not compare, how much a change weighs, and that it is counted once."""

import json

import pytest

from harness_probes.model import observed, unverified
from tests.support.snapshots import make, save

TOOL = {"name": "t", "description": "Does it.", "parameters": {"properties": {"a": {"type": "string"}}}}


@pytest.mark.usefixtures("still_system")
def test_what_both_sides_skipped_is_named_in_every_format(inspector):
    for _ in range(2):
        inspector("capture", "--skip", "python.packages")
    found = inspector.json("diff", "previous", "latest")
    assert not found["identical"] and "python.package:" in [each["id"] for each in found["notCompared"]]
    for format in ("text", "md", "html"):
        shown = inspector("diff", "previous", "latest", "--format", format).stdout
        assert "Identical" not in shown and "Not compared: Python packages" in shown
    assert (
        "not compared: Python packages"
        in inspector("check", "-", "--baseline", "latest", stdin="python: 3").stdout
    )


@pytest.mark.usefixtures("still_system")
def test_two_default_captures_are_identical_and_say_what_no_such_capture_sees(inspector):
    inspector("capture")
    found = inspector.json("diff", "latest")
    assert found["identical"] and {"tool:", "runtime.network:https"} <= {
        each["id"] for each in found["notCompared"]
    }


def test_with_nothing_compared_nothing_passes(inspector):
    inspector("capture", "--only", "host")
    assert "Nothing of the sandbox was compared" in inspector("diff", "latest", code=3).stdout
    inspector("diff", "latest", "latest", "--fail-on", "host")
    assert (
        "nothing was compared"
        in inspector("check", "-", "--baseline", "latest", stdin="python: 3", code=3).stdout
    )


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ({"runtime.user:root": False}, {"runtime.user:root": True}, 1),
        ({"runtime.user:root": True}, {"runtime.user:root": False}, 0),
        (
            {
                "python.package:a": unverified("python.package:a", "Two versions."),
                "python.problem:a": ["duplicated"],
            },
            {},
            1,
        ),
        ({"system.binary:a": True}, {"system.binary:a": True, "system.problem:a": ["cannot-load"]}, 1),
        ({}, {"system.binary:a": True, "system.problem:a": ["no-interpreter"]}, 0),
        ({}, {"python.package:a": "1", "python.problem:a": ["broken"]}, 1),
        ({"python.starts": True}, {"python.starts": False}, 1),
    ],
)
def test_what_is_breaking(inspector, tmp_path, old, new, code):
    covers = ["python.package:", "python.problem:", "system.binary:", "system.problem:"]
    files = [save(tmp_path / name, make(each, covers=covers)) for name, each in (("old", old), ("new", new))]
    inspector("diff", *files, "--fail-on", "breaking", code=code)


def capture_tools(inspector, tools):
    inspector("capture", "--only", "agent", "--tools", "-", stdin=json.dumps(tools))


def test_a_removed_tool_is_one_change_everywhere(inspector, tmp_path):
    for tools in ([TOOL], []):
        capture_tools(inspector, tools)
    found = inspector.json("diff", "previous", "latest", code=1)
    (change,) = found["changes"]
    assert found["summary"] == {"removed": 1, "breaking": 1, "ignored": 0}
    assert "tool.schema:t" in [each["id"] for each in change["parts"]]
    assert "1 breaking change: 1 removed." in inspector("diff", "previous", "latest", code=1).stdout
    assert inspector.json("history")[-1]["counts"] == {"removed": 1}
    inspector("diff", "previous", "latest", "--ignore", "tool:t")


def test_a_compact_record_leaves_a_schema_undecided_and_blames_the_right_side(inspector, tmp_path):
    capture_tools(inspector, [TOOL])
    record = inspector("report", "latest", "--format", "compact").stdout
    capture_tools(inspector, [{**TOOL, "parameters": {**TOOL["parameters"], "required": ["a"]}}])
    assert (
        "1 change that may be breaking"
        in inspector("diff", "-", "latest", "--fail-on", "breaking", stdin=record, code=3).stdout
    )
    capture_tools(inspector, ["t"])
    reasons = [each["why"] for each in inspector.json("diff", "-", "latest", stdin=record, code=3)["changes"]]
    assert reasons and all("The agent gave" in each for each in reasons)


def test_a_withheld_part_is_never_the_same(inspector, tmp_path):
    path = save(
        tmp_path / "s", make({"skill.files:a": observed("skill.files:a", {".env": None}, withheld=[".env"])})
    )
    record = inspector("report", path, "--format", "compact").stdout
    (tmp_path / "record").write_text(record)
    for side in (path, "record"):
        found = inspector.json("diff", side, side)
        assert not found["identical"] and [each["id"] for each in found["notCompared"]] == ["skill.files:a"]


@pytest.mark.parametrize("pattern", ["python.*,tool:*", "'python.*'", "python.package:A_b"])
def test_ignore_is_understood_as_people_type_it(inspector, tmp_path, pattern):
    files = [
        save(tmp_path / version, make({"python.package:a-b": version, "tool:t": True})) for version in "12"
    ]
    assert inspector.json("diff", *files, "--ignore", pattern)["summary"]["ignored"] == 1
    assert "matches no id" in inspector("diff", *files, "--ignore", "pyhton.*", code=1).stdout


@pytest.mark.usefixtures("still_system")
def test_a_record_of_another_python_is_not_held_against_this_one(inspector, bare_python):
    inspector("capture", "--python", bare_python)
    record = inspector("report", "latest", "--format", "compact").stdout
    assert "Give --python again" in inspector.error("diff", "-", stdin=record)
    inspector("diff", "-", "--python", bare_python, stdin=record)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ({"env": {"READ_ONLY": "1"}}, {"env": {"READ_ONLY": "0"}}, 1),
        ({"env": {"HOST": "a"}}, {"env": {"HOST": "b"}}, 0),
        ({"autoApprove": []}, {"autoApprove": ["delete"]}, 1),
        ({"oauth": {"scope": "a"}}, {"oauth": {"scope": "b"}}, 0),
        ({"args": ["mcp-remote", "https://a.test/sse"]}, {"args": ["mcp-remote", "https://b.test/sse"]}, 1),
        ({"args": ["files", "/home/me/docs"]}, {"args": ["files", "/"]}, 1),
        ({"args": ["db", "--access-mode=restricted"]}, {"args": ["db", "--access-mode=unrestricted"]}, 1),
    ],
)
def test_a_servers_settings_are_changed_or_not_compared(inspector, tmp_path, old, new, code):
    for settings in (old, new):
        (tmp_path / ".mcp.json").write_text(json.dumps({"mcpServers": {"s": {"command": "npx", **settings}}}))
        inspector("capture", "--only", "agent.mcp-servers")
    found = inspector.json("diff", "previous", "latest", code=code)
    assert "mcp.config:s" in [each["id"] for each in found["changes" if code else "notCompared"]]
