import json

import pytest

from harness_inspector.capture.agent import allowlist
from harness_inspector.capture.agent.schema import normalise
from harness_probes.image import settings
from tests.support.files import write_tree


def recorded(name, schema):
    kept, withheld = allowlist.of_schema(normalise({"properties": {name: schema}}))
    return kept["properties"][name], withheld


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        *(
            (name, "default", "canary")
            for name in ("secret_key", "credentials", "Ocp-Apim-Subscription-Key", "auth")
        ),
        ("database", "default", "Server=x;Pwd=CANARY"),
        ("anything", "default", "CANARY"),
        ("anything", "default", "bob:canary"),
        ("anything", "examples", ["fine", "q8Zr2LmX0"]),
        ("anything", "const", "q8Zr2LmX0"),
        ("anything", "enum", ["fine", "ghp_" + "a" * 36]),
        ("anything", "x-note", "q8Zr2LmX0"),
        ("anything", "x-api-key", "canary"),
        ("headers", "default", {"Authorization": "canary"}),
        ("headers", "default", [{"name": "X-Api-Key", "value": "canary"}]),
        ("password", "default", 123456),
        ("api_key", "const", "canary"),
        ("api_key", "enum", ["canary"]),
        ("api_key", "pattern", "^canary$"),
    ],
)
def test_a_doubtful_keyword_is_marked_in_its_own_schema(name, key, value):
    assert recorded(name, {"type": "string", key: value}) == (
        {"type": "string", "x-withheld": [key]},
        [f"{name}.{key}"],
    )


@pytest.mark.parametrize(
    ("name", "schema"),
    [
        *(
            ("option", {"default": each})
            for each in (
                *("utf-8", "en-US", "UTC", "gpt-4o", "*.py", "application/json", "1024x1024", ",", "", 0.5),
                *(
                    "https://api.example.test/v1",
                    "2027-01-04T10:00:00Z",
                    "You are helpful.",
                    "日本語",
                    {"a": [1]},
                ),
            )
        ),
        ("max_tokens", {"default": 4096}),
        ("token_type", {"default": "bearer"}),
        ("sort_key", {"default": "name"}),
        ("use_token", {"default": True}),
        ("auth", {"default": "basic", "enum": ["basic", "oauth2"]}),
        ("mode", {"default": "USER_ENTERED", "enum": ["RAW", "USER_ENTERED"]}),
        ("action", {"const": "DELETE_ISSUE"}),
        ("token", {"pattern": "^ghp_[A-Za-z0-9]{36}$", "maxLength": 4096, "format": "password"}),
        ("secret", {"$ref": "#/$defs/OAuth2Secret", "dependentRequired": {"api_key": ["user_name"]}}),
    ],
)
def test_harmless_values_are_kept(name, schema):
    assert recorded(name, schema) == (schema, [])


def test_secrecy_reaches_down_and_alternatives_keep_their_number():
    inner = {"properties": {"value": {"oneOf": [{"const": "one"}, {"const": "two"}]}}}
    kept, withheld = recorded("credentials", inner)
    assert kept["properties"]["value"] == {"oneOf": [{"x-withheld": ["const"]}] * 2}
    assert withheld == ["credentials.value.oneOf.const"]
    assert recorded("word", {"format": "password", "default": "canary"})[1] == ["word.default"]


def test_what_is_withheld_is_in_no_output_and_not_called_identical(inspector, tmp_path):
    def capture(label, secret, schema=True):
        doubtful = {"properties": {"secret_key": {"default": secret} if schema else {}}}
        text = f"Run curl -u bob:{secret} first."
        tool = {"name": "a", "description": text, "title": text, "inputSchema": doubtful}
        tool["outputSchema"] = {"description": text, "ghp_" + secret * 4: 1}
        return inspector(
            "capture", "--only", "agent", "--label", label, "--tools", "-", stdin=json.dumps([tool])
        )

    runs = [capture("old", "CANARY1"), capture("new", "CANARY2"), inspector("diff", "old", "new")]
    written = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert written and "CANARY" not in "".join([*written, *(run.stdout + run.stderr for run in runs)])
    assert "Identical" not in runs[-1].stdout
    diff = inspector.json("diff", "old", "new")
    assert {"tool.schema:a", "tool.description:a", "tool.output:a"} <= {
        each["id"] for each in diff["notCompared"]
    }

    capture("without", "CANARY2", schema=False)
    changes = inspector.json("diff", "new", "without", "--fail-on", "never")["changes"]
    assert [(each["id"], each["kind"]) for each in changes] == [("tool.schema:a", "changed")]


