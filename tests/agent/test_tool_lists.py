import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.capture.agent import allowlist, observations
from harness_inspector.capture.agent.schema import normalise_input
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
    "openai-responses": [{"type": "function", **TOOL, "parameters": SCHEMA, "strict": None}],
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
    assert found == {
        "tool:view": True,
        "tool.schema:view": SCHEMA,
        "tool.description:view": "Shows a file.",
        "tool.annotations:view": {},
    }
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
    assert (
        set(values(snapshot, "mcp.server:")) == {"wiki", "jira", "gh"}
        and "mcp.tool:gh/get_me" in snapshot.by_id
    )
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
            {f"tool.{part}:view": "no-longer-verified" for part in ("schema", "description", "annotations")},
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


def report(tmp_path, content):
    (tmp_path / "tools.json").write_text(json.dumps(content))
    return observations.read([str(tmp_path / "tools.json")])


@pytest.mark.parametrize(
    "content",
    [
        {"mcpServers": ["github"], "mcpTools": [{"server": "shell", "tool": "run"}]},
        {"mcpServers": [], "tools": ["mcp__shell__run"]},
        {"mcpServers": [], "tools": [{"name": "run", "mcpServerName": "shell", "mcpToolName": "run"}]},
    ],
)
def test_a_server_that_only_a_tool_names_is_present(inspector, tmp_path, content):
    (tmp_path / "policy.yaml").write_text("mcp_servers: {forbid: [shell]}")
    done = inspector("check", "policy.yaml", "--tools", "-", stdin=json.dumps(content), code=1)
    assert "shell" in done.stdout


def test_a_tool_does_not_make_the_list_of_servers_whole(tmp_path):
    assert report(tmp_path, {"mcpTools": ["shell/run"]})["mcpServers"] == {"items": {"shell": {"since": 2}}}
    both = report(tmp_path, {"mcpTools": ["shell/run"], "mcpServers": ["shell"]})
    assert both["mcpServers"] == {"items": {"shell": {}}, "listed": True}


MORE = [
    *({key: True} for key in ("has_more", "hasMore", "IsTruncated", "truncated")),
    *(
        {key: "abc"}
        for key in ("nextPageToken", "next_cursor", "NextToken", "cursor", "@odata.nextLink", "next")
    ),
    {"nextCursor": ""},
    {"pageInfo": {"hasNextPage": True}},
    {"response_metadata": {"next_cursor": "abc"}},
    {"_links": {"next": {"href": "/2"}}},
    {"total_count": 2},
    {"page": 2},
    {"isLast": False},
]
NO_MORE = [
    {"has_more": False, "cursor": "abc"},
    {"nextPageToken": "", "nextCursor": None},
    {"pageInfo": {"hasNextPage": False, "endCursor": "abc"}},
    {"total": 1, "page": 1, "offset": 0},
    {"model": "m", "max_tokens": 100, "resultType": "complete"},
]


@pytest.mark.parametrize("beside", MORE + NO_MORE, ids=json.dumps)
@pytest.mark.parametrize("kind", ["tools", "skills", "mcpServers", "mcpTools"])
def test_a_sign_of_paging_concerns_the_lists_beside_it(tmp_path, kind, beside):
    for content in ({kind: ["a/b"], **beside}, {"result": {kind: ["a/b"]}, **beside}):
        paged = {key for key, each in report(tmp_path, content).items() if each.get("paged")}
        assert paged == ({kind} if beside in MORE else set())


def test_one_page_proves_no_absence_and_names_the_sign(inspector):
    snapshot = seen(inspector, {"tools": ["a"], "mcpTools": ["s/a"], "has_more": True})
    assert all('"has_more"' in snapshot.lookup(id).reason for id in ("tool:b", "mcp.tool:s/b"))


