import json
import random
import re
import subprocess
from pathlib import Path

import pytest

from harness_inspector.errors import InputError
from harness_inspector.files.yaml_reading import YamlFile
from harness_inspector.workstation.policy.model import Policy
from harness_inspector.workstation.policy.structure_test import go_syntax
from harness_inspector.workstation.policy.structure_test.conversion import convert
from harness_probes import patterns
from tests.support.mutation import damaged_values

PAGE = (Path(__file__).parents[2] / "docs/other-tools.md").read_text()
EXAMPLE = re.findall(r"(?s)```yaml\n(.*?)```", PAGE)[0]


def converted(text, version="2.0.0"):
    return loaded(f"schemaVersion: {version}\n{text}", "t.yaml")


def loaded(text, name):
    policy, remarks = convert(text.encode(), name)
    rules = YamlFile(policy, "policy").unambiguous_value()
    Policy.model_validate(rules)
    assert all(f"# {each}\n" in policy for each in remarks)
    return rules, "\n".join(remarks)


def test_the_page_shows_what_is_printed(inspector, tmp_path):
    (tmp_path / "tests.yaml").write_text(EXAMPLE)
    done = inspector("policy", "init", "--from", "tests.yaml", "--out", "policy.yaml")
    assert done.stderr in PAGE and (tmp_path / "policy.yaml").read_text() in PAGE
    assert "nothing is captured" in inspector.error("policy", "init", "--from", "tests.yaml", "--root", ".")
    assert "an input" in inspector.error(
        "policy", "init", "--from", "tests.yaml", "--out", "tests.yaml", "--force"
    )


@pytest.mark.parametrize(
    ("test", "files"),
    [
        ("path: app/a", {"/app/a": {"exists": True}}),
        ("path: /a, shouldExist: no, uid: 1", {"/a": {"exists": False}}),
        ("path: '/a/*[1]?'", {"/a/[*][[]1][?]": {"exists": True}}),
        ("path: /a, uid: 0, gid: -1", {"/a": {"exists": True, "owner": 0}}),
        ("path: /a, permissions: dtrwxrwxrwx", {"/a": {"exists": True, "type": "directory", "mode": "1777"}}),
        ("path: /a, permissions: ugrwxr-x---", {"/a": {"exists": True, "type": "file", "mode": "6750"}}),
        ("path: /a, permissions: Lrwxrwxrwx", {"/a": {"exists": True, "type": "link"}}),
        ("path: '${APP}/a'", {"/app/a": {"exists": True}}),
    ],
)
def test_a_file_test_keeps_its_meaning(test, files):
    rules, remarks = converted(
        f"globalEnvVars: [{{key: APP, value: /app}}]\nfileExistenceTests: [{{{test}}}]"
    )
    assert rules == {"files": files} and "Not carried" not in remarks


def test_json_has_the_zero_values_of_go():
    tests = [{"Path": "/a"}, {"path": "/b", "shouldExist": True, "gid": 5}]
    text = json.dumps({"schemaVersion": "2.0.0", "fileExistenceTests": tests}, indent="\t")
    assert loaded(text, "t.JSON")[0]["files"] == {
        "/a": {"exists": False},
        "/b": {"exists": True, "owner": 0, "group": 5},
    }


def test_tests_of_one_path_all_survive():
    rules, _ = converted("""
fileExistenceTests: [{path: /run, isExecutableBy: owner}, {path: /run/, isExecutableBy: other}]
fileContentTests: [{path: run, expectedContents: [a]}, {path: /run, expectedContents: [b], excludedContents: [c]}]
""")
    assert rules["files"] == {
        "/run": {
            "exists": True,
            "executable_by": "owner",
            "type": "file",
            "matches": ["a", "b"],
            "not_matches": ["c"],
        },
        "/ru[n]": {"exists": True, "executable_by": "other"},
    }


def test_metadata_is_as_typed_and_its_lists_are_not_exact():
    rules, _ = converted("""
metadataTest:
  envVars: [{key: A, value: True}, {key: B, value: 3.10}, {key: C}, {key: D, value: ^x, isRegex: true}]
  unboundEnvVars: [{key: E}]
  labels: [{key: a, value: tRue}, {key: a, value: t, isRegex: true}]
  exposedPorts: [80]
  unexposedPorts: [22]
  volumes: [/a]
  unmountedVolumes: [/b]
  entrypoint: []
  user: ""
""")
    assert rules["env"] == {"require": ["A=True", "B=3.10", "C="], "matches": {"D": r"\Ax"}, "forbid": ["E"]}
    assert rules["image"] == {
        "entrypoint": [],
        "labels": {"a": {"equals": "tRue", "matches": "t"}},
        "ports": {"require": ["80"], "forbid": ["22/tcp", "22/udp", "22/sctp"]},
        "volumes": {"require": ["/a"], "forbid": ["/b"]},
    }


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        ("^b", "a\nb", False),
        ("a$", "a\n", False),
        ("(?m)^b$", "a\nb\n", True),
        ("(?m:^b)$", "a\nb\n", False),
        ("((?m)x)|^b", "a\nb", False),
        (r"[^$]\$[$]", "a$$", True),
        ("", "", True),
    ],
)
def test_anchors_hold_where_they_do_in_go(pattern, text, found):
    assert patterns.compiled(go_syntax.pattern(pattern)).search(text) is found


