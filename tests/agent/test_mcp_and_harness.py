import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_probes.agent.mcp_config import parse_jsonc
from tests.support.cli import values
from tests.support.files import look, make_host, write_tree

SECRETS = {
    "args": ["--key", "CANARY"],
    "env": {"API_KEY": "CANARY"},
    "headers": {"Authorization": "CANARY"},
    "oauth": {"clientSecret": "CANARY"},
    "auth": {"CLIENT_SECRET": "CANARY"},
    "headersHelper": "echo CANARY",
    "envFile": "CANARY",
    "cwd": "/CANARY",
    "type": "CANARY",
}
COMMANDS = [
    "/usr/bin/npx CANARY",
    "KEY=CANARY npx",
    "${X:-CANARY}",
    "KEY=a/CANARY npx",
    ["uvx", "CANARY"],
    "C:\\Program Files\\n\\npx.cmd CANARY",
]
URLS = [
    "https://u:CANARY@h.test/t/CANARY/?k=CANARY#CANARY",
    "https://CANARY:a/b@h.test",
    "https://${H:-a@CANARY.test}/",
    "unix:///CANARY",
    "CANARY",
]
CODEX = """
[mcp_servers.codex]
url = "https://h.test/CANARY"
bearer_token = "CANARY"
bearer_token_env_var = "CANARY"
env_vars = ["CANARY"]
enabled = false
http_headers = { X-Key = "CANARY" }
env_http_headers = { X-Other = "CANARY" }
"""


def test_each_harness_is_read_and_no_secret_reaches_any_output(inspector, tmp_path):
    hostile = {f"c{n}": {"command": each, **SECRETS} for n, each in enumerate(COMMANDS)}
    hostile |= {f"u{n}": {"url": each, **SECRETS} for n, each in enumerate(URLS)}
    claude = {
        "oauthAccount": "CANARY",
        "mcpServers": {"user": {"command": "a"}},
        "projects": {
            str(tmp_path): {"mcpServers": {"mine": {"command": "a"}}},
            "/other": {"mcpServers": {"theirs": {}}},
        },
    }
    files = {
        "home/.copilot/mcp-config.json": json.dumps({"mcpServers": hostile}),
        "home/.claude.json": json.dumps(claude),
        "home/.codex/config.toml": CODEX,
        "home/.gemini/settings.json": '{"mcpServers": {"g1": {"url": "https://h.test"}, "g2": {"httpUrl": "https://h.test:8443"}}}',
        "home/.cursor/mcp.json": '{"mcpServers": {"x": {"env": {"A": CANARY}}}}',
        ".mcp.json": '{"bare": {"command": "b"}}',
        ".vscode/mcp.json": '{"servers":{/* off */"a":{"url":"https://example.test/mcp"},}}',
        "opencode.jsonc": '// c\n{"mcp": {"open": {"type": "local", "command": ["bun", "CANARY"], "environment": {"K": "CANARY"}}}}',
    }
    write_tree(tmp_path, files)
    done = inspector(
        "capture", "--tools", "-", stdin='{"mcpServers": ["user"]}', env={"SUDO_PASSWORD": "CANARY"}
    )
    written = [path.read_text() for path in (tmp_path / "harness-snapshots").iterdir()]
    assert "CANARY" not in "".join([done.stdout, done.stderr, *written])

    snapshot = inspector.capture("--tools", "-", stdin='{"mcpServers": ["user"]}')
    configs = {name: next(iter(each.values())) for name, each in values(snapshot, "mcp.config:").items()}
    assert set(configs) == {*hostile, "user", "mine", "codex", "g1", "g2", "bare", "a", "open"}
    assert [configs[f"c{n}"].get("program") for n in range(6)] == ["npx", None, None, None, "uvx", "npx.cmd"]
    assert configs["u0"] == {
        "transport": "http",
        "host": "h.test",
        "variables": ["API_KEY"],
        "headers": ["Authorization"],
    }
    assert configs["codex"] == {
        "transport": "http",
        "host": "h.test",
        "headers": ["X-Key", "X-Other"],
        "disabled": True,
    }
    assert (configs["g1"]["transport"], configs["g2"]) == (
        "sse",
        {"transport": "http", "host": "h.test:8443"},
    )
    assert configs["a"]["host"] == "example.test" and snapshot.detail(
        "mcp.server:a", "rejectedByStrictClients"
    )
    assert snapshot.detail("mcp.server:user", "state").startswith("connected")
    assert snapshot.detail("mcp.server:bare", "state").startswith("configured")
    assert "~/.cursor/mcp.json does not parse at line 1" in snapshot.gap("mcp.server:").reason


@given(st.dictionaries(st.text('/*,]}"\\\n a'), st.lists(st.text('/*,]}"\\ a'), min_size=1), min_size=1))
def test_comments_and_trailing_commas_never_change_a_value(value):
    lines = json.dumps(value, indent=1).splitlines()
    commented = "".join(', /* ] " */' * (line.strip()[0] in "]}") + line + ' // " /*\n' for line in lines)
    assert parse_jsonc(commented.encode()) == (value, True)


@pytest.mark.parametrize(
    ("env", "folders", "expected"),
    [
        ({}, ["app/skills/"], set()),
        (
            {"COPILOT_CLI": "1", "COPILOT_MODEL": "x"},
            ["app/skills/", "app/created/"],
            {"copilot-studio", "copilot-cli"},
        ),
        ({"CODEX_SANDBOX": "CANARY"}, [], {"codex"}),
    ],
)
def test_harnesses_are_named_with_their_evidence(tmp_path, env, folders, expected):
    snapshot = look(make_host(write_tree(tmp_path, dict.fromkeys(folders, "")), env=env), "agent.harness")
    assert set(values(snapshot, "agent.harness:")) == expected and "CANARY" not in repr(snapshot)
    assert all(each.details["evidence"] for each in snapshot.findings)
