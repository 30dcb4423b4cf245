import re

import pytest

from harness_inspector.errors import InputError
from harness_inspector.workstation.policy import loading, results
from harness_probes.model import observed, unverified
from tests.support.files import write_tree
from tests.support.snapshots import make


def with_details(id, value, **details):
    return {id: observed(id, value, **details)}


VALUES = {
    "python.runtime": "3.10.4",
    "runtime.os": "Linux",
    "runtime.user:root": False,
    "runtime.network:https": unverified("runtime.network:https", "Run with --active-safe."),
    "host.limit:cpu": 2.0,
    "python.package:pydantic": "2.14.0a1",
    "python.package:odd": "0.23ubuntu1",
    **with_details("python.package:python-docx", "1.2", imports=["docx"]),
    **with_details("python.package:gone", "1", broken=True),
    **with_details(
        "python.package:web",
        "1",
        extras=["fast", "all", "docs"],
        requires=['odd; extra == "fast"', 'web[fast]; extra == "all"', 'sphinx; extra == "docs"'],
    ),
    **with_details("system.package:git", "1:2.39.5-0+deb12u2", manager="dpkg", architecture="amd64"),
    **with_details("system.package:libx:i386", "1.0~rc1-1", manager="dpkg", architecture="i386"),
    **with_details("system.package:curl", "8.5.0-r0", manager="apk"),
    **with_details("system.package:bash", "5.1.8-9.el9", manager="rpm"),
    "system.npm:@a/b": "1.10.0",
    "system.binary:git": True,
    "mcp.server:shell": True,
}
SNAPSHOT = make(VALUES, skipped=["tool:"])


def check(tmp_path, policy, snapshot=SNAPSHOT, **files):
    write_tree(tmp_path, {"policy.yaml": policy, **files})
    return results.apply(loading.load(str(tmp_path / "policy.yaml")), snapshot)


@pytest.mark.parametrize(
    ("policy", "status"),
    [
        ("python: 3.10", "pass"),
        ("python: 3.1", "fail"),
        ("python: 3", "pass"),
        ("python: '>=3.9,<3.10'", "fail"),
        ("packages: {require: [Pydantic>=2.13]}", "pass"),
        ("packages: {require: pydantic>=2.14}", "fail"),
        ("packages: {require: [odd]}", "pass"),
        ("packages: {require: [odd>=0.1]}", "unverified"),
        ("packages: {forbid: [odd<1]}", "unverified"),
        ("packages: {require: [gone]}", "fail"),
        ("packages: {forbid: [gone]}", "fail"),
        ("packages: {forbid: [pydantic<2]}", "pass"),
        ("packages: {require: ['web[all]']}", "pass"),
        ("packages: {require: ['web[docs]']}", "fail"),
        ("packages: {require: ['web[typo]']}", "fail"),
        ("packages: {require: ['absent; python_version < \"3.11\"']}", "fail"),
        ("packages: {require: ['absent; sys_platform == \"win32\"']}", "skip"),
        ("packages: {require: ['absent; platform_machine == \"arm64\"']}", "unverified"),
        ("system_packages: {require: [git>=2.50]}", "fail"),
        ("system_packages: {require: [git==2.39.5]}", "pass"),
        ("system_packages: {require: ['git:amd64 (>= 1:2.39)']}", "pass"),
        ("system_packages: {require: [git>=2.39.5-1]}", "fail"),
        ("system_packages: {require: [git==2.3.*]}", "fail"),
        ("system_packages: {require: ['git==2.39.*,!=2.39.4']}", "pass"),
        ("system_packages: {require: ['libx:i386>=1.0']}", "fail"),
        ("system_packages: {forbid: [libx]}", "fail"),
        ("system_packages: {require: [curl>=8.5.0]}", "pass"),
        ("system_packages: {require: [curl>8.5.0]}", "fail"),
        ("system_packages: {require: [bash<5.1.10]}", "pass"),
        ("npm_packages: {require: ['@a/b>=1.9']}", "pass"),
        ("binaries: {forbid: [git]}", "fail"),
        ("tools: {require: [bash]}", "unverified"),
        ("tools: {forbid: [bash]}", "unverified"),
        ("user: {root: no}", "pass"),
        ("user: {root: true}", "fail"),
        ("findings: {'runtime.network:https': false}", "unverified"),
        ("findings: {'host.limit:cpu': 2}", "pass"),
        ("findings: {'python.package:python-docx': 1.2}", "pass"),
        ("findings: {'python.package:python-docx': 1.20}", "fail"),
        ("findings: {'runtime.user:root': 0}", "fail"),
        ("findings: {'python.package:Python_Docx': false}", "fail"),
        ("findings: {'System.Binary: git': no}", "fail"),
        ("packages: {forbid: [docx]}", "unverified"),
        ("packages: {forbid: [docx<2]}", "unverified"),
        ("packages: {forbid: [docx<1]}", "pass"),
        ("findings: {'python.package:docx': false}", "pass"),
        ("packages: {forbid: [pydantic-core]}", "pass"),
        ("binaries: {forbid: [Git]}", "unverified"),
        ("system_packages: {forbid: [Curl]}", "unverified"),
        ("system_packages: {forbid: ['git:amd64']}", "fail"),
        ("mcp_servers: {forbid: [shell github]}", "unverified"),
        ("python: '!=3.10'", "fail"),
        ("python: '>=3.9, ==3.10'", "pass"),
        ("python: '==3.10.0'", "fail"),
        ("packages: {forbid: [python3-pydantic]}", "unverified"),
        ("packages: {forbid: [web-1.0]}", "unverified"),
    ],
)
def test_one_rule(tmp_path, policy, status):
    assert [each.status for each in check(tmp_path, policy)] == [status]


