"""A skill or server that is on disk may still be of no use to the agent, and a tool goes by many names."""

import json
from dataclasses import replace

import pytest

from harness_inspector.diff.compare import compare
from harness_inspector.snapshot.fingerprint import seal
from harness_inspector.snapshot.formats import compact
from tests.support.files import write_tree

SKILL = {".claude/skills/deploy/SKILL.md": "---\nname: Deploy Prod\ndescription: D.\n---\n"}
SERVER = {".mcp.json": json.dumps({"mcpServers": {"files": {"command": "a"}}})}
OFF = {".mcp.json": json.dumps({"mcpServers": {"files": {"command": "a", "disabled": True}}})}


@pytest.mark.parametrize(
    ("files", "told", "policy", "code"),
    [
        ({}, "skills: ['documents:pdf']", "skills: {require: [pdf]}", 0),
        ({}, "tools: [mcp__my_files__write]", "tools: {require: [my.files/write]}", 0),
        ({}, "tools: [mcp__GitHub__push]", "tools: {forbid: [mcp__github]}", 3),
        ({}, "tools: [mcp__GitHub__push]", "tools: {forbid: [github/push]}", 3),
        ({}, "tools: [mcp__plugin_web_browser__click]", "tools: {forbid: [browser/click]}", 3),
        ({}, "{tools: [mcp_github_push], mcpTools: []}", "tools: {forbid: [mcp__github]}", 3),
        ({}, "{tools: [mcp_github_push], mcpTools: []}", "tools: {forbid: [push]}", 3),
        ({}, "{tools: [github-push], mcpTools: []}", "tools: {forbid: [mcp__github]}", 3),
        ({}, "tools: [mcp__gitlab__push, todo_push]", "tools: {forbid: [mcp__git, github/push]}", 0),
        *(
            (
                {**SKILL, ".claude/settings.json": json.dumps(each)},
                "tools: []",
                "skills: {require: [Deploy Prod]}",
                code,
            )
            for each, code in [
                ({"skillOverrides": {"deploy": "off"}}, 1),
                ({"skillOverrides": {"deploy": "name-only"}}, 0),
                ({"permissions": {"deny": ["Skill(deploy)"]}}, 1),
                ({"permissions": {"deny": ["Skill(other *)"]}}, 0),
            ]
        ),
        *(
            (
                {**SERVER, ".claude/settings.json": json.dumps(each)},
                "tools: []",
                "mcp_servers: {require: [files]}",
                code,
            )
            for each, code in [
                ({"permissions": {"deny": ["mcp__files"]}}, 1),
                ({"permissions": {"deny": ["mcp__files__write"]}}, 0),
                ({"allowedMcpServers": [{"serverName": "other"}]}, 1),
                ({"allowedMcpServers": [{"serverName": "files"}]}, 0),
                ({"deniedMcpServers": [{"serverName": "files"}]}, 1),
            ]
        ),
        (
            {
                ".gemini/settings.json": '{"mcpServers": {"Files": {"command": "a"}}}',
                "home/.gemini/mcp-server-enablement.json": '{"files": {"enabled": false}}',
            },
            "tools: []",
            "mcp_servers: {require: [Files]}",
            1,
        ),
        (
            {".mcp.json": '{"mcpServers": {"a": {"command": "a"},}}'},
            "tools: []",
            "mcp_servers: {require: [a]}",
            3,
        ),
        ({".mcp.json": '{"mcpServers": {"a": {"args": []}}}'}, "tools: []", "mcp_servers: {require: [a]}", 1),
        ({}, "{mcpServers: [{name: f, status: failed}], mcpTools: [f/rm]}", "tools: {require: [rm]}", 1),
        (
            {},
            "{mcpServers: [{name: f, status: failed}], mcpTools: [f/rm, g/rm]}",
            "tools: {require: [rm]}",
            0,
        ),
        ({}, "{mcpServers: [{name: f, status: failed}], mcpTools: [f/rm]}", "tools: {forbid: [rm]}", 1),
        ({}, "{tools: [], mcpServers: [{name: f, tools: [{name: rm}]}]}", "tools: {forbid: [rm]}", 1),
        ({}, "tools: [Bash]", "tools: {forbid: ['Bash(rm:*)']}", 3),
        ({}, "tools: [View]", "tools: {forbid: ['Bash(rm:*)']}", 0),
        ({".claude/skills/k/skill.md": "K"}, "tools: []", "skills: {require: [k]}", 3),
        ({".claude/skills/old/k/SKILL.md": "K"}, "tools: []", "skills: {require: [k]}", 3),
        ({".claude/skills/old/k/SKILL.md": "K"}, "skills: [k]", "skills: {require: [k]}", 0),
        (
            {".mcp.json": '{"servers": {"a": {"command": "a"}}}'},
            "tools: []",
            "mcp_servers: {require: [a]}",
            3,
        ),
        ({}, "tools: [github-mcp-server-search_code]", "tools: {forbid: [search_code]}", 3),
        ({}, "tools: [github-search_code]", "tools: {forbid: [search_code]}", 3),
        *(
            (
                {
                    "opencode.json": json.dumps({"mcp": {"s": {"type": "local"}}, **each}),
                    ".opencode/skills/s/SKILL.md": "S",
                },
                "tools: []",
                f"{section}: {{require: [s]}}",
                code,
            )
            for each, section, code in [
                ({"tools": {"s*": False}}, "mcp_servers", 1),
                ({"tools": {"s_*": False}, "agent": {"a": {"tools": {"s_*": True}}}}, "mcp_servers", 0),
                ({"permission": {"s_*": "deny"}}, "mcp_servers", 1),
                ({"permission": {"s_write*": "deny"}}, "mcp_servers", 0),
                ({"permission": {"*": "deny", "s_read": "ask"}}, "mcp_servers", 0),
                ({"permission": {"skill": {"s": "deny"}}}, "skills", 1),
                ({"permission": {"skill": {"*": "deny", "s": "allow"}}}, "skills", 0),
                ({"permissions": [{"action": "skill", "resource": "*", "effect": "deny"}]}, "skills", 1),
            ]
        ),
        (
            {".github/skills/k/SKILL.md": "K", "home/.copilot/settings.json": '{"disabledSkills": ["k"]}'},
            "tools: []",
            "skills: {require: [k]}",
            1,
        ),
        ({}, "mcpServers: [microsoft/playwright-mcp]", "mcp_servers: {forbid: [playwright]}", 3),
        ({}, "mcpServers: [mcp-server-git, github]", "mcp_servers: {forbid: [git]}", 3),
        ({}, "mcpServers: [github-mcp-server]", "mcp_servers: {forbid: [git]}", 0),
        (SKILL, "skills: []", "skills: {require: [Deploy Prod]}", 1),
        (SKILL, "skills: ['ops:deploy']", "skills: {require: [Deploy Prod]}", 0),
        (SKILL, "tools: []", "skills: {require: [Deploy Prod]}", 0),
        (SKILL, "skills: [deploy-prod]", "skills: {forbid: [deploy]}", 3),
        ({".claude/skills/k/SKILL.md": ""}, "tools: []", "skills: {require: [k]}", 1),
        ({}, "skills: [{name: k, enabled: false}]", "skills: {require: [k]}", 1),
        (
            {".agents/skills/k/SKILL.md": "K", ".gemini/settings.json": '{"skills": {"disabled": ["k"]}}'},
            "tools: []",
            "skills: {require: [k]}",
            1,
        ),
        (
            {
                "home/.codex/skills/k/SKILL.md": "K",
                "home/.codex/config.toml": '[[skills.config]]\npath = "~/.codex/skills/k/SKILL.md"\nenabled = false',
            },
            "tools: []",
            "skills: {require: [k]}",
            1,
        ),
        (
            {
                "home/.codex/config.toml": '[mcp_servers.a]\ncommand = "a"',
                ".codex/config.toml": "[mcp_servers.a]\nenabled = false",
            },
            "tools: []",
            "mcp_servers: {require: [a]}",
            1,
        ),
        (
            {".gemini/settings.json": '{"mcp": {"allowed": ["b"]}, "mcpServers": {"a": {"command": "a"}}}'},
            "tools: []",
            "mcp_servers: {require: [a]}",
            1,
        ),
        (SERVER, "mcpServers: []", "mcp_servers: {require: [files]}", 1),
        (SERVER, "mcpServers: []", "mcp_servers: {forbid: [files]}", 1),
        (OFF, "tools: []", "mcp_servers: {require: [files]}", 1),
        ({}, "mcpServers: [{name: a, status: failed}]", "mcp_servers: {require: [a]}", 1),
        ({}, "mcpServers: [{name: a, status: connected}]", "mcp_servers: {require: [a]}", 0),
        ({}, "{tools: [a], mcpServers: [files]}", "tools: {forbid: [write]}", 3),
        (SERVER, "tools: [a]", "tools: {forbid: [write]}", 3),
        (OFF, "tools: [a]", "tools: {forbid: [write]}", 0),
        ({}, "{tools: [], mcpServers: [files], mcpTools: []}", "tools: {forbid: [write]}", 0),
        ({}, "{tools: [], mcpServers: [files, gh], mcpTools: [gh/a]}", "tools: {forbid: [files/write]}", 3),
        ({}, "{tools: [], mcpServers: [files, gh], mcpTools: [gh/a]}", "tools: {forbid: [gh/write]}", 0),
        ({}, "tools: [gh-server-delete]", "tools: {forbid: [gh-server/delete]}", 1),
        ({}, "{tools: [gh-server-delete], mcpServers: [gh-server]}", "tools: {forbid: [delete]}", 1),
        ({}, "tools: [mcp__gh__delete]", "tools: {forbid: [mcp__gh]}", 1),
        ({}, "tools: [todo_write]", "tools: {forbid: [write]}", 0),
    ],
)
def test_verdicts(inspector, tmp_path, files, told, policy, code):
    write_tree(tmp_path, {**files, "told.yaml": told})
    inspector("check", "-", "--only", "agent", "--tools", "told.yaml", stdin=policy, code=code)