@pytest.mark.parametrize(
    ("test", "printed"),
    [
        ("command: echo, args: ['$IMAGE ${G}', '$? $(x) ${A:-b}$']", "a  b g:a  b  $(x) $\n"),
        ("command: printenv, args: [G]", "g:a  b\n"),
        ("command: echo, args: [$IMAGE], envVars: [{key: IMAGE, value: own}]", "a  b\n"),
        ("command: printenv, args: [X], envVars: [{key: X, value: $IMAGE}]", "$IMAGE\n"),
        ("command: echo, args: [$X], envVars: [{key: X, value: $G}], setup: [['true']]", "g:a  b\n"),
        ("command: cat, args: [f], setup: [[sh, -c, 'printenv G >f; echo noise; exit 1']]", "g:a  b\n"),
    ],
)
def test_a_command_really_sees_what_it_saw(tmp_path, test, printed):
    rules, _ = converted(f"globalEnvVars: [{{key: G, value: 'g:$IMAGE'}}]\ncommandTests: [{{{test}}}]")
    (command,) = Policy.model_validate(rules).commands
    env = {"PATH": "/usr/bin:/bin", "IMAGE": "a  b", **command.env}
    assert subprocess.check_output(command.run, env=env, cwd=tmp_path, text=True) == printed


@pytest.mark.parametrize(("value", "is_remarked_on"), [("'/a:$PATH'", True), ("/a", False), ("''", False)])
def test_a_reference_in_a_tests_own_variable_is_remarked_on(value, is_remarked_on):
    remarks = converted(f"commandTests: [{{command: a, envVars: [{{key: PATH, value: {value}}}]}}]")[1]
    assert ("globalEnvVars" in remarks) == is_remarked_on


def test_a_pattern_about_line_ends_is_remarked_on():
    assert "CR LF" in converted("fileContentTests: [{path: /a, expectedContents: ['(?m)a$']}]")[1]


def test_the_first_schema_has_its_command_in_one_list():
    rules, _ = converted("commandTests: [{command: [a, b], exitCode: 2, excludedError: [c]}]", "1.0.0")
    assert rules == {"commands": [{"run": ["a", "b"], "exit": 2, "not_stderr": ["c"]}]}


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("more: hunter2", "more"),
        ("containerRunOptions: {bindMounts: [hunter2]}", "containerRunOptions.bindMounts"),
        ("globalEnvVars: [A=hunter2]", "globalEnvVars[0]"),
        ("globalEnvVars: [{key: A=hunter2}]", "globalEnvVars[0]"),
        ("globalEnvVars: [{key: A, value: x,hunter2}]", "globalEnvVars[0]"),
        ("metadataTest: {envVars: [{key: A, value: (hunter2, isRegex: true}]}", "metadataTest.envVars[0]"),
        ("metadataTest: {labels: [{key: a, value: b}, {key: a, value: c}]}", "metadataTest.labels[1]"),
        ("fileExistenceTests: [{path: $HOME/a}]", "fileExistenceTests[0]"),
        ("fileExistenceTests: [{path: /a, permissions: '0644'}]", "fileExistenceTests[0].permissions"),
        ("fileExistenceTests: [{path: /a, permissions: Lrwxrwxrwx, uid: 0}]", "fileExistenceTests[0].uid"),
        (
            r"fileContentTests: [{path: /a, excludedContents: ['\pL']}]",
            "fileContentTests[0].excludedContents[0]",
        ),
        ("licenseTests: [{debian: true}]", "licenseTests[0].debian"),
    ],
)
def test_what_is_lost_is_listed_without_its_value(text, place):
    rules, remarks = converted(f"commandTests: [{{command: a}}]\n{text}")
    assert f"Not carried over:\n  {place} " in remarks and "hunter2" not in remarks
    assert rules["commands"][0]["run"] == ["a"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file: {/a: {exists: true}}", "goss"),
        ("FROM python", "no schemaVersion"),
        ("", "no schemaVersion"),
        ("schemaVersion: 3", "other than"),
        ("schemaVersion: 2.0.0", "no test"),
        (
            f"schemaVersion: 2.0.0\nglobalEnvVars: [{{key: A, value: {'a' * 9000}}}]\n"
            f"commandTests: [{{command: {'$A' * 9000}}}]",
            "limit",
        ),
    ],
    ids=lambda each: each[:20],
)
def test_anything_else_gets_one_line(inspector, text, cause):
    (line,) = inspector.error("policy", "init", "--from", "-", stdin=text).splitlines()
    assert cause in line


def test_any_text_survives_being_written():
    draw = random.Random(1)
    pieces = [*"a1 #:'\"\\\n\t[],é\u2028\x1b-~", "nUll", "1e3", "##["]
    words = ["".join(draw.choices(pieces, k=draw.randrange(4))) for _ in range(1000)]
    rules, _ = loaded(json.dumps({"schemaVersion": "2.0.0", "metadataTest": {"cmd": words}}), "t.json")
    assert Policy.model_validate(rules).image.cmd == words


def test_a_damaged_file_gives_a_valid_policy_or_a_message():
    policies = 0
    for damaged in damaged_values(YamlFile(EXAMPLE, "t").value):
        try:
            policies += bool(loaded(json.dumps(damaged), "t.json"))
        except InputError as error:
            assert "t.json" in str(error)
    assert policies