def test_a_near_miss_is_suggested(tmp_path):
    outcomes = check(
        tmp_path,
        "packages: {require: [pydnatic, docx]}\nbinaries: {require: [Git]}\nfindings: {runtime.oss: x}",
    )
    assert [re.search(r"mean ([\w.-]+)", each.hint)[1] for each in outcomes] == [
        "pydantic",
        "python-docx",
        "git",
        "runtime.os",
    ]


def test_a_warning_does_not_fail(tmp_path):
    outcomes = check(tmp_path, "python: 3.10\nwarn: {python: 3.12, tools: {require: [a]}}")
    assert results.overall(outcomes) == "pass" and [each.status for each in outcomes] == [
        "pass",
        "fail",
        "unverified",
    ]


def test_requirements_files_work_as_pip_reads_them(tmp_path):
    main = "--index-url https://u:CANARY@h.test\n-r sub/more.txt\n-c pins.txt\npydantic==2.14.0a1 \\\n  --hash=sha256:00 \\\n  --hash=sha256:11\n  # via x\n-e .\n"
    more = "-r ../main.txt\r\nweb[fast]  # why\r\nwin; os_name == 'nt'\r\nodd @ https://u:CANARY@h.test/x.zip\r\n-e git+https://h.test/x#egg=absent"
    files = {"main.txt": main, "sub/more.txt": more.encode("utf-16"), "pins.txt": "unused<1\nweb>1"}
    outcomes = check(tmp_path, "packages: {requirements: [main.txt]}", **files)
    assert [(each.where.rpartition("/")[2], each.status) for each in outcomes] == [
        ("main.txt:4", "pass"), ("main.txt:8", "unverified"), ("more.txt:2", "pass"), ("more.txt:3", "skip"),
        ("more.txt:4", "pass"), ("more.txt:5", "fail"), ("pins.txt:1", "skip"), ("pins.txt:2", "fail"),
    ]  # fmt: skip
    assert "CANARY" not in repr(outcomes)


