"""Packages and programs that are listed in an image, and are not what would run."""

import io
import struct
import subprocess
import sys
import tarfile

import pytest

from harness_probes.hosts.files import READ
from tests.support.archives import docker_archive, tar
from tests.support.files import Program, Symlink, look, make_host, write_tree
from tests.support.roots import SYSTEM, installed, script, venv

SITE = "usr/lib/python3.12/site-packages"
# One loaded segment, which is the whole file.
LIBRARY = (
    struct.pack("<4sBB26xQ16xH6x", b"\x7fELF", 2, 1, 64, 1) + struct.pack("<I4xQQ8xQ16x", 1, 0, 0, 9000)
).ljust(9000, b"\0")
COMPILED = "lib/deep/fast.cpython-312-x86_64-linux-gnu.so"
SPARE = (
    "lib/tests/a.json lib/docs/a.html lib/README.md lib/a.pyi lib/py.typed lib/a.c lib/a.h lib/a.pyx lib/LICENSE.APACHE"
    " scripts-3.10/lib lib/__pycache__/a.cpython-312.pyc lib/ThirdPartyNotices.txt lib-1.0.dist-info/licenses/x ../../../bin/lib"
).split()
DATA = ["lib/cacert.pem", "lib/a-b/licenses.json", "lib/words.txt"]
LIB = installed("usr", "lib", modules=["lib/__init__.py", COMPILED, *DATA, *SPARE])
SLIM = {path: content for path, content in LIB.items() if not path.endswith(tuple(SPARE))}
SLIM |= {f"{SITE}/{COMPILED}": LIBRARY, "app/main.py": ""}
SLIM |= installed("usr", "six", modules=["six.py"]) | installed("usr", "top")
SLIM[f"{SITE}/top-1.0.dist-info/METADATA"] = "Name: top\nVersion: 1.0\nRequires-Dist: Lib>=1\n"


@pytest.fixture
def check(inspector, tmp_path):
    def check(policy, files, *options, **config):
        (tmp_path / "image.tar").write_bytes(docker_archive(SYSTEM | files, **config))
        found = inspector.json("check", "-", "--root", "image.tar", *options, stdin=policy, code=None)
        return [each["status"] for each in found["rules"]], " ".join(each["hint"] for each in found["rules"])

    return check


def test_a_slimmed_package_passes(check):
    assert check("packages: {require: [lib, top]}", SLIM, User="agent")[0] == ["pass", "pass"]


@pytest.mark.parametrize("gone", DATA)
def test_a_lost_data_file_is_unverified_for_what_needs_it_and_shows_in_a_diff(check, inspector, gone):
    files = {path: content for path, content in SLIM.items() if not path.endswith(gone)}
    statuses, hints = check("packages: {require: [Top, six]}", files)
    assert statuses == ["unverified", "pass"]
    assert gone in hints
    inspector("capture", "--root", "image.tar", "--out", "approved.json")
    statuses, _ = check("packages: {require: [top]}", files, "--baseline", "approved.json")
    assert statuses[:2] == ["unverified", "pass"]
    check("packages: {require: [top]}", SLIM)
    inspector("capture", "--root", "image.tar", "--out", "sound.json")
    (change,) = inspector.json("diff", "sound.json", "approved.json", code=1)["changes"]
    assert (change["id"], change["breaking"]) == ("python.problem:lib", True)


def test_a_starter_policy_leaves_out_what_would_not_pass(check, inspector):
    files = SLIM | {f"{SITE}/{COMPILED}": "", "usr/bin/git": Program(b"")}
    assert check("packages: {require: [top]}", files)[0] == ["unverified"]
    policy = inspector("policy", "init", "--root", "image.tar").stdout
    assert ("six" in policy, "top" in policy, "git" in policy) == (True, False, False)


def test_requirements_files_look_as_deep(check, tmp_path):
    (tmp_path / "r.txt").write_text("lib==1.0\n")
    assert check("packages: {requirements: [r.txt]}", SLIM | {f"{SITE}/{COMPILED}": ""})[0] == ["unverified"]


