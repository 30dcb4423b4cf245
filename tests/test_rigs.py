"""The tests' own footing: a missing rig is noticed, and the twin needs nothing from outside the project."""

import re
import subprocess
import sys

import pytest

from harness_probes.names import normalise
from tests.support import rigs
from tests.support.cli import need, values

SUITES = {
    "program": "from tests.support.cli import need\ndef test(): need('no-such-program')",
    "fixture": "@pytest.fixture(scope='session')\ndef rig(): pytest.skip('not built')\ndef test(rig): pass",
    "mark": "@pytest.mark.skipif(True, reason='not built')\ndef test(): pass",
    "module": "pytest.importorskip('no_such_module')",
    "optional": "from tests.support.skips import need_python\ndef test(): need_python('1.0')",
}


@pytest.mark.parametrize(
    ("env", "outcome"), [({}, "5 skipped in"), ({"REQUIRE_RIGS": "1"}, "1 failed, 1 skipped, 3 errors in")]
)
def test_where_rigs_are_required_only_what_is_optional_may_skip(tmp_path, env, outcome):
    for name, text in SUITES.items():
        (tmp_path / f"test_{name}.py").write_text(f"import pytest\n{text}\n")
    command = [sys.executable, "-m", "pytest", "-p", "tests.support.skips", "--continue-on-collection-errors"]
    done = subprocess.run(
        command, cwd=tmp_path, env={"PYTHONPATH": str(rigs.ROOT), **env}, capture_output=True, text=True
    )
    assert f"= {outcome}" in done.stdout
    assert bool(done.returncode) == bool(env)


def test_the_twins_pins_are_the_published_ones(shared):
    published = re.findall(r"(?m)^([\w.-]+)==(\S+)", (shared / "copilot-studio-requirements.txt").read_text())
    assert rigs.twin_pins() == {normalise(name): version for name, version in published}


def test_the_twin_has_its_pins_and_nothing_else(inspector, twin):
    snapshot = inspector.capture("--python", twin, "--only", "python.packages")
    assert values(snapshot, "python.package:") == rigs.twin_pins()


@pytest.mark.usefixtures("still_system")
def test_a_still_system_shows_none_of_this_machines_packages(inspector):
    need("dpkg")
    assert values(inspector.capture("--only", "system.packages"), "system.package:") == {"still": "1.0"}
