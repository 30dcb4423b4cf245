import json

import pytest

from harness_inspector.errors import InputError
from harness_inspector.workstation.policy import loading, results
from harness_probes.model import observed
from tests.support import roots
from tests.support.files import write_tree
from tests.support.snapshots import make

SNAPSHOT = make(
    {
        "python.package:nvidia-cublas": "12",
        "python.modules": observed("python.modules", True, unpackaged=["azure", "jwt", "fitz"]),
        "python.environment:/tool": {"nvidia-nccl": "2"},
        "system.package:libx-dev:i386": "1",
        "system.npm:@aws/cli": "1.0.0",
        "system.conda:openssl": "1.1.1w",
        "system.conda:python": "3.12.4",
        "system.conda-environment:/env": {"cuda-nvcc": "12.1"},
        "system.binary:gcc-12": True,
        "tool:WebFetch": True,
        "mcp.tool:fs/write_file": True,
        "skill:documents:xlsx": True,
    },
    skipped=["mcp.server:"],
)


def check(policy, snapshot=SNAPSHOT):
    return results.apply(loading.parse(policy.encode(), "policy"), snapshot)


@pytest.mark.parametrize(
    ("section", "pattern", "status"),
    [
        ("packages", "torch*", "pass"),
        ("packages", "azure-*", "unverified"),
        ("packages", "pyj*", "unverified"),
        ("packages", "pymu*", "unverified"),
        ("system_packages", "*-dev", "fail"),
        ("npm_packages", "@aws*", "fail"),
        ("npm_packages", "@azure/*", "pass"),
        ("conda_packages", "CUDA*", "fail"),
        ("conda_packages", "cuda-nvcc=12", "fail"),
        ("conda_packages", "python 3.11.*", "pass"),
        ("binaries", "gcc-??", "fail"),
        ("binaries", "GCC*", "unverified"),
        ("tools", "write_*", "fail"),
        ("tools", "mcp__fs__*", "fail"),
        ("tools", "web*", "unverified"),
        ("skills", "xls*", "unverified"),
        ("mcp_servers", "a*", "unverified"),
    ],
)
def test_forbidding(section, pattern, status):
    assert [each.status for each in check(f"{section}: {{forbid: ['{pattern}']}}")] == [status]


@pytest.mark.parametrize(
    "rule", ["conda_packages: {forbid: python-abi}", "mcp_servers: {forbid: [slack*, slack]}"]
)
def test_another_spelling_does_not_pass(rule):
    facts = {"system.conda:python_abi": "3.12", "mcp.server:claude.ai Slack": True}
    snapshot = make(facts, covers=["system.conda:", "mcp.server:"])
    assert {(each.status, "spelled much like" in each.found) for each in check(rule, snapshot)} == {
        ("unverified", True)
    }


CONDA_FILES = ["lib/python3.12/site-packages/six-1.17.dist-info/METADATA", "lib/libsix.so.1", "include/six.h"]


@pytest.mark.parametrize(
    ("gone", "expected"),
    [
        ("", "pass pass pass"),
        ("include", "pass pass pass"),
        ("METADATA", "unverified unverified pass"),
        ("libsix", "unverified unverified pass"),
        ("conda-meta", "unverified unverified unverified"),
    ],
)
def test_condas_records_are_held_against_the_files(inspector, tmp_path, gone, expected):
    files = dict.fromkeys([*CONDA_FILES, "compiler_compat/README"], "")
    files["conda-meta/six-1.17-0.json"] = json.dumps({"files": CONDA_FILES}, indent=2)
    kept = {f"usr/{path}": text for path, text in files.items() if not (gone and gone in path)}
    snapshot = inspector.capture("--root", write_tree(tmp_path / "root", roots.SYSTEM | kept))
    outcomes = check("conda_packages: {require: [six>=1.17], forbid: [six<1.17, other]}", snapshot)
    assert [each.status for each in outcomes] == expected.split()


def test_each_match_is_named():
    found = [each.found for each in check("packages: {forbid: NVIDIA_*}")]
    assert found == ["nvidia-cublas: 12", "nvidia-nccl: 2 in /tool"]


@pytest.mark.parametrize(
    "rule",
    [
        *(f"packages: {{forbid: '{each}'}}" for each in ("a*<2", "^a.*", "a-.*", "a* b*", "*a" * 9)),
        *(f"conda_packages: {{require: '{each}'}}" for each in ("c::a", "a=1=h0", "a 1 h0", "a>=", "a*")),
    ],
)
def test_what_could_match_nothing_is_refused(rule):
    with pytest.raises(InputError):
        check(rule)


