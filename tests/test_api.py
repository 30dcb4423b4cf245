import json
import re
import subprocess
import sys

import pytest

import harness_inspector as api
from harness_inspector.capture.options import CaptureOptions
from harness_inspector.commands import verbs
from harness_inspector.workstation.api import Capture
from harness_inspector.workstation.targets.choice import choose_target
from tests.support import archives
from tests.support.files import Program, write_tree
from tests.support.rigs import ROOT


def image(*programs):
    files = {f"usr/bin/{each}": Program(b"\x7fELF") for each in programs}
    return archives.docker_archive({**files, "etc/os-release": "ID=debian"}, User="1000")


@pytest.fixture
def desk(inspector, tmp_path, monkeypatch):
    write_tree(tmp_path, {"image.tar": image("git"), "bad.tar": image("gcc"), "my-skill/a.py": "import docx"})
    inspector("capture", "--root", "image.tar", "--out", "approved.json")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(inspector.home))
    return tmp_path


def test_the_manuals_tests_pass_on_a_sound_image_and_fail_on_a_broken_one(desk, inspector):
    (desk / "test_image.py").write_text(
        re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/api.md").read_text())[1]
    )

    def run():
        command = [sys.executable, "-m", "pytest", "-q"]
        return subprocess.run(command, env=inspector.env, capture_output=True, text=True).stdout

    assert "3 passed" in run()
    write_tree(desk, {"image.tar": image("gcc"), "my-skill/a.py": "import torch"})
    printed = run()
    assert "3 failed" in printed and re.search(r"fail +binaries.forbid +no gcc", printed)


def test_it_answers_as_the_commands_do_and_prints_nothing(desk, inspector, capfd):
    (desk / "policy.yaml").write_text("binaries: {require: [git]}\ntools: {forbid: [bash]}")
    snapshot = api.take_snapshot(root=desk / "image.tar")
    assert snapshot.fingerprint == api.load("approved.json").fingerprint
    for archive, code, status in (("image.tar", 3, "unverified"), ("bad.tar", 1, "fail")):
        result = api.check(desk / "policy.yaml", root=archive)
        printed = inspector.json("check", desk / "policy.yaml", "--root", archive, code=code)
        assert (bool(result), result.status) == (False, status)
        assert json.loads(json.dumps([each._asdict() for each in result.rows])) == printed["rules"]
    drift = api.compare(snapshot, api.take_snapshot(root="bad.tar"), ignore="*gcc")
    assert [(each.id, each.kind) for each in drift.changes] == [("system.binary:git", "removed")]
    assert [drift.status(each) for each in ("any", "breaking", "never")] == ["fail", "fail", "pass"]
    with pytest.raises(TypeError):
        bool(drift)
    assert not api.check({"user": {"root": False}}, root="bad.tar", baseline=snapshot)
    assert capfd.readouterr() == ("", "") and not (desk / "harness-snapshots").exists()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: api.load("none.json"), api.InputError, "none.json"),
        (lambda: api.check({"binarys": {}}, "approved.json"), api.InputError, "unknown key"),
        (lambda: api.check({}, "approved.json"), api.InputError, "empty policy"),
        (
            lambda: api.check({"python": "3"}, "approved.json", root="bad.tar"),
            api.InputError,
            "nothing is captured",
        ),
        (lambda: api.check_fit([], "approved.json"), api.InputError, "at least one"),
        (lambda: api.compare("approved.json", "approved.json").status("all"), api.InputError, "Choose from"),
        (lambda: api.take_snapshot(imag="x"), TypeError, "not an option"),
        (lambda: api.take_snapshot(image=None), TypeError, "not an option"),
    ],
)
def test_mistakes_raise(desk, call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_an_id_in_another_spelling_is_not_called_absent():
    snapshot = api.load("copilot-studio")
    assert (
        snapshot.lookup("python.package:PyYAML").value == snapshot.value("python.package:PyYAML") == "6.0.3"
    )


def test_its_types_know_every_option_of_a_capture():
    declared = {each.name for group in (choose_target, CaptureOptions) for each in verbs.declared_by(group)}
    assert set(Capture.__annotations__) == declared