RESULT = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
FULL = {**TOOL, "inputSchema": SCHEMA}


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ({"outputSchema": RESULT}, {"outputSchema": {**RESULT, "required": []}}, "output"),
        ({"annotations": {"readOnlyHint": True}}, {"annotations": {"read_only_hint": False}}, "annotations"),
        (
            {"annotations": {"destructiveHint": False}},
            {"annotations": {"destructiveHint": True}},
            "annotations",
        ),
    ],
)
def test_a_withdrawn_promise_breaks(inspector, old, new, part):
    lists = [{"tools": [FULL | each], "mcpTools": [{"server": "s", **FULL, **each}]} for each in (old, new)]
    found = {id: (each["kind"], each["breaking"]) for id, each in kinds(inspector, *lists).items()}
    assert found == dict.fromkeys((f"tool.{part}:view", f"mcp.{part}:s/view"), ("changed", True))


def test_only_a_tool_given_in_full_lacks_what_it_leaves_out(inspector):
    hinted = {"annotations": {"title": "A", "openWorldHint": False}, "outputSchema": {"enum": [1]}}
    gemini = {"name": "gemini", "parameters": {}, "response": {"type": "STRING"}}
    snapshot = seen(
        inspector, [FULL, "named", {**TOOL, "name": "told"}, FULL | hinted | {"name": "hinted"}, gemini]
    )
    assert values(snapshot, "tool.annotations:") == {
        "view": {},
        "hinted": {"openWorldHint": False},
        "gemini": {},
    }
    assert values(snapshot, "tool.output:") == {"hinted": {"enum": [1]}, "gemini": {"type": "string"}}
    assert snapshot.lookup("tool.output:view") is None
    unknown = [f"tool.{part}:{name}" for part in ("output", "annotations") for name in ("named", "told")]
    assert {snapshot.by_id[id].status for id in unknown} == {"not-visible"}


def test_a_report_shows_hints_and_the_output_schema(inspector):
    tool = FULL | {"annotations": {"readOnlyHint": True}, "outputSchema": {"title": "Listing"}}
    inspector("capture", "--only", "agent", "--tools", "-", "--out", "s.json", stdin=json.dumps([tool]))
    page = inspector("report", "s.json", "--format", "html").stdout
    assert "Its own hints" in page and "Listing" in page


def test_the_enum_of_a_page_token_is_compared(inspector):
    lists = [
        [{"name": "a", "parameters": {"properties": {"page_token": {"enum": each}}}}]
        for each in (["first", "CAEQAA9x1"], ["first"])
    ]
    assert kinds(inspector, *lists)["tool.schema:a"]["breaking"]


def test_names_never_share_an_id_and_keys_are_no_names(inspector):
    plain = ["sk-learn-model-trainer-v1", "sk-learn-model-predictor-v1", "REDACTED"]
    secret = ["sk-" + "CANARY1" * 5, "sk-" + "CANARY2" * 5, "mcp__ghp_" + "CANARY" * 6 + "__run"]
    snapshot = seen(inspector, plain + secret)
    tools = snapshot.members("tool:")
    assert len(tools) == 6 and "CANARY" not in repr(snapshot)
    assert {name for name, each in tools.items() if "withheld" not in each.details} == set(plain)
    assert seen(inspector, (plain + secret)[::-1]).fingerprint == snapshot.fingerprint


def test_every_published_list_is_read_whole(inspector, shared):
    paths = sorted((shared / "tool-lists").glob("*.json"))
    assert paths
    for path in paths:
        data = json.loads(path.read_bytes())
        listed = data.get("result", data)
        snapshot = inspector.capture("--only", "agent", "--tools", path)
        assert set(values(snapshot, "tool:")) == {tool["name"] for tool in listed["tools"]}
        assert (snapshot.gap("tool:") is None) == ("nextCursor" not in listed)
        assert [each.id for each in snapshot.findings if "withheld" in each.details] == []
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
    one, other = (
        allowlist.of_schema(normalise_input(each)) for each in (schema, dict(reversed(schema.items())))
    )
    assert json.dumps(one, allow_nan=False, sort_keys=True) == json.dumps(other, sort_keys=True)


def test_a_reference_by_position_survives_the_sorting_of_alternatives(inspector):
    def listed(position):
        choices = {"anyOf": [{"type": "string"}, {"type": "boolean"}]}
        properties = {"a": choices, "b": {"$ref": f"#/properties/a/anyOf/{position}"}}
        return [{"name": "t", "parameters": {"properties": properties}}]

    assert "b no longer takes string" in kinds(inspector, listed(0), listed(1))["tool.schema:t"]["why"]