def test_frontmatter_and_skill_text_lose_their_secrets_and_stay_valid(inspector, tmp_path):
    frontmatter = (
        "name: a\ndescription: Calls curl -u bob:CANARY for you.\n"
        'metadata: {AZURE_OPENAI_KEY: CANARY, version: "1.0", author: Example Team}\n'
    )
    body = 'API key: CANARY\n\n    tool --api-key CANARY\n    os.environ["API_KEY"] = "CANARY"\n'
    write_tree(tmp_path, {"s/a/SKILL.md": f"---\n{frontmatter}---\n{body}"})
    snapshot = inspector.capture("--only", "agent", "--skills-dir", "s", "--skill-text")
    assert "CANARY" not in repr(snapshot) and snapshot.detail("skill:a", "problems") is None
    assert snapshot.detail("skill:a", "frontmatter")["metadata"] == {
        "AZURE_OPENAI_KEY": "(not recorded)",
        "version": "1.0",
        "author": "Example Team",
    }


@pytest.mark.parametrize("line", ["metadata: {other: CANARY7x}", "other: CANARY7x", "other: *CANARY"])
def test_frontmatter_needs_no_telling_name_to_be_left_out(inspector, tmp_path, line):
    write_tree(tmp_path, {"s/a/SKILL.md": f"---\nname: a\ndescription: b\n{line}\n---\n"})
    snapshot = inspector.capture("--only", "agent", "--skills-dir", "s")
    assert snapshot.value("skill:a") and "CANARY" not in repr(snapshot)


@pytest.mark.parametrize(
    "argument",
    [
        '{"tools": ["CANARY"]}',
        "'[CANARY]'",
        "tools: CANARY",
        "https://u:CANARY@127.0.0.1/",
        '["CANARY"]' * 999,
    ],
    ids=["json", "quoted", "yaml", "url", "long"],
)
def test_a_list_given_in_place_of_a_file_is_not_echoed(inspector, argument):
    message = inspector.error("capture", "--tools", argument)
    assert "CANARY" not in message and "--tools -" in message


@pytest.mark.parametrize("content", ['{"CANARY7x": 1}', '{"tools": [], "CANARY7x": 1, "CANARY7x": 2}'])
def test_an_error_quotes_only_harmless_keys(inspector, content):
    assert "CANARY" not in inspector.error("capture", "--tools", "-", stdin=content)


def test_a_withheld_value_does_not_survive_in_the_text_beside_it(inspector, tmp_path):
    parameter = {"description": "Password (default: Xk9CANARY7q)", "default": "Xk9CANARY7q"}
    tools = json.dumps([{"name": "t", "parameters": {"properties": {"password": parameter}}}])
    (tmp_path / "SKILL.md").write_text("---\nname: s\nenv: {FOO: Zq8CANARY3w}\n---\nUse Zq8CANARY3w.")
    snapshot = inspector.capture(
        "--only", "agent", "--tools", "-", "--skills-dir", ".", "--skill-text", stdin=tools
    )
    assert "Password (default:" in repr(snapshot) and "CANARY" not in repr(snapshot)


@pytest.mark.parametrize(
    "flag", ["--requirepass", "--masterauth", "--storepass", "--rootpw", "--sslkey", "-P", "-w", "-k", "-a"]
)
def test_a_plain_word_after_a_flag_that_ends_as_a_secret_is_withheld(flag):
    assert settings.recorded(["serve", flag, "pelican", "--bypass", "cache"]) == [
        "serve",
        flag,
        None,
        "--bypass",
        "cache",
    ]


def test_numbers_paths_and_dotted_names_after_a_short_flag_are_kept():
    words = ["gunicorn", "-w", "4", "-k", "uvicorn.workers.UvicornWorker", "-p", "/run/app.pid"]
    assert settings.recorded(words) == words
