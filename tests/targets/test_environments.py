"""Every Python, conda and npm in an image, and which of them is the main one."""

import json
import subprocess
import sys

import pytest

from tests.support import archives, rigs
from tests.support.archives import docker_archive
from tests.support.cli import values
from tests.support.files import Program, Symlink, distribution, write_tree
from tests.support.roots import SYSTEM, USUAL, conda, installed, python, script, venv

APP = venv("app/.venv", "pycrypto==2.6")
IN_APP = "/app/.venv/bin/python"


@pytest.fixture
def image(tmp_path):
    def image(files, name="image.tar", **config):
        (tmp_path / name).write_bytes(docker_archive({**SYSTEM, **files}, **config))
        return ["--root", name]

    return image


def verdict(inspector, policy, target):
    (rule,) = inspector.json("check", "-", *target, stdin=policy, code=None)["rules"]
    return rule["status"], f"{rule['found']}. {rule['hint']}"


ACTIVATING = script("#!/bin/sh", "set -e", '. "${VIRTUAL_ENV}/bin/activate"', 'exec "$@"')
SHIM = script(
    "#!/usr/bin/env bash",
    'export PYENV_ROOT="/opt/pyenv"',
    'exec /opt/pyenv/libexec/pyenv exec "$program" "$@"',
)
PYENV = {
    **python("opt/pyenv/versions/3.12.4"),
    "opt/pyenv/shims/python3": SHIM,
    "opt/pyenv/version": "3.12\n",
}
COMMANDS = {
    "entrypoint": ({}, {"Entrypoint": [IN_APP], "Cmd": ["a.py"]}, IN_APP),
    "relative": ({}, {"Cmd": [".venv/bin/python"], "WorkingDir": "/app"}, IN_APP),
    "shell-form": ({}, {"Cmd": ["/bin/sh", "-c", "cd /app && A=1 exec .venv/bin/python -m app"]}, IN_APP),
    "wrapped": ({}, {"Entrypoint": ["tini", "-g", "--", IN_APP]}, IN_APP),
    "cleared": ({}, {"Entrypoint": [""], "Cmd": [IN_APP]}, IN_APP),
    "console-script": ({"usr/bin/app": script(f"#!{IN_APP}")}, {"Cmd": ["app"]}, IN_APP),
    "long-path": ({"usr/bin/app": script("#!/bin/sh", f"'''exec' {IN_APP} \"$0\" \"$@\"", "' '''")}, {"Cmd": ["app"]}, IN_APP),
    "activating": ({"go": ACTIVATING}, {"Entrypoint": ["/go"], "Cmd": ["python"], "Env": ["VIRTUAL_ENV=/app/.venv"]}, IN_APP),
    "variable": ({}, {"Cmd": ["bash"], "Env": ["VIRTUAL_ENV=/app/.venv"]}, IN_APP),
    "uv": ({}, {"Cmd": ["uv", "run", "--no-sync", "main.py"], "WorkingDir": "/app"}, IN_APP),
    "poetry": ({}, {"Cmd": ["poetry", "run", "python", "a.py"], "WorkingDir": "/app/src"}, IN_APP),
    "conda": (conda("opt/c/envs/job", "a-1-0"), {"Cmd": ["conda", "run", "-n", "job", "python3"]}, "/opt/c/envs/job/bin/python3"),
    "shim": (PYENV, {"Env": [f"PATH=/opt/pyenv/shims:{USUAL}"]}, "/opt/pyenv/versions/3.12.4/bin/python3"),
    "path": ({}, {"Cmd": ["python3"]}, "/usr/bin/python3"),
    "own-folder": ({"app/go": script("#!/bin/bash", 'D="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"', 'exec "$D/.venv/bin/python"')}, {"Cmd": ["/app/go"]}, IN_APP),
    "cd": ({"app/go": script("#!/bin/sh", 'cd "$(dirname "$0")" || exit 1', ". .venv/bin/activate", "python a.py")}, {"Cmd": ["/app/go"]}, IN_APP),
    "case": ({"go": script("#!/bin/sh", 'case "$1" in', f"serve) exec {IN_APP} ;;", "*) exec python3 ;;", "esac")}, {"Cmd": ["/go", "serve"]}, IN_APP),
    "if-unset": ({"go": script("#!/bin/sh", 'if [ "$USE" = 1 ]; then . /app/.venv/bin/activate; fi', "exec python3")}, {"Cmd": ["/go"]}, "/usr/bin/python3"),
    "login-shell": ({"etc/profile": 'if [ "$(id -u)" -eq 0 ]; then PATH=/usr/bin; fi'}, {"Cmd": ["bash", "-lc", "python3 a.py"], "Env": [f"PATH=/app/.venv/bin:{USUAL}"]}, "/usr/bin/python3"),
}  # fmt: skip