@pytest.mark.parametrize(
    ("spec", "holds"),
    [
        *(
            (each, True)
            for each in ("python", "python=3.12", "python 3.12.*", "python >=3.9, <4", "python~=3.12.1")
        ),
        *(
            (each, False)
            for each in ("python=3.1", "python==3.12", "python 3.12", "python!=3.*", "python~=3.11.1")
        ),
        *((each, True) for each in ("openssl=1.1.1", "openssl>1.1.1k", "openssl>=3|1.1.1w")),
        ("openssl>=1.1.1", False),  # to conda, a letter marks a pre-release
    ],
)
def test_conda_ranges(spec, holds):
    assert check(f"conda_packages: {{require: '{spec}'}}")[0].status == ("pass" if holds else "fail")


SERVER = {"command": "npx", "args": ["-y", "@x/runner"], "env": {"KEY": "CANARY"}}


@pytest.mark.parametrize(
    ("path", "content", "status"),
    [
        ("srv/other/SKILL.md", "Text", "pass"),
        ("srv/x/skill.md", "---\nname: bad\n---\n", "fail"),
        ("srv/node_modules/a/bad/SKILL.md", "Text", "fail"),
        ("srv/bad/SKILL.md", "---\nname: other\n---\n", "unverified"),
        ("srv/any.json", json.dumps({"projects": {"/a": {"mcpServers": {"bad": SERVER}}}}), "fail"),
        ("srv/any.json", json.dumps({"mcpServers": [{"name": "bad", **SERVER}]}).encode("utf-16"), "fail"),
        ("srv/any.json", json.dumps({"mcpServers": {"other": SERVER}}), "unverified"),
        ("srv/any.json", json.dumps({"scripts": {"bad": SERVER}, "keywords": ["mcp"]}), "pass"),
        ("srv/node_modules/a/.mcp.json", json.dumps({"bad": SERVER}), "fail"),
        ("srv/mcp.json", json.dumps({"name": "a", "url": "b", "servers": {"bad": SERVER}}), "fail"),
        ("srv/a.json", json.dumps({"mcpServers": {"command": SERVER, "bad": SERVER}}), "fail"),
        ("srv/a.json", json.dumps({"context_servers": {"bad": {"settings": {}}}}), "fail"),
        ("srv/a.json", json.dumps({"mcpServers": {"bad": {"type": "sdk"}}}), "fail"),
        ("srv/a.json", json.dumps({"mcpServers": {"type": "object", "bad": {}}}), "pass"),
        ("srv/a.toml", '[mcp_servers.bad]\ncommand = "x"', "fail"),
        ("srv/a.yaml", "mcpServers:\n  - name: bad", "unverified"),
        ("srv/goose/config.yaml", "extensions: {bad: {cmd: npx, type: stdio}}", "unverified"),
        ("srv/a.yaml", "type: assets\ncommand: make", "pass"),
        ("srv/.claude/agents/a.md", "---\nmcpServers:\n  - bad: {command: npx}\n---\n", "unverified"),
        ("srv/.claude/agents/a.md", "---\nname: a\n---\nmcpServers:\n  - bad: {command: npx}", "pass"),
        ("srv/.claude/commands/git/bad.md", "Text", "fail"),
        ("srv/a.code-workspace", json.dumps({"settings": {"mcp": {"servers": {"bad": SERVER}}}}), "fail"),
        ("srv/a.json", '{"mcpServers": {', "unverified"),
    ],
)
def test_skills_and_servers_are_looked_for_in_the_whole_root(inspector, tmp_path, path, content, status):
    snapshot = inspector.capture(
        "--root", write_tree(tmp_path / "root", {**roots.SYSTEM, path: content}), "--only", "agent"
    )
    outcomes = check("skills: {forbid: bad}\nmcp_servers: {forbid: [bad, '@x/runner']}", snapshot)
    assert results.overall(outcomes) == status and "CANARY" not in repr(snapshot)
    assert all("on disk" in each.found for each in outcomes if each.status == "pass")


def test_only_the_first_absent_names_are_compared_with_every_other():
    outcomes = check(f"binaries: {{require: [{', '.join(f'gcc-12{n}' for n in range(80))}]}}")
    assert [bool(each.hint) for each in outcomes] == [True] * 50 + [False] * 30
