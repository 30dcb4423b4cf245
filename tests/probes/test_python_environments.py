"""Real interpreters, with pip as the oracle."""

import json
import sys

import pytest

from harness_probes.hosts.live import LiveHost
from harness_probes.names import normalise
from harness_probes.request import Request
from tests.support import rigs
from tests.support.cli import values
from tests.support.files import Program, distribution, look, write_tree
from tests.support.skips import need_python


def pip_list(python):
    listed = json.loads(rigs.pip(python, "list", "--format", "json").stdout)
    return {normalise(each["name"]): each["version"] for each in listed}


def agrees_with_pip(inspector, python):
    snapshot = inspector.capture("--python", python, "--only", "python")
    assert values(snapshot, "python.package:") == pip_list(python)
    return snapshot


def test_the_twin_agrees_with_pip(inspector, twin):
    snapshot = agrees_with_pip(inspector, twin)
    assert len(snapshot.members("python.package:")) == 95
    assert values(snapshot, "python.problem:") == {}


def test_this_environment_agrees_with_pip(inspector):
    assert values(inspector.capture("--only", "python"), "python.package:") == pip_list(sys.executable)


@pytest.mark.parametrize("minor", ["3.8", "3.9", "3.10", "3.11", "3.12", "3.13"])
def test_every_probe_runs_with_nothing_installed(inspector, tmp_path, minor):
    python = rigs.make_venv(tmp_path / "old", need_python(minor))
    snapshot = inspector.capture(
        "--python", python, "--active-safe", "--https-target", "https://127.0.0.1:9/"
    )
    assert snapshot.value("python.runtime").startswith(f"{minor}.")
    assert (snapshot.members("python.package:"), snapshot.gap("python.package:")) == ({}, None)
    assert (snapshot.value("runtime.subprocess:exec"), snapshot.value("runtime.filesystem:write")) == (
        True,
        True,
    )
    assert [each.reason for each in snapshot.probes if each.outcome == "failed"] == []


@pytest.mark.parametrize("python", [sys.executable, sys._base_executable, "debian"])
def test_reading_from_disk_agrees_with_running(request, inspector, python):
    if python == "debian":
        python = str(request.getfixturevalue("debian") / "usr/bin/python3")
    host = LiveHost(Request(python_on_disk=python))
    host.declared_env = inspector.env
    assert (
        look(host, "python").fingerprint
        == inspector.capture("--python", python, "--only", "python").fingerprint
    )


def test_an_editable_install_is_one_package_from_any_folder(inspector, bare_python, tmp_path):
    project = write_tree(
        tmp_path / "project",
        {"pyproject.toml": '[project]\nname = "foo"\nversion = "1.0"\n', "src/foo/__init__.py": ""},
    )
    rigs.pip(bare_python, "install", "--editable", project)
    for folder in (tmp_path, project, project / "src"):
        snapshot = inspector.capture("--python", bare_python, "--only", "python", cwd=folder)
        details = snapshot.by_id["python.package:foo"].details
        assert values(snapshot, "python.package:") == {"foo": "1.0"}
        assert (details["editable"], details["imports"], details.get("shadowed")) == (True, ["foo"], None)


@pytest.fixture
def private(tmp_path, inspector):
    """The inspector in an environment of its own, marked as pipx marks one."""
    python = rigs.make_venv(tmp_path / "private")
    (rigs.site_packages(python) / "tool.pth").write_text(
        f"import site; site.addsitedir({str(rigs.site_packages(sys.executable))!r})"
    )
    (tmp_path / "private/pipx_metadata.json").write_text("{}")
    inspector.program = (python, "-m", "harness_inspector")
    return python.parent


def test_a_private_environment_reads_the_first_python_on_path(inspector, private, bare_python):
    write_tree(rigs.site_packages(bare_python), distribution("mine", "1.0"))
    snapshot = inspector.capture("--only", "python", env={"PATH": f"{private}:{bare_python.parent}"})
    assert values(snapshot, "python.package:") == {"mine": "1.0"}
    assert snapshot.detail("python.runtime", "executable") == f"{bare_python}3"


@pytest.mark.parametrize(
    "files", [{}, {"bin/python3": Program(b"#!/bin/sh\nexec other")}], ids=["none", "shim"]
)
def test_a_private_environment_never_lists_itself(inspector, private, tmp_path, files):
    write_tree(tmp_path, files)
    snapshot = inspector.capture("--only", "python")
    assert snapshot.members("python.package:") == {}
    assert "--python" in snapshot.lookup("python.package:typer").reason