@pytest.mark.parametrize(
    ("before", "after", "id"),
    [
        ("skills: [Deploy Prod]", "skills: []", "skill.problem:Deploy Prod"),
        ("mcpServers: [files]", "mcpServers: []", "mcp.problem:files"),
        (
            "tools: [{name: t, inputSchema: {}}]",
            "tools: [{name: t, inputSchema: {}, execution: {taskSupport: required}}]",
            "tool.annotations:t",
        ),
    ],
)
def test_what_stops_working_is_a_breaking_change(inspector, tmp_path, before, after, id):
    write_tree(tmp_path, {**SKILL, **SERVER})
    for told in (before, after):
        inspector("capture", "--only", "agent", "--tools", "-", stdin=told)
    inspector("report", "previous", "--format", "compact", "--out", "record.json")
    for old, code in (("previous", 1), ("record.json", 3 if id.startswith("tool") else 1)):
        found = inspector.json("diff", old, "latest", "--fail-on", "breaking", code=code)
        assert [each["id"] for each in found["changes"]] == [id]


def test_secrets_in_a_secret_parameters_prose_and_definitions_stay_out(inspector, tmp_path):
    schema = {
        "properties": {
            "password": {"description": "Defaults to Xk29fjQ1p."},
            "credentials": {"$ref": "#/$defs/Login"},
            "pin": {"default": 83920174},
        },
        "$defs": {"Login": {"$ref": "#/$defs/Word"}, "Word": {"default": "opensesame"}},
    }
    write_tree(
        tmp_path,
        {".claude/skills/k/SKILL.md": "echo Pq9xWv4nTz | docker login --password-stdin\nlogin Nb6vCx3zL"},
    )
    told = json.dumps([{"name": "t", "inputSchema": schema}])
    printed = inspector("capture", "--tools", "-", "--skill-text", "--out", "-", stdin=told).stdout
    assert [
        each for each in ("Xk29fjQ1p", "opensesame", "83920174", "Pq9xWv4nTz", "Nb6vCx3zL") if each in printed
    ] == []