@pytest.mark.parametrize(("files", "config", "main"), COMMANDS.values(), ids=COMMANDS)
def test_require_is_about_what_the_image_would_run_and_forbid_about_all(
    inspector, image, files, config, main
):
    code = dict.fromkeys(("a.py", "app/a.py", "app/src/a.py", "app/app.py", "app/main.py"), "")
    target = image(APP | code | files, **config)
    found = inspector.json(
        "check", "-", *target, stdin="packages: {require: [pycrypto], forbid: [pycrypto]}", code=1
    )
    required, forbidden = found["rules"]
    assert f"The main Python is {main}," in found["snapshot"]["inspected"]
    assert (forbidden["status"], forbidden["found"]) == ("fail", "2.6 in /app/.venv")
    assert required["status"] == "pass" if main == IN_APP else "It is in /app/.venv" in required["hint"]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (python("usr/local") | distribution("pycrypto", "1", folder="usr/lib/python3/dist-packages"), "/usr"),
        (conda("opt/conda") | installed("opt/conda", "pycrypto"), "/opt/conda"),
        (venv("root/.local/share/uv/tools/x", "pycrypto"), "/root/.local/share/uv/tools/x"),
        (distribution("pycrypto", "1", folder="a/b/c/d/e/f/g/h/i/j"), "/a/b/c/d/e/f/g/h/i/j"),
        (
            {"opt/lib/pycrypto-1.egg": archives.zipped({"EGG-INFO/PKG-INFO": "Name: pycrypto\nVersion: 1"})},
            "/opt/lib",
        ),
        (distribution("pycrypto", "1", folder="root/.cache/uv/archive-v0/abc"), None),
        (installed("opt/conda/pkgs/p", "pycrypto") | {"opt/conda/pkgs/p/info/index.json": "{}"}, None),
        (
            installed("usr", "big")
            | distribution("pycrypto", "1", folder="usr/lib/python3.12/site-packages/big/_vendor"),
            None,
        ),
    ],
    ids=["other-interpreter", "conda", "tool", "deep", "egg", "uv-cache", "conda-cache", "vendored"],
)
def test_a_bare_root_is_searched_whole(inspector, tmp_path, files, place):
    write_tree(tmp_path / "root", SYSTEM | files)
    status, found = verdict(inspector, "packages: {forbid: [pycrypto]}", ["--root", "root"])
    assert (status, f"in {place}" in found) == (("fail", True) if place else ("pass", False))


def test_python_picks_another_environment_and_diff_looks_at_it_again(inspector, image):
    target = image(APP)
    for named in ("/app/.venv", IN_APP):
        assert values(inspector.capture(*target, "--python", named), "python.package:") == {"pycrypto": "2.6"}
    inspector("capture", *target, "--python", IN_APP)
    assert inspector.json("diff", "latest")["identical"]
    assert "/app/.venv" in inspector.error("capture", *target, "--python", "/app/venv")


@pytest.mark.parametrize("entrypoint", [[IN_APP], None], ids=["main", "other"])
def test_swapping_a_venvs_packages_is_a_change_counted_once(inspector, image, entrypoint):
    for name, version in (("old", "2.0"), ("new", "1.0")):
        inspector(
            "capture", *image(venv("app/.venv", f"a=={version}"), Entrypoint=entrypoint), "--label", name
        )
    (change,) = inspector.json("diff", "old", "new", "--fail-on", "breaking", code=1)["changes"]
    assert change["id"] == ("python.package:a" if entrypoint else "python.environment:/app/.venv")
    record = inspector("report", "old", "--format", "compact").stdout
    assert len(inspector.json("diff", "-", "new", stdin=record, code=1)["changes"]) == 1
    components = json.loads(inspector("report", "new", "--format", "cyclonedx").stdout)["components"]
    assert [each["evidence"] for each in components if each["name"] == "a"] == [
        {"occurrences": [{"location": "/app/.venv"}]}
    ]


