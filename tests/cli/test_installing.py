"""The product as users get it: outside the checkout, by each route in the docs."""

import subprocess
import sys

import pytest

from tests.support import rigs
from tests.support.cli import Inspector, need
from tests.support.skips import OptionalIsMissing

pytestmark = pytest.mark.xdist_group("installing")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", folder, rigs.ROOT], check=True, capture_output=True
    )
    return next(folder.glob("*.whl"))


def test_a_wheel_captures_and_builds_a_skill_that_runs(tmp_path, wheel, bare_python):
    python = rigs.make_venv(tmp_path / "tool")
    rigs.pip(python, "install", "--no-compile", wheel)
    installed = Inspector(tmp_path, [python.with_name("harness-inspector")])
    assert installed.capture().value("python.package:harness-inspector")
    installed("skill", "build")
    subprocess.run(
        [python, "-m", "zipfile", "-e", "harness-inspector.zip", "skill"], cwd=tmp_path, check=True
    )
    assert ".html" in Inspector(tmp_path, [bare_python, "skill/scripts/run.py"])("capture").stdout


def test_a_git_url_installs(tmp_path):
    if subprocess.run([need("git"), "rev-parse", "HEAD"], cwd=rigs.ROOT, capture_output=True).returncode:
        raise OptionalIsMissing("this is not a git checkout")
    python = rigs.make_venv(tmp_path / "tool")
    rigs.pip(python, "install", "--no-compile", f"git+{rigs.ROOT.as_uri()}")
    assert Inspector(tmp_path, [python, "-m", "harness_inspector"]).capture().value("python.package:typer")
