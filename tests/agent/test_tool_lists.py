import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.agent.schema import normalise
from tests.support.cli import values

SCHEMA = {
    "type": "object",
    "properties": {
        "path": {"type": "string"},
        "mode": {"type": "string", "enum": ["no", "yes"]},
        "max_rows": {"type": "array", "minItems": 1},
    },
    "required": ["mode", "path"],
}
GEMINI_SCHEMA = {
    "type": "OBJECT",
    "properties": {
        "max_rows": {"type": "ARRAY", "min_items": "1"},
        "mode": {"enum": ["yes", "no"], "type": "STRING", "format": None},
        "path": {"type": "STRING"},
    },
    "required": ["path", "mode"],
}
TOOL = {"name": "view", "description": "Shows a file."}
SHAPES = {
    "observations": {"tools": [{**TOOL, "inputSchema": SCHEMA}]},
    "list": [{**TOOL, "input_schema": {**SCHEMA, "$schema": "http://json-schema.org/draft-07/schema#"}}],
    "json-rpc": {
        "jsonrpc": "2.0",
        "id": 1,
        "result": {"tools": [{**TOOL, "inputSchema": SCHEMA}], "nextCursor": None},
    },
    "openai-chat": {
        "model": "m",
        "tools": [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}],
    },
    "openai-responses": [{"type": "function", **TOOL, "parameters": SCHEMA, "strict": True}],
    "anthropic": [{"type": "custom", **TOOL, "input_schema": SCHEMA}],
    "gemini": {"tools": [{"functionDeclarations": [{**TOOL, "parameters": GEMINI_SCHEMA}]}]},
    "gemini-python": {
        "function_declarations": [{**TOOL, "parameters": None, "parameters_json_schema": SCHEMA}]
    },
    "copilot-sdk": {"tools": [{**TOOL, "namespacedName": "x/view", "parameters": SCHEMA}]},
    "named-and-described": {"tools": ["view", {**TOOL, "inputSchema": SCHEMA}, "view"]},
}


def seen(inspector, content, *more):
    text = content if isinstance(content, (str, bytes)) else json.dumps(content)
    return inspector.capture("--only", "agent", "--tools", "-", *more, stdin=text)


def kinds(inspector, old, new):
    for name, content in (("old", old), ("new", new)):
        tools = [] if content is None else ["--tools", "-"]
        inspector("capture", "--only", "agent", "--label", name, *tools, stdin=json.dumps(content))
    return {
        each["id"]: each for each in inspector.json("diff", "old", "new", "--fail-on", "never")["changes"]
    }


@pytest.mark.parametrize(
    "content",
    [
        *SHAPES.values(),
        yaml.dump(SHAPES["observations"]).replace("'", ""),
        json.dumps(SHAPES["list"]).encode("utf-16"),
        json.dumps(SHAPES["list"]).encode("utf-8-sig"),
    ],
    ids=[*SHAPES, "yaml", "utf-16", "bom"],
)
def test_the_same_tool_gives_the_same_findings_in_any_shape(inspector, content):
    snapshot = seen(inspector, content)
    found = {each.id: each.value for each in snapshot.findings if each.status == "observed"}
    assert found == {"tool:view": True, "tool.schema:view": SCHEMA, "tool.description:view": "Shows a file."}
    assert snapshot.gap("tool:") is None and snapshot.by_id["tool:view"].source == "agent-reported"


def test_built_ins_namespaces_and_servers_are_read_without_their_secrets(inspector):
    tools = [
        {"type": "bash_20250124", "name": "bash"},
        {"type": "web_search"},
        {"google_search": {}},
        {"type": "namespace", "name": "crm", "tools": [{"type": "function", "name": "find"}]},
        {
            "type": "mcp",
            "server_label": "wiki",
            "server_url": "https://h.test/CANARY",
            "authorization": "CANARY",
            "headers": {"X": "CANARY"},
        },
        {
            "name": "mcp__gh__get_me",
            "api_key": "CANARY",
            "description": "Use token=CANARY123",
            "input_schema": {"properties": {"api_key": {"default": "CANARY"}}},
        },
    ]
    snapshot = seen(
        inspector, {"tools": tools, "mcp_servers": [{"name": "jira", "authorization_token": "CANARY"}]}
    )
    assert set(values(snapshot, "tool:")) == {
        "bash",
        "web_search",
        "googleSearch",
        "crm.find",
        "mcp__gh__get_me",
    }
    assert set(values(snapshot, "mcp.server:")) == {"wiki", "jira"} and "mcp.tool:gh/get_me" in snapshot.by_id
    assert snapshot.by_id["tool.schema:bash"].status == "not-visible" and "CANARY" not in repr(snapshot)