MORE = distribution("more", "1", folder="app/deps") | {"app/deps/main.py": ""}
CUSTOMIZE = "usr/lib/python3.12/sitecustomize.py"


@pytest.mark.parametrize(
    ("files", "config", "status"),
    [
        (MORE, {"WorkingDir": "/app", "Env": ["PYTHONPATH=deps"]}, "pass"),
        (MORE, {"Cmd": ["python3", "/app/deps/main.py"]}, "pass"),
        (MORE, {"Cmd": ["sh", "-c", "export PYTHONPATH=/app/deps; python3 -m main"]}, "pass"),
        (MORE | {CUSTOMIZE: "import site\nsite.addsitedir('/app/deps')"}, {}, "pass"),
        (MORE | {CUSTOMIZE: "import sys\nsys.path.append(where())"}, {}, "unverified"),
        ({CUSTOMIZE: "import sys\nsys.path.append(where())"}, {}, "fail"),
        ({"a.zip": archives.zipped({name[1:]: each for name, each in distribution("more", "1").items()})}, {"Env": ["PYTHONPATH=/a.zip"]}, "pass"),
    ],
)  # fmt: skip
def test_what_adds_to_the_search_path(inspector, image, files, config, status):
    assert verdict(inspector, "packages: {require: [more]}", image(files, **config))[0] == status


def test_a_zip_and_odd_metadata_are_read_as_pip_reads_them(inspector, tmp_path, bare_python):
    zipped = {name[1:]: each for name, each in distribution("zipped", "1", "Requires-Dist: absent").items()}
    odd = {"odd-2.dist-info/PKG-INFO": "Name: odd\nVersion: 2\n", "odd-2.dist-info/requires.txt": "gone\n"}
    write_tree(rigs.site_packages(bare_python), {**odd, "a.zip": archives.zipped(zipped), "a.pth": "a.zip"})
    listing = "import importlib.metadata as m, json; print(json.dumps({d.name: [d.version, d.requires] for d in m.distributions()}))"
    expected = json.loads(subprocess.check_output([bare_python, "-Ic", listing]))
    found = inspector.capture("--python", bare_python).members("python.package:")
    assert {name: [each.value, each.details["requires"]] for name, each in found.items()} == expected
    assert set(expected) == {"zipped", "odd"}


def test_a_running_sandbox_is_about_its_own_python_and_says_so(inspector, bare_python):
    shown = inspector("check", "-", "--python", bare_python, stdin="packages: {forbid: [pytest]}").stdout
    assert f"The main Python is {bare_python}. No other Python was searched for." in shown
    assert "absent from the main Python environment" in shown


FORBID_ALL = "packages: {forbid: [a]}\nsystem_packages: {forbid: [a]}\nnpm_packages: {forbid: [a]}\nbinaries: {forbid: [a]}"


def test_what_is_no_whole_linux_root_proves_no_absence(inspector, tmp_path):
    write_tree(tmp_path / "source", {"app/main.py": "", "bin/run": script("#!/bin/sh"), "etc/settings": ""})
    write_tree(
        tmp_path / "unpacked-on-windows",
        {name: bytes(each) if isinstance(each, Program) else each for name, each in SYSTEM.items()},
    )
    for root in ("source", "unpacked-on-windows"):
        assert inspector.json("check", "-", "--root", root, stdin=FORBID_ALL, code=3)["summary"]["pass"] == 0
        assert inspector.capture("--root", root).by_id["python.runtime"].status == "unverified"
    write_tree(
        tmp_path / "arch",
        {**SYSTEM, "var/lib/pacman/local/a-1-1/desc": "", "var/lib/dpkg/status": "Package: b\nVersion: 1"},
    )
    assert "pacman" in inspector("check", "-", "--root", "arch", stdin=FORBID_ALL, code=3).stdout
    manifest = json.dumps([{"Config": "c.json", "Layers": ["l.tar"]}])
    files = {
        "manifest.json": manifest,
        "c.json": '{"os": "windows"}',
        "l.tar": archives.tar({"Files/a.exe": ""}),
    }
    (tmp_path / "windows.tar").write_bytes(archives.tar(files))
    assert "only Linux images" in inspector.error("check", "-", "--root", "windows.tar", stdin=FORBID_ALL)