@pytest.mark.parametrize(("user", "status"), [("agent", "unverified"), ("root", "pass")])
def test_a_closed_data_file(inspector, tmp_path, user, status):
    data = bytearray(tar(SYSTEM | SLIM))
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        entry = archive.getmember(next(each for each in SLIM if each.endswith("cacert.pem")))
    entry.mode = 0o600
    data[entry.offset : entry.offset_data] = entry.tobuf()
    (tmp_path / "image.tar").write_bytes(docker_archive(bytes(data), User=user))
    found = inspector.json("check", "-", "--root", "image.tar", stdin="packages: {require: [lib]}", code=None)
    assert found["status"] == status


@pytest.mark.parametrize("length", [0, 3, 100, 8999])
def test_a_compiled_module_that_is_cut_short(check, length):
    statuses, hints = check("packages: {require: [lib]}", SLIM | {f"{SITE}/{COMPILED}": LIBRARY[:length]})
    assert (statuses, "cut short" in hints) == (["unverified"], True)


SCRIPT = {"Cmd": ["python3", "/app/main.py"]}


@pytest.mark.parametrize(
    ("files", "config", "status"),
    [
        ({"app/six.py": "old"}, SCRIPT, "unverified"),
        ({"app/six/__init__.py": "old"}, SCRIPT, "unverified"),
        ({"app/six.py": "old"}, {"Cmd": ["python3", "-m", "main"], "WorkingDir": "/app"}, "unverified"),
        ({"vendor/six.py": "old"}, {"Env": ["PYTHONPATH=/vendor"]}, "unverified"),
        ({"app/six.py": ""}, SCRIPT, "pass"),
        ({"app/six/notes.txt": ""}, SCRIPT, "pass"),
        ({"app/six.py": "old"}, {"Cmd": ["python3", "-I", "/app/main.py"]}, "pass"),
        ({"app/six.py": "old"}, SCRIPT | {"Env": ["PYTHONSAFEPATH=1"]}, "pass"),
        ({"srv/six.py": "old"}, SCRIPT | {"WorkingDir": "/srv"}, "pass"),
        ({"usr/lib/python3.12/six.py": "standard"}, SCRIPT, "pass"),
    ],
)
def test_a_module_that_shadows_a_package(check, files, config, status):
    statuses, _ = check("packages: {require: [top, six==1.0], exact: true}", SLIM | files, **config)
    assert (statuses[0], set(statuses[1:])) == ("pass", {status})


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"", "unverified"),
        (b"<html>404</html>\n", "unverified"),
        (b"\x1f\x8b\x08\0", "unverified"),
        (b"#!/bin/sh\n", "pass"),
        (LIBRARY, "pass"),
    ],
    ids=["empty", "page", "gzip", "script", "compiled"],
)
def test_a_file_that_is_no_program(check, content, status):
    files = {"usr/bin/tool": Program(content)}
    assert check("binaries: {require: [tool], forbid: [tool]}", files)[0] == [status, "fail"]


COMMAND = {
    "usr/bin/tool": script(
        "#!/usr/bin/python3", "from tool.cli import main", "if __name__ == '__main__':", ""
    )
}
EDITABLE = {
    f"{SITE}/tool-1.dist-info/METADATA": "Name: tool\nVersion: 1\n",
    f"{SITE}/tool-1.dist-info/top_level.txt": "tool\n",
    f"{SITE}/tool-1.dist-info/direct_url.json": '{"url": "file:///src", "dir_info": {"editable": true}}',
}


@pytest.mark.parametrize(
    ("files", "status"),
    [
        (installed("usr", "tool", modules=["tool/__init__.py", "tool/cli.py"]), "pass"),
        (installed("usr", "tool", modules=["tool/__init__.py"]), "fail"),
        ({}, "fail"),
        (EDITABLE, "fail"),
        (EDITABLE | {"src/tool/cli.py": ""}, "pass"),
    ],
)
def test_a_command_is_not_taken_for_the_package_of_its_own_name(check, files, status):
    assert check("binaries: {require: [tool]}", COMMAND | files, Env=["PATH=/usr/bin"])[0] == [status]