def test_two_tools_of_one_name_leave_the_schema_unverified(inspector):
    snapshot = seen(inspector, [{"name": "a", "parameters": SCHEMA}, {"name": "a", "parameters": {}}])
    assert snapshot.by_id["tool.schema:a"].status == "unverified"


@pytest.mark.parametrize(
    ("content", "field"),
    [
        ('{"tools": "bash"}', "tools is text"),
        ('{"tools": [null]}', "tools[0] is null"),
        ('{"tools": ["a", 3]}', "tools[1] is a number"),
        ('{"skills": [""]}', "skills[0] needs"),
        ('{"mcpTools": [{"tool": "x"}]}', 'mcpTools[0] needs a "server"'),
        ('[{"name": "a", "inputSchema": "CANARY"}]', "tools[0].inputSchema is text"),
        ('{"tool": ["a"]}', "none of the keys"),
        ('{"tools": ["a"], "tools": []}', "appears twice"),
        ("", "empty"),
        ("bash, view", "holds text"),
    ],
)
def test_a_wrong_shape_names_the_file_and_field_and_shows_an_example_that_works(
    inspector, tmp_path, content, field
):
    (tmp_path / "seen.json").write_text(content)
    message, example = inspector.error("capture", "--tools", "seen.json").splitlines()
    assert "seen.json" in message and field in message and "CANARY" not in message
    assert "tool.schema:bash" in seen(inspector, example).by_id


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (None, {"tools": ["a"]}, {"tool:a": "newly-observed"}),
        ({"tools": [], "skills": ["s"]}, {"tools": []}, {"skill:s": "no-longer-verified"}),
        (
            {"tools": ["a"], "skills": ["s"]},
            {"tools": [], "skills": []},
            {"tool:a": "removed", "skill:s": "removed"},
        ),
        ({"tools": ["a", "b"]}, {"tools": ["a"], "nextCursor": ""}, {"tool:b": "no-longer-verified"}),
        (
            SHAPES["list"],
            ["view"],
            {"tool.schema:view": "no-longer-verified", "tool.description:view": "no-longer-verified"},
        ),
        (SHAPES["list"], SHAPES["gemini"], {}),
    ],
    ids=["no-observations", "omitted", "empty", "cursor", "name-alone", "reordered"],
)
def test_only_a_whole_view_shows_an_absence(inspector, old, new, expected):
    assert {id: each["kind"] for id, each in kinds(inspector, old, new).items()} == expected


def test_a_new_required_parameter_breaks_and_a_rewording_is_shown_by_line(inspector):
    stricter = {**SCHEMA, "required": ["path", "mode", "max_rows"]}
    lines = ["Shows a file, with a number on each line.", "It is safe."]
    old = [{"name": "view", "description": "\n".join(lines), "parameters": SCHEMA}]
    found = kinds(
        inspector, old, [{"name": "view", "description": f"{lines[0]}\nIt is quick.", "parameters": stricter}]
    )
    assert (
        found["tool.schema:view"]["breaking"]
        and found["tool.schema:view"]["why"] == "max_rows is now required"
    )
    assert not found["tool.description:view"]["breaking"]
    assert found["tool.description:view"]["lines"].splitlines()[1:] == ["-It is safe.", "+It is quick."]


def test_every_published_list_is_read_whole(inspector, shared):
    paths = sorted((shared / "tool-lists").glob("*.json"))
    assert paths
    for path in paths:
        data = json.loads(path.read_bytes())
        listed = data.get("result", data)
        snapshot = inspector.capture("--only", "agent", "--tools", path)
        assert set(values(snapshot, "tool:")) == {tool["name"] for tool in listed["tools"]}
        assert (snapshot.gap("tool:") is None) == ("nextCursor" not in listed)
        for tool in listed["tools"]:
            schema = tool.get("inputSchema", tool.get("input_schema"))
            assert leaves(snapshot.value(f"tool.schema:{tool['name']}")) >= leaves(schema), tool["name"]
            assert snapshot.value(f"tool.description:{tool['name']}") == tool["description"].strip()


def leaves(value, path=()):
    """Every plain value with the keys that lead to it, whatever the order of lists."""
    if isinstance(value, dict):
        return {
            leaf for key, each in value.items() if key != "$schema" for leaf in leaves(each, (*path, key))
        }
    return (
        {leaf for each in value for leaf in leaves(each, path)}
        if isinstance(value, list)
        else {(path, value)}
    )


keys = st.sampled_from(
    ["type", "properties", "required", "enum", "anyOf", "items", "default", "minItems", "a_b", "token"]
)
anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["STRING", "1", "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(keys, anything))
def test_any_schema_normalises_to_strict_json_whatever_its_order(schema):
    normal = json.dumps(normalise(schema), allow_nan=False, sort_keys=True)
    assert json.dumps(normalise(dict(reversed(schema.items()))), sort_keys=True) == normal