def test_a_bare_root_does_not_take_the_usual_path_for_proof(inspector, tmp_path):
    write_tree(tmp_path / "root", {**SYSTEM, "opt/tools/bin/gcc": Program(b"")})
    assert verdict(inspector, "binaries: {forbid: [gcc]}", ["--root", "root"]) == (
        "fail",
        "present in /opt/tools/bin. ",
    )
    assert verdict(inspector, "binaries: {require: [gcc]}", ["--root", "root"])[0] == "unverified"


def npm(folder, name, version):
    return {f"{folder}/{name}/package.json": json.dumps({"version": version})}


def test_npms_prefix_and_debians_folder(inspector, image):
    files = npm("home/agent/.npm-global/lib/node_modules", "tool", "1.0.0") | npm(
        "usr/share/nodejs", "npm", "8.5.1"
    )
    files |= {"home/agent/.npmrc": "//h.test/:_authToken=CANARY\nprefix = ~/.npm-global\n"}
    files |= npm("usr/local/lib/node_modules", "npm", "10.0.0") | npm(
        "root/.nvm/v1/lib/node_modules", "old", "1.0.0"
    )
    target = image(files | npm("app/node_modules", "local", "1.0.0"), User="agent")
    expected = {"require: [tool]": "pass", "require: [npm>=10]": "pass", "forbid: [npm<9]": "fail"}
    expected |= {"forbid: [old]": "fail", "require: [old]": "fail", "forbid: [local]": "pass"}
    assert {rule: verdict(inspector, f"npm_packages: {{{rule}}}", target)[0] for rule in expected} == expected
    assert "CANARY" not in repr(inspector.capture(*target))


@pytest.mark.parametrize("path", [f"/opt/conda/bin:{USUAL}", USUAL], ids=["on-path", "off-path"])
def test_a_conda_downgrade_breaks_and_another_build_is_a_change(inspector, image, path):
    for record in ("openssl-3.6.0-h1_0", "openssl-3.5.4-h2_0", "openssl-3.5.4-h3_1"):
        inspector(
            "capture",
            *image(conda("opt/conda", record, "ca-certificates-2026.1.4-0"), Env=[f"PATH={path}"]),
            "--label",
            record,
        )
    (change,) = inspector.json("diff", "openssl-3.6.0-h1_0", "previous", code=1)["changes"]
    assert (change["id"], change["why"], change["breaking"]) == ("system.conda:openssl", "downgrade", True)
    (change,) = inspector.json("diff", "previous", "latest", "--fail-on", "breaking")["changes"]
    assert change["id"] == "system.conda-build:openssl"


@pytest.mark.parametrize(
    ("files", "config", "cause"),
    [
        (venv("app/.venv", "a", base="/gone"), {"Cmd": [IN_APP]}, "which is not there"),
        ({}, {"Cmd": ["python", "a.py"]}, "no python on PATH"),
        ({}, {"Env": ["PYTHONHOME=/opt"]}, "PYTHONHOME"),
        ({}, {"User": "stranger"}, "not in its /etc/passwd"),
    ],
)
def test_a_python_that_would_not_start_fails(inspector, image, files, config, cause):
    status, said = verdict(inspector, "python: '>=3.11'", image(files, **config))
    assert status == "fail" and cause in said


def test_code_whose_metadata_was_deleted_is_not_called_absent(inspector, image):
    target = image({"usr/lib/python3.12/site-packages/yaml/__init__.py": ""})
    assert verdict(inspector, "packages: {forbid: [pyyaml]}", target)[0] == "unverified"