@pytest.mark.parametrize(("place", "status"), [("a/node_modules/b", "pass"), ("b", "pass"), ("c", "fail")])
def test_an_npm_package_needs_its_dependencies(check, place, status):
    manifest = '{"version": "1.0.0", "bin": "a.js", "dependencies": {"b": "1", "@types/b": "1"}}'
    files = {
        "usr/lib/node_modules/a/package.json": manifest,
        "usr/lib/node_modules/a/a.js": script("#!/usr/bin/sh"),
        f"usr/lib/node_modules/{place}/package.json": '{"version": "1.0.0"}',
        "usr/bin/a": Symlink("../lib/node_modules/a/a.js"),
    }
    policy = "{npm_packages: {require: [a]}, binaries: {require: [a]}}"
    assert check(policy, files, Env=["PATH=/usr/bin"])[0] == [status, status]


@pytest.mark.parametrize(("option", "status"), [("-e", "pass"), ("-l", "unverified")])
def test_a_program_that_the_entrypoint_takes_off_path_does_not_pass(check, option, status):
    files = {"opt/bin/x": Program(b"\x7fELF"), "etc/profile": "PATH=/usr/bin\n"}
    files["e.sh"] = script(f"#!/bin/bash {option}", 'exec "$@"')
    config = {"Env": ["PATH=/opt/bin:/usr/bin"], "Entrypoint": ["/e.sh"], "Cmd": ["python3"]}
    assert check("binaries: {require: [x]}", files, **config)[0] == [status]


@pytest.mark.parametrize(
    "line",
    [
        "#!/usr/bin/env sh",
        "#!/usr/bin/env sh -e",
        "#!/usr/bin/env -S sh -e",
        "#!/usr/bin/env -S A=1 sh -e",
        "#!/usr/bin/env -S no-such-uv run --script",
        "#!/usr/bin/env -SA=1 no-such-uv run",
        "#!/bin/sh -e",
        "#!/bin/sh -e -x",
        "\ufeff#!/bin/sh",
    ],
)
@pytest.mark.skipif(sys.platform != "linux", reason="Other systems split the arguments of a #! line.")
def test_a_script_is_executable_just_when_linux_starts_it(check, tmp_path, line):
    real = write_tree(tmp_path / "real", {"go": script(line, "")}) / "go"
    try:
        starts = subprocess.run([real], capture_output=True).returncode == 0
    except OSError:
        starts = False
    found, _ = check("files: {/go: {executable: true}}", {"go": script(line, "")}, Env=["PATH=/usr/bin"])
    assert found == ["pass" if starts else "fail"]


@pytest.mark.parametrize("line", ["#!/usr/bin/env @", "#!/usr/bin/env -S @ -e"])
@pytest.mark.parametrize(("name", "status"), [("x", "pass"), ("node", "fail")])
def test_env_looks_in_the_path_that_the_entrypoint_leaves(check, line, name, status):
    files = {"opt/bin/x": Program(b"\x7fELF"), "go": script(line.replace("@", name), "")}
    files["e.sh"] = script("#!/bin/sh", 'export PATH=/opt/bin:$PATH; exec "$@"')
    config = {"Env": ["PATH=/usr/bin"], "Entrypoint": ["/e.sh"], "Cmd": ["python3"]}
    assert check("files: {/go: {executable: true}}", files, **config)[0] == [status]


def test_going_up_from_a_folder_takes_the_right_to_enter_it(tmp_path):
    write_tree(tmp_path, {"closed/": "", "a": "", "via": Symlink("closed/../a")})
    tmp_path.chmod(0o755)
    (tmp_path / "closed").chmod(0o700)
    host = make_host(tmp_path, user="54321")
    assert host.denies("/via", READ) and not host.denies("/a", READ)


def test_a_setuid_program_that_another_hides_is_found(tmp_path):
    write_tree(tmp_path, {"a/su": Program(b"\x7fELF"), "b/su": Program(b"\x7fELF")})
    (tmp_path / "b/su").chmod(0o4755)
    snapshot = look(make_host(tmp_path, env={"PATH": "/a:/b"}), "system.binaries")
    assert snapshot.value("system.setuid:su") == ["setuid"]


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("from core.docs.a import b", "unverified"),
        ("from . import docs", "unverified"),
        ("import docs_x", "pass"),
    ],
)
def test_a_dropped_folder_that_the_package_imports(check, code, status):
    files = installed("usr", "core", modules=["core/__init__.py", "core/client.py", "core/docs/__init__.py"])
    del files[f"{SITE}/core/docs/__init__.py"]
    assert check("packages: {require: [core]}", files | {f"{SITE}/core/client.py": code})[0] == [status]