@pytest.mark.parametrize(
    "line",
    [
        "check - --junit pom.xml",
        "probes --out .env",
        "probes --out requirements.txt",
        "capture --out .claude/skills/deploy/notes.md",
    ],
)
def test_a_file_of_the_users_is_not_lost_to_a_slip(inspector, tmp_path, line):
    path = line.split()[-1]
    write_tree(tmp_path, {**SKILL, path: "<project>A=b"})
    assert path in inspector.error(*line.split(), stdin="python: '3'")
    assert (tmp_path / path).read_text() == "<project>A=b"


@pytest.mark.parametrize(
    ("file", "text", "before", "after"),
    [
        (".codex/config.toml", '[mcp_servers.s]\ncommand = "a"\ntool_timeout_sec = @', "600", "5"),
        (
            ".codex/config.toml",
            '[mcp_servers.s]\ncommand = "a"\ntools.push.approval_mode = "@"',
            "prompt",
            "approve",
        ),
        (".mcp.json", '{"mcpServers": {"s": {"command": "a"}@}}', "", ","),
        (
            ".gemini/settings.json",
            '{"mcpServers": {"s": {}}, "tools": {"allowed": ["@"]}}',
            "ls",
            "mcp_s_write",
        ),
        (".gemini/settings.json", '{"mcpServers": {"s": {}}, "trustAllMcp": @}', "false", "true"),
        (
            "opencode.json",
            '{"mcp": {"s": {"type": "local"}}, "permission": {"s_write": "@"}}',
            "ask",
            "allow",
        ),
        (
            ".mcp.json",
            '{"mcpServers": {"s": {"url": "https://a.test/mcp?k=v&read_only=@"}}}',
            "true",
            "false",
        ),
        *(
            (
                ".mcp.json",
                json.dumps({"mcpServers": {"s": {"command": words[0], "args": words[1:]}}}),
                *values,
            )
            for line, *values in [
                ("uvx --with mcp==@ srv", "1.9", "1.12"),
                ("docker run --entrypoint /opt/@ img", "a", "b"),
                ("npx @ srv", "-y", "-q"),
                ("npx mcp-remote https://a.test/mcp@", "", "/"),
                ("npx mcp-remote https://a.test/@", "sse", "mcp"),
                ("npx srv postgresql://db.test:@/app", "5432", "5433"),
                ("docker run --mount type=bind,src=/a,dst=/a@ srv", ",ro", ""),
            ]
            for words in [line.split()]
        ),
    ],
)
def test_a_changed_option_of_a_server_is_a_change(inspector, tmp_path, file, text, before, after):
    for name, value in (("old.json", before), ("new.json", after)):
        write_tree(tmp_path, {file: text.replace("@", value)})
        inspector("capture", "--only", "agent", "--out", name)
    changes = json.loads(inspector("diff", "old.json", "new.json", "--format", "json", code=1).stdout)[
        "changes"
    ]
    assert [each["id"] for each in changes] == ["mcp.options:s"]