def test_null_settings_and_a_referrer_are_allowed(inspector, tmp_path):
    (tmp_path / "image").write_bytes(archives.oci_archive(SYSTEM, User=None, WorkingDir=None, Env=None))
    assert inspector.capture("--root", "image").value("runtime.user:root") is True


def test_soffice_converts_only_with_the_part_for_that_file(inspector, image):
    files = {
        f"usr/lib/libreoffice/program/{name}": Program(b"")
        for name in ("soffice", "soffice.bin", "libsclo.so")
    }
    target = image(files | {"usr/bin/soffice": Symlink("../lib/libreoffice/program/soffice")})
    for query, status in (("convert Word to PDF", "incomplete"), ("convert Excel to PDF", "installed")):
        assert inspector.json("recommend", query, *target)["choices"][0]["status"] == status


def test_a_real_program_and_python_lack_their_libraries(inspector, tmp_path, image):
    with open(sys._base_executable, "rb") as file:
        real = Program(file.read())
    target = image({"usr/bin/python3.12": real, "usr/bin/cut": Program(real[:4096])})
    assert "its loader" in verdict(inspector, "packages: {consistent: true}", target)[1]
    assert "cut short" in verdict(inspector, "binaries: {require: [cut]}", target)[1]


@pytest.mark.parametrize(
    "lines",
    [
        ["if python3 -c up; then . /app/.venv/bin/activate; fi", "exec python3"],
        ['. "$(poetry env info -p)/bin/activate"', "python3"],
        ["/go; /go; /go"],
        ["if then"],
    ],
    ids=["unknown-condition", "unknown-path", "endless", "no-shell"],
)
def test_a_command_that_cannot_be_followed_decides_only_what_holds_either_way(inspector, image, lines):
    target = image(APP | installed("usr", "a") | {"go": script("#!/bin/sh", *lines)}, Cmd=["/go"])
    statuses = [
        verdict(inspector, f"packages: {{require: [{name}]}}", target)[0]
        for name in ("pycrypto", "a", "nowhere")
    ]
    assert statuses == ["unverified", "unverified", "fail"]


@pytest.mark.parametrize(
    ("files", "command", "cause"),
    [
        ({"go": "#!/bin/sh\npython3"}, ["/go"], "not executable"),
        ({"go": script("#!/bin/sh\r", "python3")}, ["/go"], "cannot be found"),
        ({}, ["uvicorn", "app:app"], "uvicorn, which cannot be found"),
        ({"go": script("#!/bin/sh", 'exec "$@"')}, ["/go", "uvicorn"], "uvicorn, which cannot be found"),
        (
            {"usr/bin/dash": Program(b""), "usr/bin/sh": Symlink("dash")},
            ["/bin/sh", "-c", "source /app/.venv/bin/activate && python"],
            "source",
        ),
    ],
)
def test_an_image_whose_command_does_not_start_fails(inspector, image, files, command, cause):
    status, said = verdict(inspector, "python: 3", image(APP | files, Cmd=command))
    assert status == "fail" and cause in said


def test_a_command_that_switches_user_or_extends_path(inspector, image):
    files = (
        installed("root/.local", "roots")
        | installed("home/agent/.local", "agents")
        | {"opt/t/nc": Program(b"")}
    )
    files |= {
        "go": script("#!/bin/sh", "export PATH=/opt/t:$PATH", "exec gosu agent python3"),
        "usr/bin/gosu": Program(b""),
    }
    target = image(files, Cmd=["/go"])
    assert values(inspector.capture(*target), "python.package:") == {"agents": "1.0"}
    assert verdict(inspector, "binaries: {forbid: [nc]}", target)[0] == "fail"


SITE = "usr/lib/python3.12/site-packages"


@pytest.mark.parametrize(
    ("modules", "deleted", "status"),
    [
        (["a/__init__.py", "a/util/x.py"], "a/util/x.py", "unverified"),
        (["a/__init__.py", "a/tests/x.py"], "a/tests/x.py", "pass"),
        (["a/__init__.py", "_a.cpython-311-x86_64-linux-gnu.so"], "", "unverified"),
        (["a/__init__.py", "_a.cpython-312-x86_64-linux-gnu.so"], "", "pass"),
        (["a/__init__.py"], "a/__init__.py", "fail"),
    ],
)
def test_missing_or_foreign_code_counts_against_what_needs_it(inspector, image, modules, deleted, status):
    files = installed("usr", "a", modules=modules) | distribution(
        "user", "1", "Requires-Dist: a", folder=SITE
    )
    files |= {path: b"\x7fELF".ljust(4096) for path in files if path.endswith(".so")}
    files.pop(f"{SITE}/{deleted}", None)
    assert [
        verdict(inspector, f"packages: {{require: [{name}]}}", image(files))[0] for name in ("a", "user")
    ] == [status] * 2