def test_a_package_without_its_record_is_not_known_to_be_whole(check):
    files = installed("usr", "idna", "3.9")
    del files[f"{SITE}/idna-3.9.dist-info/RECORD"]
    assert check("packages: {require: [idna], forbid: ['idna<3.8']}", files)[0] == ["unverified", "pass"]


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("var b = require('../doc/b.js');", "fail"),
        ("import { b } from '../doc/b.js'", "fail"),
        ("var a = require('../a');", "pass"),
        ("try {\n  var b = require('../doc/b.js');\n} catch {}", "pass"),
        ("const text = `\nimport b from '../doc/b.js'\n`", "pass"),
    ],
)
def test_an_npm_package_needs_the_files_that_it_loads(check, code, status):
    files = {
        "usr/lib/node_modules/a/package.json": '{"version": "1.0.0", "bin": "a.js"}',
        "usr/lib/node_modules/a/a.js": "const cli = require('./lib/cli')",
        "usr/lib/node_modules/a/lib/cli.js": code,
    }
    assert check("npm_packages: {require: [a]}", files, Env=["PATH=/usr/bin"])[0] == [status]


@pytest.mark.parametrize(("main", "status"), [("src/index.js", "fail"), ("never.js", "pass")])
def test_an_npm_package_needs_the_code_of_what_it_brought(check, main, status):
    files = {
        "usr/lib/node_modules/a/package.json": '{"version": "1.0.0"}',
        "usr/lib/node_modules/a/node_modules/b/package.json": f'{{"version": "1.0.0", "main": "{main}"}}',
    }
    assert check("npm_packages: {require: [a]}", files, Env=["PATH=/usr/bin"])[0] == [status]


@pytest.mark.parametrize(("system", "status"), [("libmagic1", "pass"), ("libc6", "unverified")])
def test_a_package_that_loads_a_system_library(check, system, status):
    files = installed("usr", "python-magic", modules=["magic/__init__.py"])
    files["var/lib/dpkg/status"] = f"Package: {system}\nStatus: install ok installed\nVersion: 1\n"
    assert check("packages: {require: [python-magic]}", files)[0] == [status]


@pytest.mark.parametrize(("file", "status"), [("__pycache__/a.pyc", "fail"), ("a.py", "unverified")])
def test_the_empty_folder_of_a_namespace_is_no_module(check, file, status):
    assert check("packages: {require: [space-sdk]}", {f"{SITE}/space/sdk/{file}": ""})[0] == [status]


def test_a_venv_that_is_named_like_a_program(check):
    files = installed("usr", "six") | venv("env")
    assert check("packages: {require: [six]}", files, "--python", "/env", Env=["PATH=/usr/bin"])[0] == [
        "fail"
    ]


def test_a_users_copy_in_a_bare_root(inspector, tmp_path):
    root = write_tree(
        tmp_path / "root", SYSTEM | installed("usr", "six") | installed("home/a/.local", "six", "0.9")
    )
    inspector("check", "-", "--root", root, stdin="packages: {require: [six==1.0]}", code=3)


def test_what_a_package_without_sources_carries_is_not_installed(check):
    files = installed("usr", "tools", modules=["tools/__init__.pyc"])
    files[f"{SITE}/tools/_vendor/wheel-1.dist-info/METADATA"] = "Name: wheel\nVersion: 1\n"
    assert check("packages: {forbid: [wheel]}", files)[0] == ["pass"]


@pytest.mark.parametrize(("options", "status"), [("-u", "pass"), ("-W ignore -E", "fail"), ("-I", "fail")])
def test_an_archives_python_ignores_pythonpath_when_told_to(check, options, status):
    files = {
        path.replace(SITE, "deps"): text for path, text in installed("usr", "six", modules=["six.py"]).items()
    }
    config = {
        "Env": ["PATH=/usr/bin", "PYTHONPATH=/deps"],
        "Cmd": ["python3", *options.split(), "/m.py", "-E"],
    }
    assert check("packages: {require: [six]}", {**files, "m.py": ""}, **config)[0] == [status]
