"""Changes that leave every name and version as it was must show, or be named as not compared."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.markers import Marker

from harness_inspector.catalog import tasks
from harness_inspector.catalog.dependencies import first_unmet
from harness_inspector.diff.compare import compare
from harness_inspector.errors import shown
from harness_inspector.snapshot.formats import compact, native, package_list
from harness_inspector.snapshot.markers import applies
from harness_probes.model import observed
from harness_probes.python.details import PackageDetails
from tests.support.snapshots import make

SECRET = "Hunter2pw"
ONE, OTHER = "a1" * 20, "b2" * 20


def changed(old, new):
    return [(each.id, each.kind) for each in compare(old, new).changes]


def listed(text):
    return package_list.parse(text.encode(), "list", "2027-01-02T09:30:00Z")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def told(inspector, report):
    return inspector.capture("--only", "agent", "--tools", "-", stdin=json.dumps(report))


def test_a_new_commit_of_the_same_version(inspector, tmp_path):
    def captured(**direct):
        info = tmp_path / "site/gl-0.1.dist-info"
        write(info / "METADATA", "Name: gl\nVersion: 0.1\n")
        write(info / "direct_url.json", json.dumps({"url": f"https://u:{SECRET}@a.test/gl", **direct}))
        python = ("--python", inspector.program[0].with_name("python"))
        return inspector.capture("--only", "python.packages", *python, env={"PYTHONPATH": info.parent})

    old, new = (captured(vcs_info={"vcs": "git", "commit_id": each}) for each in (ONE, OTHER))
    assert changed(old, new) == changed(compact.reduced(old), new) == [("python.source:gl", "changed")]
    assert SECRET not in native.dump(new)
    lists = [listed(f"a==1\ngl @ git+https://u:{SECRET}@a.test/gl@{each}\n") for each in (ONE, OTHER)]
    assert changed(*lists) == [("python.source:gl", "changed")]
    assert lists[0].value("python.source:gl") == old.value("python.source:gl") == "commit a1a1a1a1a1a1"
    unpinned = captured(archive_info={})
    assert "python.source:gl" in [each.id for each in compare(unpinned, unpinned).not_compared]


@pytest.mark.parametrize(
    ("requires", "status"),
    [
        (["lxml>=3"], "missing"),
        (["middle"], "missing"),
        (["lxml; python_version >= '3'"], "missing"),
        (["lxml; python_version >= '3' or extra == 'a'"], "missing"),
        (["extended[xml]"], "missing"),
        (["extended"], "installed"),
        (["lxml; python_version < '3'"], "installed"),
        (["lxml; extra == 'a'", "types-lxml"], "installed"),
    ],
)
def test_a_task_needs_what_its_package_requires(requires, status):
    needs = {"python-docx": requires, "middle": ["lxml"], "extended": ["lxml; extra == 'xml'"]}
    packages = [
        observed(f"python.package:{name}", "1.0", details=PackageDetails(requires=each))
        for name, each in needs.items()
    ]
    snapshot = make({"python.runtime": "3.12.1", **{each.id: each for each in packages}})
    ability = tasks.assess(tasks.Task("word", "Word", (), (), ["python-docx"], ()), snapshot)
    assert ability.status == status
    assert ("dependency lxml is absent" in ability.ways[0].why) == (status == "missing")


@pytest.mark.parametrize(
    ("skills", "file", "ids"),
    [
        ("srv/agent/skills", "SKILL.md", ["mcp.places:s", "skill.places:b"]),
        ("srv/agent/skills", "run.py", ["mcp.places:s", "skill.places:b"]),
        ("app/skills", "SKILL.md", ["mcp.places:s", "skill.instructions:b"]),
    ],
)
def test_a_skill_and_a_server_anywhere_in_an_image(inspector, tmp_path, skills, file, ids):
    def captured(word):
        root = tmp_path / word
        write(root / "etc/os-release", "ID=debian\n")
        for name in ("SKILL.md", "run.py"):
            write(root / skills / "b" / name, f"---\nname: b\n---\n{word if name == file else ''}\n")
        server = {"command": "npx", "args": [f"server-{word}"], "env": {"KEY": SECRET}}
        write(root / "srv/agent/mcp.json", json.dumps({"mcpServers": {"s": server}}))
        return inspector.capture("--root", root)

    old, new = captured("old"), captured("new")
    assert changed(old, new) == [(id, "changed") for id in ids]
    assert "mcp.places:s" in [each.id for each in compare(new, new).not_compared]
    assert SECRET not in native.dump(new)


SERVER = {
    "type": "mcp",
    "server_label": "gh",
    "server_url": "https://a.test/mcp",
    "allowed_tools": ["a", "b"],
}
SEARCH = {"type": "web_search_20250305", "name": "search", "allowed_domains": ["a.test"]}
FUNCTION = {"type": "function", "name": "t", "parameters": {"type": "object"}, "strict": True}


@pytest.mark.parametrize(
    ("key", "entry", "edit", "id"),
    [
        ("tools", SERVER, {"server_url": "https://b.test/mcp"}, "mcp.connection:gh"),
        ("tools", SERVER, {"require_approval": "never"}, "mcp.connection:gh"),
        ("tools", SERVER, {"allowed_tools": ["a"]}, "mcp.connection:gh"),
        ("tools", SERVER, {"allowed_tools": ["b", "a"]}, None),
        (
            "mcp_servers",
            {"name": "gh", "url": "https://a.test"},
            {"url": "https://b.test"},
            "mcp.connection:gh",
        ),
        ("tools", SEARCH, {"type": "web_search_20260209"}, "tool.settings:search"),
        ("tools", SEARCH, {"allowed_domains": ["b.test"]}, "tool.settings:search"),
        ("tools", FUNCTION | {"title": "A"}, {"title": "B"}, "tool.display:t"),
        (
            "tools",
            FUNCTION | {"annotations": {"title": "A"}},
            {"annotations": {"title": "B"}},
            "tool.display:t",
        ),
        ("tools", FUNCTION | {"icons": [{"src": "a"}]}, {"icons": [{"src": "b"}]}, "tool.display:t"),
        ("tools", FUNCTION, {"strict": False}, "tool.settings:t"),
        ("skills", {"name": "a", "description": "Reads"}, {"description": "Deletes"}, "skill.description:a"),
    ],
)
def test_what_the_agent_reports_is_compared(inspector, key, entry, edit, id):
    old, new = (told(inspector, {key: [each]}) for each in (entry, entry | edit))
    assert changed(old, new) == changed(compact.reduced(old), new) == ([(id, "changed")] if id else [])


def test_settings_are_gone_only_from_a_tool_that_is_given_in_full(inspector):
    old, full, named = (told(inspector, [each]) for each in (FUNCTION, FUNCTION | {"strict": None}, "t"))
    assert changed(old, full) == [("tool.settings:t", "removed")]
    assert ("tool.settings:t", "no-longer-verified") in changed(old, named)


def test_if_changed_names_what_was_withheld(inspector):
    secrets = {"authorization": SECRET, "headers": {"X": SECRET}, "server_url": f"https://a.test/{SECRET}"}
    arguments = ("capture", "--only", "agent", "--tools", "-", "--store", "s", "--if-changed")
    for _ in range(2):
        said = inspector(*arguments, stdin=json.dumps([SERVER | secrets])).stdout
    assert "in what was compared, so nothing was filed" in said
    assert "mcp.connection:gh: Withheld at capture: authorization, headers, path." in said
    assert not any(SECRET in each.read_text() for each in (inspector.folder / "s").iterdir())


def test_if_changed_files_an_older_list(inspector, tmp_path):
    for name, day in (("new.txt", 3), ("old.txt", 1), ("between.txt", 2)):
        write(tmp_path / name, "a==1\n")
        os.utime(tmp_path / name, (day * 86400 + 1e9,) * 2)
        said = inspector("capture", "--snapshot", tmp_path / name, "--store", "s", "--if-changed").stdout
        assert ("No change" in said) == (name == "between.txt")


@pytest.mark.parametrize("start", ["", "build\tList packages\t"])
@pytest.mark.parametrize(
    "lines",
    [
        ["a==1.0"],
        ["Package Version", "------- -------", "a       1.0"],
        ['[{"name": "a", "version": "1.0"}]'],
    ],
)
def test_a_list_from_a_log(start, lines):
    snapshot = listed("".join(f"{start}2027-01-04T14:00:00.1234567Z {each}\n" for each in lines))
    assert snapshot.value("python.package:a") == "1.0" and snapshot.lookup("python.package:b") is None


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("root@abc:/app# pip list | findstr py\npypdf    7.4.2\n", "may not list every package"),
        ("$ pip freeze -l\npypdf==7.4.2\n", "hides what a venv gets from the system's Python"),
    ],
)
def test_a_filtered_list_shows_versions_and_no_absence(text, why):
    snapshot = listed(text)
    assert snapshot.value("python.package:pypdf") == "7.4.2"
    assert why in snapshot.lookup("python.package:b").reason


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("2.5.1+cu121", "2.5.1+cpu", "another build of the same version"),
        ("2.5.1", "2.5.1+cpu", "another build of the same version"),
        ("2.5.1+cpu", "2.4.0+cu121", "downgrade"),
    ],
)
def test_a_build_label_has_no_direction(old, new, why):
    [change] = compare(*(make({"python.package:torch": each}) for each in (old, new))).changes
    assert (change.impact.why, change.impact.undecided) == (why, why != "downgrade")


def test_a_reference_is_shown_and_a_login_is_not():
    for reference in ("prod@7d", "stores/prod@previous", "prod@2027-01-04"):
        assert shown(reference) == reference
    assert SECRET not in shown(f"user:{SECRET}@host")


@given(
    st.sampled_from(["python_version < '3.12'", "python_full_version<'3.9'", "python_version < '3.13'"])
    | st.sampled_from(["sys_platform == 'win32'", "platform_system == 'Windows'", "os_name == 'posix'"]),
    st.sampled_from(["{}", "{} and extra == 'a'", "{} or extra == 'a'", "({0} or {0}) and extra == 'a'"]),
    st.sampled_from(["3.8.1", "3.9.0", "3.12.1", "3.13.0"]),
    st.sampled_from(["Linux", "Windows"]),
)
def test_the_quick_reading_of_markers_agrees_with_packaging(term, form, version, system):
    marker = form.format(term)
    package = observed("python.package:a", "1", details=PackageDetails(requires=[f"lxml; {marker}"]))
    snapshot = make({"python.runtime": version, "runtime.os": system, package.id: package})
    assert (first_unmet(snapshot, "a") == "lxml") == applies(Marker(marker), snapshot)


@pytest.mark.parametrize(
    "line",
    ["-e git+https://a.test/gl@{:.40}#egg=gl", "gl @ https://a.test/gl-1.0-py3-none-any.whl#sha256={}"],
)
def test_a_list_shows_an_editables_commit_and_a_wheels_checksum(line):
    old, new = (listed(f"a==1\n{line.format(digit * 64)}\n") for digit in "12")
    assert changed(old, new) == [("python.source:gl", "changed")]