GUARD = 'if [ -z "$API_KEY" ]; then echo "need a key"; exit 1; fi'
WRAPPER = "from {} import main\nif __name__ == '__main__':\n    sys.exit(main())"
PROFILE = 'if [ "$BASH" ]; then\n. ~/.bashrc\nfi\n'
ACTIVATE = ". /app/.venv/bin/activate\n"


@pytest.mark.parametrize(
    ("files", "command", "main"),
    [
        ({"go": script("#!/bin/sh", GUARD, ACTIVATE, 'exec "$@"')}, ["/go", "python3"], "/app/.venv"),
        ({"go": script("#!/bin/sh", "die() { exit 2; }", '[ -n "$K" ] || die', IN_APP)}, ["/go"], "/app/.venv"),
        ({"go": script("#!/bin/sh", f'case "$ROLE" in web) {IN_APP};; *) exit 1;; esac')}, ["/go"], "/app/.venv"),
        ({"h/.profile": PROFILE, "h/.bashrc": ACTIVATE}, ["bash", "-lc", "python3"], "/app/.venv"),
        ({"h/.profile": PROFILE, "h/.bashrc": ACTIVATE}, ["sh", "-lc", "python3"], "/usr"),
        ({"h/.profile": PROFILE, "h/.bashrc": f'[ -z "$PS1" ] && return\n{ACTIVATE}'}, ["bash", "-lc", "python3"], "/usr"),
        ({"h/.bashrc": f"case $- in *i*) ;; *) return;; esac\n{ACTIVATE}"}, ["bash", "-ic", "python3"], "/app/.venv"),
    ],
)  # fmt: skip
def test_guards_and_start_up_files_lead_to_the_python_that_really_runs(
    inspector, image, files, command, main
):
    snapshot = inspector.capture(*image(APP | files, Cmd=command, Env=["HOME=/h"]))
    assert snapshot.detail("python.runtime", "executable").startswith(f"{main}/bin/")


@pytest.mark.parametrize(
    ("script", "command", "starts"),
    [
        ("echo > /a.py", ["python3", "-u", "-X", "dev", "/a.py"], True),
        ("true", ["python3", "/a.py"], False),
        ("echo > /a.py; chmod 600 /a.py", ["python3", "/a.py"], False),
        ("true", ["sh", "-c", "cp /etc/hostname /tmp/a.py; echo > /tmp/a.py; python3 /tmp/a.py"], True),
        ("true", ["python3", "-m", "uvicorn"], False),
        ("true", ["python3", "-msite"], True),
        ("mkdir /app; echo > /app/__main__.py", ["python3", "-m", "app"], True),
        ("mkdir /app; echo > /app/a.py", ["python3", "-m", "app.b"], False),
        ("mkdir /app; echo > /app/a.py", ["python3", "-m", "app"], False),
        ("echo > /b.py", ["sh", "-c", "python3 /a.py && python3 /b.py"], False),
        ("echo > /a.py", ["sh", "-c", "python3 /a.py && python3 /b.py"], False),
        ("echo > /b.py", ["sh", "-c", "python3 /a.py; python3 /b.py"], True),
        ("true", ["sh", "-c", "alembic up && python3 -V"], False),
        ("true", ["sh", "-c", "alembic up || exit 1; python3 -V"], False),
        (
            "true",
            ["sh", "-ec", "alembic up || true; gone & gone | cat; if gone; then :; fi; python3 -V"],
            True,
        ),
        ("echo > /w", ["bash", "-c", "set -euo pipefail; /w; python3 -V"], False),
        ("true", ["bash", "-c", "set -e; pushd /tmp; source /app/.env; python3 -V"], False),
        ("true", ["bash", "-c", "set -e; echo A=1 > /tmp/env; source /tmp/env; python3 -V"], True),
        ("true", ["sh", "-c", "set -euo pipefail; python3 -V"], False),
        ("true", ["sh", "-c", "set -e; source /etc/profile; python3 -V"], False),
        ("printf 'set -e\\r\\npython3 -V\\r\\n' > /go", ["sh", "/go"], False),
        ("true", ["env", "--", "gone"], False),
        ("wrap json.gone", ["tool", "--help"], False),
        ("wrap json.tool", ["tool", "--help"], True),
        ("wrap gone", ["tool", "--help"], False),
    ],
)
def test_a_command_whose_code_is_not_there_does_not_start(
    inspector, engine, tmp_path, script, command, starts
):
    name = f"code-{abs(hash((script, *command)))}"
    wrap = f'wrap() {{ printf "#!/usr/bin/python3\nimport sys\n{WRAPPER.format("$1")}\n" > /bin/tool; chmod 755 /bin/tool; }}'
    engine.build("as-root", name, f"{wrap}\n{script}", "USER 1000", f"CMD {json.dumps(command)}")
    run = [*engine.command.split(), "run", "--rm", "--network", "none", name]
    assert (subprocess.run(run, env=engine.env, capture_output=True).returncode == 0) == starts
    snapshot = inspector.capture("--image", name, "--engine", engine.command, env=engine.env)
    assert snapshot.value("runtime.command") is starts
    assert snapshot.value("system.problem:tool") == (["no-module"] if "gone" in script else None)


