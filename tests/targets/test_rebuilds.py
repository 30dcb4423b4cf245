"""Small damage to an image that neither a policy nor a diff may let through."""

import json

import pytest

from harness_inspector.diff.impact import assess
from harness_probes.model import observed
from tests.support.archives import docker_archive
from tests.support.files import Symlink
from tests.support.roots import SYSTEM, script

GLOBAL = "usr/local/lib/node_modules"


@pytest.fixture
def image(tmp_path):
    def image(files, **config):
        (tmp_path / "image.tar").write_bytes(docker_archive({**SYSTEM, **files}, **config))
        return ["--root", "image.tar"]

    return image


@pytest.fixture
def changes(inspector, image):
    def changes(old, new, *options):
        for name, files in (("old.json", old), ("new.json", new)):
            inspector("capture", *image(files, User="agent"), *options, "--out", name)
        found = inspector.json("diff", "old.json", "new.json", code=None)["changes"]
        return {each["id"]: each["breaking"] for each in found}

    return changes


def statuses(inspector, policy, target):
    return [
        each["status"] for each in inspector.json("check", "-", *target, stdin=policy, code=None)["rules"]
    ]


@pytest.mark.parametrize("pattern", ["/app/**", "/app/run"])
@pytest.mark.parametrize(
    ("now", "is_breaking"),
    [({}, True), ({"app/run": ""}, True), ({"app/run/": ""}, True), ({"app/run": Symlink("gone")}, True),
     ({"app/run": Symlink("/usr/bin/sh"), "app/new": ""}, False)],
)  # fmt: skip
def test_a_recorded_file_that_can_no_longer_be_used_is_breaking(changes, pattern, now, is_breaking):
    found = changes(
        {"app/kept": "", "app/run": script("#!/bin/sh")}, {"app/kept": "", **now}, "--file", pattern
    )
    assert found == {f"system.file:{pattern}": is_breaking}


def test_a_recorded_file_that_turns_unreadable_is_breaking():

    facts = {"type": "file", "mode": "0644", "readable": True, "writable": False, "executable": False}
    old, new = (observed("system.file:/a", each) for each in (facts, {**facts, "readable": False}))
    assert assess(old, new)[:2] == (True, "/a is no longer readable")
    assert not assess(new, old).breaking


@pytest.mark.parametrize("ids", ["1001:1000", "1000:0"])
def test_other_ids_under_the_same_user_name_are_a_change(changes, ids):
    passwd = SYSTEM["etc/passwd"].replace("1000:1000", ids)
    assert changes({}, {"etc/passwd": passwd}) == {"image.user-ids": False}


def npm(path, *files, **manifest):
    listed = {f"{path}/{each}": "" for each in files}
    return {f"{path}/package.json": json.dumps({"version": "7.0.0", **manifest}), **listed}


@pytest.mark.parametrize("folder", [GLOBAL, "root/.nvm/v1/lib/node_modules"])
def test_an_npm_alias_hides_nothing(inspector, image, changes, folder):
    aliased = npm(f"{folder}/num", name="is-number")
    policy = "npm_packages: {require: [is-number], forbid: [is-number, is-*, num, is-number<7]}"
    assert statuses(inspector, policy, image(aliased)) == ["fail", "fail", "fail", "fail", "pass"]
    assert any(changes(aliased, npm(f"{folder}/num", name="other")).values())
    bom = json.loads(inspector("report", "old.json", "--format", "cyclonedx").stdout)
    purls = [each.get("purl", "") for each in bom["components"]]
    assert [each for each in purls if each.startswith("pkg:npm")] == ["pkg:npm/is-number@7.0.0"]