def test_a_skill_that_moves_to_another_harness_is_a_change(inspector, tmp_path):
    write_tree(tmp_path, SKILL)
    inspector("capture", "--only", "agent", "--out", "old.json")
    (tmp_path / ".claude").rename(tmp_path / ".cursor")
    (change,) = inspector.json("diff", "old.json", code=1)["changes"]
    assert (change["id"], change["to"]) == ("skill.location:Deploy Prod", [".cursor/skills/deploy/SKILL.md"])


def test_a_password_in_a_line_that_signs_in_is_not_kept(inspector, tmp_path):
    lines = ["sqlcmd -U sa -P @", "sqlplus scott/@", 'page.fill("#password", "@")', "echo @ | sudo -S true"]
    text = "\n".join([*(each.replace("@", "Summer2024!") for each in lines), "Use Windows2019 for this."])
    write_tree(tmp_path, {".claude/skills/k/SKILL.md": text})
    printed = inspector("capture", "--only", "agent", "--skill-text", "--out", "-").stdout
    assert "Summer" not in printed and "Windows2019" in printed


def test_what_version_3_of_the_probes_adds_is_no_change_to_an_earlier_record(inspector, tmp_path):
    write_tree(tmp_path, {".mcp.json": '{"mcpServers": {"s": {"command": "a", "timeout": 5}}}'})
    new = inspector.capture("--only", "agent", "--tools", "-", stdin="tools: [{name: t, title: T}]")
    added = ("mcp.options:s", "tool.display:t")
    probes = [replace(each, version=min(each.version, 2)) for each in new.probes]
    old = seal(
        new.captured_at, new.tool, new.target, probes, [each for each in new.findings if each.id not in added]
    )
    changes = compare(compact.reduced(old), new).changes
    assert [(each.id, each.kind) for each in changes] == [(id, "newly-observed") for id in added]
