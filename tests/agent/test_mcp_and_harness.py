import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.diff.compare import compare
from harness_probes.agent.mcp_config import allowed_fields, parse_jsonc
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
        "path": None,
        "query": None,
        "variables": ["API_KEY"],
        "headers": ["Authorization"],
        "values": None,
        "otherSettings": None,
    }
    assert configs["codex"] == {
        "transport": "http",
        "host": "h.test",
        "path": None,
        "headers": ["X-Key", "X-Other"],
        "values": None,
        "otherSettings": None,
        "disabled": True,
    }
    assert (configs["g1"]["transport"], configs["g2"]) == (
        "http",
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


def configured(root, tree, env=(), **request):
    texts = {path: each if isinstance(each, str) else json.dumps(each) for path, each in tree.items()}
    host = make_host(write_tree(root, texts), env={"HOME": "/h", **dict(env)}, live=True, **request)
    return look(host, "agent.mcp-servers")


def launched(line):
    command, *arguments = line.split()
    return {"command": command, "args": arguments}


DIGEST = "sha256:" + "0" * 64
LAUNCHES = {
    "npx -y @a/b@0.3.10": {"package": "@a/b", "version": "0.3.10"},
    "npx -y -p a@^1 b": {"package": "a", "version": "^1", "arguments": ["b"]},
    "npx --registry https://CANARY.test a": {"package": "a", "arguments": ["--registry", None]},
    "npx a --key canary --read-only": {"package": "a", "arguments": ["--key", None, "--read-only"]},
    "npx --otp canary a": {"arguments": ["--otp", None, None]},
    "npx https://u:CANARY@h.test/a.tgz": {"arguments": ["h.test", None]},
    "npx github:a/b#v1": {"package": "github:a/b", "version": "v1"},
    "bunx a@latest": {"package": "a", "version": "latest"},
    "pnpm dlx a": {"package": "a"},
    "yarn dlx a@1 stdio": {"package": "a", "version": "1", "arguments": ["stdio"]},
    "cmd /c npx -y a@1": {"runs": "npx", "package": "a", "version": "1"},
    "uvx a[b]==1.0": {"package": "a[b]", "version": "1.0"},
    "uvx --from=a>=1 b": {"package": "a", "version": ">=1", "arguments": ["b"]},
    "uvx --from git+https://CANARY@github.com/a/b c": {"package": None, "arguments": ["c"]},
    "uv tool run -p 3.12 a@1": {"package": "a", "version": "1", "arguments": ["-p", "3.12"]},
    "uv --directory /CANARY run a.py": {"script": "a.py", "arguments": ["--directory", None]},
    "pipx run --spec a==1 b": {"package": "a", "version": "1", "arguments": ["b"]},
    "docker run -i --rm -e K=canary h.test:5000/a/b:1": {
        "image": "h.test:5000/a/b",
        "version": "1",
        "arguments": ["-e", "K", None],
    },
    f"podman run a@{DIGEST}": {"image": "a", "version": DIGEST},
    "docker run --unknown canary a": {"arguments": ["--unknown", None, None]},
    "python3.12 -u -m a.b": {"module": "a.b"},
    "python -c canary": {"arguments": [None, None]},
    "node /CANARY/index.js": {"script": "index.js", "scriptFolder": None},
    "/CANARY/server -pcanary": {"programFolder": None, "arguments": [None]},
}


@pytest.mark.parametrize("line", LAUNCHES)
def test_a_launcher_names_what_it_starts_and_nothing_else(line):
    expected = {"transport": "stdio", "program": line.split()[0].split("/")[-1], **LAUNCHES[line]}
    for entry in (launched(line), {"command": line.split()}, {"command": line}):
        assert allowed_fields(entry) == expected


@given(
    st.sampled_from(sorted(LAUNCHES)),
    st.integers(1, 8),
    st.sampled_from(["--token", "-k", "--env", "--auth"]),
)
def test_an_options_value_is_never_recorded_wherever_it_stands(line, position, option):
    for inserted in ([option, "hunter2"], [f"{option}=hunter2"]):
        words = line.split()
        # After another option it would be that option's value, and no option itself.
        if not words[:position][-1].startswith("-"):
            words[position:position] = inserted
        assert "hunter2" not in repr(allowed_fields({"command": words}))


@pytest.mark.parametrize(
    ("other", "names"), [("pkg@3.2.1", ("0.3.10", "3.2.1")), ("evil@0.3.10", ("pkg", "evil"))]
)
def test_a_swapped_package_is_a_change_that_names_both(inspector, tmp_path, other, names):
    write_tree(tmp_path, {".mcp.json": json.dumps({"s": launched("npx pkg@0.3.10")})})
    inspector("capture", "--only", "agent")
    write_tree(tmp_path, {".mcp.json": json.dumps({"s": launched(f"npx {other}")})})
    output = inspector("diff", "latest", code=1).stdout
    assert all(name in output for name in names)


@pytest.mark.parametrize(
    ("entry", "withheld"),
    [
        (launched("npx mcp-remote https://h.test"), ["arguments in .mcp.json"]),
        (launched("node /x7Kq2Lp9Zr/index.js"), ["scriptFolder in .mcp.json"]),
        (launched("docker run -e TOKEN=1 a"), ["arguments in .mcp.json"]),
        ({"command": "a", "cwd": "/x7Kq2Lp9Zr"}, ["cwd in .mcp.json"]),
        ({"command": "docker run -e 'A=b c d' e"}, ["arguments in .mcp.json"]),
        ({"url": "https://h.test/team/mcp?a=b"}, ["path in .mcp.json", "query in .mcp.json"]),
        ({"url": "${URL}"}, ["host in .mcp.json"]),
        ({"url": "https://h.test/v1/mcp/", "headers": {"A": "b"}}, ["values in .mcp.json"]),
        ({**launched("npx -y a"), "env": {"A": "b"}}, ["values in .mcp.json"]),
        ({**launched("npx -y a"), "env": {"READ_ONLY": "true"}}, None),
    ],
)
def test_what_could_hide_a_swap_is_withheld(tmp_path, entry, withheld):
    snapshot = configured(tmp_path, {"project/.mcp.json": {"s": entry}})
    assert snapshot.detail("mcp.config:s", "withheld") == withheld


@pytest.mark.parametrize("edited", range(4))
def test_entries_of_one_name_do_not_hide_each_other(tmp_path, edited):
    def snapshot(root, versions):
        a, b, c, d = ({"mcpServers": {"s": launched(f"npx a@{each}")}} for each in versions)
        claude = {**a, "projects": {"/project": b}}
        return configured(
            root, {".git/": "", ".mcp.json": c, "project/.mcp.json": d, "h/.claude.json": claude}
        )

    old, new = (
        snapshot(tmp_path / "old", [0] * 4),
        snapshot(tmp_path / "new", [int(n == edited) for n in range(4)]),
    )
    assert [(each.id, each.kind) for each in compare(old, new).changes] == [("mcp.config:s", "changed")]


SERVERS = {"s": {"type": "local", "command": "a"}}
NEWLY_READ = {
    "h/AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json": {
        "mcpServers": SERVERS
    },
    "Library/Application Support/ClaudeCode/managed-mcp.json": {"mcpServers": SERVERS},
    "Program Files/ClaudeCode/managed-mcp.json": {"mcpServers": SERVERS},
    "Library/Application Support/GeminiCli/settings.json": {"mcpServers": SERVERS},
    "moved/gemini-cli/settings.json": {"mcpServers": SERVERS},
    "etc/gemini-cli/system-defaults.json": {"mcpServers": SERVERS},
    "named.json": {"mcpServers": SERVERS},
    "h/.gemini/extensions/e/gemini-extension.json": {"mcpServers": SERVERS},
    "h/.config/Code/User/profiles/5552b383/mcp.json": {"servers": SERVERS},
    "h/.vscode-server/data/User/mcp.json": {"servers": SERVERS},
    "project/.devcontainer/devcontainer.json": {"customizations": {"vscode": {"mcp": {"servers": SERVERS}}}},
    "etc/opencode/opencode.json": {"mcp": SERVERS},
    "project/opencode.json": {"mcp": {"servers": SERVERS, "timeout": 5}},
}


@pytest.mark.parametrize("path", NEWLY_READ)
def test_managed_profile_and_extension_files_are_read(tmp_path, path):
    env = {"PROGRAMDATA": "/moved", "GEMINI_CLI_SYSTEM_SETTINGS_PATH": "/named.json"}
    snapshot = configured(tmp_path, {path: NEWLY_READ[path]}, env)
    assert values(snapshot, "mcp.server:") == {"s": True}
    assert snapshot.detail("mcp.server:s", "since") == snapshot.detail("mcp.config:s", "since") == 2


def test_a_list_switches_servers_off_in_its_own_harness(tmp_path):
    def servers(names):
        return {"mcpServers": {name: {"command": "a"} for name in names}}

    tree = {
        "h/.claude.json": {**servers("ab"), "projects": {"/project": {"disabledMcpServers": ["a", "f"]}}},
        "project/.mcp.json": servers("cd"),
        "project/.claude/settings.local.json": {"disabledMcpjsonServers": ["b", "c"]},
        "h/.gemini/settings.json": {**servers("ef"), "mcp": {"excluded": ["e"]}},
    }
    configs = values(configured(tmp_path, tree), "mcp.config:")
    assert {name for name in configs if "disabled" in repr(configs[name])} == set("ace")


def test_a_server_named_only_through_its_tools_is_new_to_this_version(tmp_path):
    report = {"mcpServers": {"listed": True, "items": {"a": {"since": 2}, "s": {"since": 2}, "b": {}}}}
    snapshot = configured(tmp_path, {"project/.mcp.json": SERVERS}, agent_report=report)
    assert [snapshot.detail(f"mcp.server:{name}", "since") for name in "asb"] == [2, None, None]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("docker run -e READ_ONLY=1 a", "docker run -e READ_ONLY=0 a"),
        ("docker run -v /a:/a:ro a", "docker run -v /a:/a a"),
        ("/opt/v1/bin/server", "/opt/v2/bin/server"),
        ("node /srv/files/index.js", "node /srv/shell/index.js"),
        ("uv --directory /a run s.py", "uv --directory /b run s.py"),
    ],
)
def test_plain_switches_and_paths_of_a_launcher_are_compared(old, new):
    assert allowed_fields(launched(old)) != allowed_fields(launched(new))