@pytest.mark.parametrize(
    ("manifest", "code"),
    [({"main": "./lib/a"}, "lib/a.js"), ({"main": "lib"}, "lib/index.js"), ({"main": "a.js"}, "index.js"),
     ({"files": ["index.js"]}, "index.js"), ({"bin": {"a": "cli.js"}, "main": "index.js"}, "cli.js"),
     ({"exports": {".": {"types": "./a.d.ts", "import": "./a.mjs"}}}, "a.mjs")],
)  # fmt: skip
def test_an_npm_package_needs_its_code(inspector, image, changes, manifest, code):
    whole, damaged = (npm(f"{GLOBAL}/a", "a.d.ts", *files, **manifest) for files in ([code], []))
    for files, status in ((whole, "pass"), (damaged, "fail")):
        assert statuses(inspector, "npm_packages: {require: [a]}", image(files)) == [status]
    assert changes(whole, damaged) == {"system.npm-problem:a": True}


def server(name):
    wrapper = script("#!/usr/bin/python3", f"from {name} import run", "if __name__ == '__main__':", "  run()")
    return {f"usr/bin/{name}": wrapper, f"app/{name}/__init__.py": "", f"usr/bin/{name}.py": ""}


SERVED = {**server("gunicorn"), **server("uvicorn"), **server("streamlit")}
SERVED |= {"app/uvicorn/__main__.py": "", "app/svc/main.py": "", "srv/other.py": ""}


@pytest.mark.parametrize(
    ("command", "files", "starts"),
    [
        ("gunicorn svc.main:app -b unix:a.sock", {}, True),
        ("gunicorn -w4 -b unix:a.sock svc.gone:app", {}, False),
        ("gunicorn svc.wsgi", {}, False),
        ("gunicorn --chdir /srv other:app", {}, True),
        ("gunicorn --chdir=/srv svc.main:app", {}, False),
        ("gunicorn --pythonpath /srv other:app", {}, True),
        ("gunicorn other:app", {"app/gunicorn.conf.py": "chdir = '/srv'"}, True),
        ("gunicorn other:app", {"app/gunicorn.conf.py": "import os\nworkers = 2"}, False),
        ("gunicorn -c python:settings other:app", {}, True),
        ("PYTHONPATH=/srv gunicorn other:app", {}, True),
        ("uvicorn --reload gone:app --port 80", {}, False),
        ("uvicorn --app-dir ../srv other:app", {}, True),
        ("uvicorn --app-dir /mnt/code gone:app", {}, True),
        ("python3 -m uvicorn svc.main:app", {}, True),
        ("python3 -m uvicorn gone:app", {}, False),
        ("streamlit run svc/main.py", {}, True),
        ("streamlit run gone.py --server.port 80", {}, False),
        ("streamlit run https://h.test/a.py", {}, True),
    ],
)
def test_a_server_needs_its_application(inspector, image, command, files, starts):
    target = image(SERVED | files, Cmd=["sh", "-c", command], WorkingDir="/app")
    assert inspector.capture(*target).value("runtime.command") is starts


def test_a_negated_set_is_read_as_a_shell_reads_it(inspector, image):
    target = image({"app/b1.pem": ""})
    expected = {"[^a]": "fail", "[!a]": "fail", "[^b]": "pass", "[a^]": "pass"}
    policy = json.dumps({"files": {f"/app/{each}1.pem": {"exists": False} for each in expected}})
    assert statuses(inspector, policy, target) == list(expected.values())
    for pattern in ("/app/b[[:digit:]].pem", "/app/*.@(pem|key)"):
        assert "not read" in inspector.error("capture", *target, "--file", pattern)


@pytest.mark.parametrize("link", ["home/agent/.claude/skills/lnk", "opt/other/skills/lnk"])
def test_the_name_of_a_link_to_a_skill_does_not_pass_forbid(inspector, image, link):
    skill = {"app/skills/real/SKILL.md": "---\nname: linked\ndescription: x\n---\nb\n"}
    target = image({**skill, link: Symlink("/app/skills/real")}, User="agent")
    assert statuses(inspector, "skills: {forbid: [lnk, unrelated]}", target) == ["unverified", "pass"]