def test_all_errors_are_told_at_once_each_with_its_line(tmp_path):
    policy = "pyhton: 3.10\npackages:\n  require:\n    - pandas 2\n  requirements: [absent.txt]\nuser:\n  root: maybe\n  root: 3\nbinaries:\nsystem_packages: {require: [a~=1]}\n"
    with pytest.raises(InputError) as raised:
        check(tmp_path, policy)
    assert re.findall(r"line (\d+)", str(raised.value)) == ["1", "4", "5", "8", "8", "9", "10"]
    assert all(
        each in str(raised.value) for each in ("Did you mean python?", "appears twice", "binaries is empty")
    )


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("", "empty policy"),
        ("packages: {require: [], consistent: false}", "empty policy"),
        ("- python", "should be keys with values"),
        ("python: >=3.11", "needs quotes"),
        ("python:", "python is empty"),
        ("python: 3.10\n---\nuser: {root: false}", "line 2"),
        ("packages:\n\trequire: [a]", "line 2"),
        ("binaries: {forbid: [/usr/bin/gcc]}", "no folder"),
        ("binaries: {forbid: gcc make}", "one program"),
        ("binaries: {require: ['gcc*']}", "no range or wildcard"),
        ("findings: {'system.binary:ba*': false}", "no range or wildcard"),
        ("findings: {'python.package:a': }", "is empty"),
        ("findings: {'python.package:': false}", "plain name"),
        ("findings: {'host.isolation:contaner': false}", "one of: vm"),
        ('mcp_servers: {forbid: "shell, github"}', "should be one name"),
        ("tools: {forbid: [\u201cbash\u201d]}", "quotes"),
        ("tools:\n  forbid:\n    -bash", "a dash or a bullet"),
        ("binaries:\n  forbid:\n    \u2022 bash", "a dash or a bullet"),
        ("skills: {forbid: [pdf\u200b]}", "invisible"),
        ("npm_packages: {forbid: ['@a']}", "one npm package"),
    ],
)
def test_a_policy_that_could_be_misread_is_refused(tmp_path, policy, cause):
    with pytest.raises(InputError, match=cause):
        check(tmp_path, policy)


def test_an_import_name_is_told_how_to_write_either_meaning(tmp_path):
    (outcome,) = check(tmp_path, "packages: {forbid: [docx]}")
    assert "write python-docx." in outcome.hint and 'findings: {"python.package:docx": false}' in outcome.hint


def test_a_similar_name_is_another_package(tmp_path):
    snapshot = make(with_details("python.package:pycryptodome", "3", imports=["Crypto"]))
    assert [each.status for each in check(tmp_path, "packages: {forbid: [pycrypto]}", snapshot)] == ["pass"]


def test_an_empty_requirements_file_checks_nothing_and_says_so(tmp_path):
    (outcome,) = check(tmp_path, "packages: {requirements: [r.txt]}", **{"r.txt": "# none\n"})
    assert (outcome.status, outcome.expected, outcome.found) == ("unverified", "r.txt", "empty")


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("tools: {forbid: [write_file]}", "fail"),
        ("tools: {forbid: [fs/write_file]}", "fail"),
        ("tools: {forbid: [mcp__fs__write_file]}", "fail"),
        ("tools: {forbid: [other/write_file]}", "pass"),
        ("tools: {require: [write_file]}", "pass"),
        ("tools: {forbid: [WriteFile]}", "unverified"),
        ("tools: {forbid: [web_fetch]}", "unverified"),
        ("skills: {forbid: [xlsx]}", "unverified"),
        ("skills: {forbid: ['other:xlsx']}", "pass"),
        ("mcp_servers: {forbid: ['@playwright/mcp']}", "unverified"),
    ],
)
def test_an_agents_things_by_the_names_that_people_use(tmp_path, rule, status):
    present = ["mcp.tool:fs/write_file", "tool:WebFetch", "skill:documents:xlsx", "mcp.server:browser"]
    snapshot = make(
        {**dict.fromkeys(present, True), "mcp.config:browser": {".mcp.json": {"package": "@playwright/mcp"}}}
    )
    assert [each.status for each in check(tmp_path, rule, snapshot)] == [status]
