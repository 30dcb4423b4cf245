"""The main flows on a real Windows Python, under Wine. Where it can, the same run on Linux is the oracle."""

import os
import subprocess
import zipfile

import pytest

from harness_inspector.snapshot.loading import load
from tests.support import rigs, roots, windows
from tests.support.archives import oci_archive
from tests.support.cli import values
from tests.support.files import distribution, write_tree

pytestmark = pytest.mark.xdist_group("windows")

ONLY_PYTHON = ("--only", "python")
POLICY = """\
packages: {require: [requests>=2], forbid: [six]}
files:
  /etc/passwd: {mode: "0644", owner: root}
  /etc/os-release: {contains: debian}
"""


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    if not rigs.is_built(rigs.WINDOWS):
        pytest.skip("the Windows Python is not built: python3 tasks.py rigs")
    with windows.running():
        yield windows.install(tmp_path_factory.mktemp("venvs"))


@pytest.fixture
def on_windows(launcher, tmp_path):
    return windows.inspector(tmp_path, launcher)


def test_a_pipx_install_captures_the_users_python_and_diffs_it(on_windows, launcher):
    own = on_windows.capture()
    assert own.value("runtime.os") == "Windows" and own.value("python.package:harness-inspector")
    # The working folder's drive has this machine's Linux on it.
    assert values(own, "system.package:") == {} and "DejaVuSans.ttf" not in values(own, "system.font:")

    (launcher.parents[1] / "pipx_metadata.json").write_text("{}")
    on_windows("capture", *ONLY_PYTHON)
    user_site = "Python312/site-packages"
    write_tree(on_windows.home, distribution("mine", "2", folder=user_site))
    on_windows("capture", *ONLY_PYTHON)
    (change,) = on_windows.json("diff", "previous", "latest", code=1)["changes"]
    assert (change["id"], change["kind"]) == ("python.package:mine", "added")

    from_disk = load(max(on_windows.folder.glob("*/*.json"), key=os.path.getmtime))
    running = on_windows.capture(*ONLY_PYTHON, "--python", r"C:\Python312\python.exe")
    assert values(from_disk, "python.package:") == values(running, "python.package:")
    assert {"pip", "mine"} <= values(running, "python.package:").keys()


def test_the_skill_is_built_and_runs_and_fit_agrees_with_linux(on_windows, inspector, tmp_path):
    on_windows("skill", "build")
    with zipfile.ZipFile(tmp_path / "harness-inspector.zip") as archive:
        archive.extractall(tmp_path / "the skill")
    skill = windows.inspector(tmp_path, windows.PYTHON, r"the skill\scripts\run.py")
    assert skill.capture().value("python.package:pip")

    text = "---\r\nname: demo\r\ndescription: Café\r\n---\r\nRun `python scripts/a.py`.\r\n"
    files = {"SKILL.md": text, "scripts/a.py": "import b, pandas\r\n", "scripts/b.py": "import torch\r\n"}
    write_tree(tmp_path / "café/demo", files)
    sandbox = ("--snapshot", "copilot-studio")
    expected = inspector.json("fit", "café/demo", *sandbox, code=1)
    for front in (on_windows, skill):
        assert front.json("fit", r"café\demo", *sandbox, code=1) == expected
        # Piped text goes through the console's code page, and the skill's through its 16 KB limit.
        answer = front("show", "winreg", "fcntl", "demo", "--skills-dir", "café", code=1).stdout
        assert "winreg: present." in answer and "fcntl: absent." in answer and "demo: present." in answer


def test_check_reads_an_archive_as_linux_does(on_windows, inspector, tmp_path):
    packages = roots.installed("usr", "requests", "2.32") | roots.installed("usr", "six")
    write_tree(tmp_path, {"image.tar": oci_archive(roots.SYSTEM, packages), "policy.yaml": POLICY})
    command = ("check", "policy.yaml", "--root", "image.tar")
    results = on_windows.json(*command, code=1)["rules"]
    assert results == inspector.json(*command, code=1)["rules"]
    assert sorted(each["status"] for each in results) == ["fail", "pass", "pass", "pass"]


def test_the_modes_that_windows_makes_up_are_not_judged(on_windows, tmp_path):
    write_tree(tmp_path / "root", {name: roots.SYSTEM[name] for name in ("etc/passwd", "etc/os-release")})
    (tmp_path / "policy.yaml").write_text(POLICY.partition("\n")[2])
    results = on_windows.json("check", "policy.yaml", "--root", "root", code=3)["rules"]
    assert sorted(each["status"] for each in results) == ["pass", "unverified"]
    recorded = on_windows.capture("--root", "root", "--file", "/etc/passwd").lookup("system.file:/etc/passwd")
    assert recorded.status == "unverified"


def test_a_reader_that_has_left_is_no_error(on_windows):
    reader, writer = os.pipe()
    os.close(reader)
    command = on_windows.command("report", "copilot-studio")
    done = subprocess.run(
        command, env=on_windows.env, cwd=on_windows.folder, input=b"", stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
