"""What is printed repeats no secret of the command line, and gives a CI runner no orders."""

import json
import os
import pty
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.document.ci_logs import inert
from harness_inspector.errors import shown
from tests.support.snapshots import make, save

URL = "https://bob:CANARY@127.0.0.1:9/x.json"
INLINE = '{"tools": [{"name": "a", "key": "CANARY"}]}'
NAMES = ["::error::x", "a ##vso[task.complete]", "##[error]x", "#\ufe0f#[error]x"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["capture", "--via", "GITHUB_TOKEN=CANARY ssh host python3"],
        ["capture", "--image", "x", "--engine", "A=CANARY docker"],
        ["capture", "--root", URL],
        ["capture", "--image", URL, "--engine", "/bin/false"],
        ["capture", "--image", "bob:CANARY@r.test/a", "--engine", "/bin/false"],
        ["capture", "--python", "A=CANARY python3"],
        ["capture", "--tools", INLINE],
        ["capture", "--tools", "tools: [CANARY]"],
        ["capture", "--catalog", URL],
        ["capture", "--out", URL],
        ["capture", "--store", URL],
        ["capture", "--skills-dir", URL],
        ["capture", "--via", "env", "TOKEN=CANARY", "python3"],
        ["capture", "--timeout", URL],
        ["report", URL],
        ["report", INLINE],
        ["verify", "bob:CANARY@host"],
        ["check", URL],
        ["fit", URL, "--snapshot", "copilot-studio"],
        ["fit", f"{URL}?sig=CANARY.zip", "--snapshot", "copilot-studio"],
    ],
    ids=lambda arguments: " ".join(arguments)[:30],
)
def test_an_argument_that_may_hold_a_secret_is_not_repeated(inspector, arguments):
    assert "CANARY" not in inspector.error(*arguments)


@pytest.mark.parametrize(
    "argument",
    ["a b/caf\xe9 (1).json", r"C:\Users\x.json", "~/x", "2020-04-01T08:00:00Z", "r.test:5000/a:1@sha256:ab", "node_modules/@a/b"],
)  # fmt: skip
def test_a_name_or_path_is_repeated(argument):
    assert shown(argument) == argument


def commands_in(log):
    return re.findall(r"(?m)^\s*::.*::|##\[|##vso\[", log.replace("\ufe0f", ""))


@pytest.fixture
def hostile(tmp_path):
    values = {f"tool:{name}": True for name in NAMES} | {f"tool.description:{NAMES[0]}": "\n".join(NAMES)}
    save(tmp_path / "old.json", make({}, covers=["tool:", "tool.description:"]))
    return save(tmp_path / "new.json", make(values))


@pytest.mark.parametrize("format", ["text", "md", "html", "json"])
def test_inspected_text_stays_text_in_a_log(inspector, hostile, format):
    for command in (["report", hostile], ["diff", "old.json", hostile, "--out", "/dev/stdout"]):
        log = inspector(*command, "--format", format, code=None).stdout
        assert "task.complete" in log and commands_in(log) == []


def test_json_on_standard_output_means_the_same(inspector, hostile):
    assert inspector.json("report", hostile) == json.loads(hostile.read_text())


def test_an_error_stays_text_in_a_log(inspector, tmp_path):
    (tmp_path / "x.json").write_text(json.dumps({"\n::error::x ##vso[a.b]": 1}))
    log = inspector.error("report", "x.json")
    assert "error::x" in log and commands_in(log) == []


def test_inspected_text_stays_text_on_a_terminal(inspector, hostile):
    ours, theirs = pty.openpty()
    log = b""
    with subprocess.Popen(inspector.command("report", hostile), stdout=theirs, env=inspector.env):
        os.close(theirs)
        with pytest.raises(OSError):
            while chunk := os.read(ours, 4096):
                log += chunk
    os.close(ours)
    assert b"task.complete" in log and commands_in(log.decode()) == []


@given(st.lists(st.sampled_from(["#", "##", "vso", "[", ":", "::", "\n", " ", "\\", "a"])).map("".join))
def test_no_command_is_left_and_json_is_unharmed(text):
    assert commands_in(inert(text)) == []
    assert json.loads(inert(json.dumps([text], indent=2))) == [text]