def test_a_package_whose_compiled_module_cannot_be_loaded_does_not_pass(inspector, engine):
    site = "/usr/local/lib/python3.11/dist-packages"
    module = "_sqlite3.cpython-311-$(uname -m)-linux-gnu.so"
    script = f"""
        mkdir -p {site}/db {site}/db-1.dist-info; cd {site}
        cp /usr/lib/python3.11/lib-dynload/{module} db; echo 'from . import _sqlite3' > db/__init__.py
        printf 'Name: db\\nVersion: 1\\n' > db-1.dist-info/METADATA
        printf "db/__init__.py,,\\ndb/{module},,\\n" > db-1.dist-info/RECORD
    """
    assert engine.build("as-root", "with-library", f"{script}\npython3 -c 'import db; print(1)'") == "1\n"
    engine.build("with-library", "no-library", "rm /usr/lib/*/libsqlite3.*; ! python3 -c 'import db'")
    for name, code in (("with-library", 0), ("no-library", 3)):
        target = ["--image", name, "--engine", engine.command]
        done = inspector("check", "-", *target, env=engine.env, stdin="packages: {require: [db]}", code=code)
    assert "libsqlite3.so.0 is missing" in done.stdout


@pytest.mark.parametrize(("variables", "starts"), [([], False), (["UV_NO_CACHE=1"], True)])
def test_uv_needs_a_cache_that_its_user_can_write(inspector, image, variables, starts):
    files = {**APP, "usr/bin/uv": Program(b""), "home/": ""}
    target = image(
        files, Cmd=["uv", "run", "python"], WorkingDir="/app", User="1000", Env=["HOME=/home/a", *variables]
    )
    assert inspector.capture(*target).value("runtime.command") is starts


@pytest.mark.parametrize(("folder", "starts"), [("/app", True), ("/tmp", False)])
def test_what_the_entrypoint_hands_over_is_its_users(inspector, engine, folder, starts):
    command = ["sh", "-c", f"chown -R 1000 {folder} && exec setpriv --reuid=1000 python3 /app/a.py"]
    name = f"handing-{folder[1:]}"
    engine.build(
        "as-root", name, "mkdir /app; echo > /app/a.py; chmod 600 /app/a.py", f"CMD {json.dumps(command)}"
    )
    run = [*engine.command.split(), "run", "--rm", "--network", "none", name]
    assert (subprocess.run(run, env=engine.env, capture_output=True).returncode == 0) == starts
    snapshot = inspector.capture("--image", name, "--engine", engine.command, env=engine.env)
    assert snapshot.value("runtime.command") is starts
