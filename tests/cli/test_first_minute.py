"""Progress, an early Ctrl-C and closed streams, with real processes on a real terminal."""

import os
import shutil
import signal
import subprocess
import sys
import zipfile

import pytest

from tests.support import rigs, roots
from tests.support.archives import oci_archive
from tests.support.cli import PROGRAM, Inspector
from tests.support.files import write_tree
from tests.support.terminal import Terminal

CTRL_C = "\x03"
# Runs a script, and holds it still until Enter when it first imports or opens the given name.
HOLDING = """\
import os, runpy, sys, time, weakref
_, name, way, *sys.argv = sys.argv
held = []

def wait(*arguments):
    os.write(2, b"held")
    os.read(0, 1)

class Slow:
    __set_name__ = wait

def in_a_callback():
    kept = weakref.ref(thing := Slow(), wait)
    del thing
    while True:
        time.sleep(0.01)

WAYS = {"plainly": wait, "in a class": lambda: type("Owner", (), {"slow": Slow()}), "in a callback": in_a_callback}

def hook(event, arguments):
    if event in ("import", "open") and str(arguments[0]).endswith(name) and not held:
        held.append(name)
        WAYS[way]()

sys.addaudithook(hook)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    Inspector(folder)("skill", "build")
    with zipfile.ZipFile(folder / "harness-inspector.zip") as archive:
        archive.extractall(folder)
    return folder / "scripts/run.py"


@pytest.fixture(params=["installed", "bundle"])
def script(request, bundle):
    return PROGRAM if request.param == "installed" else bundle


def held_at(name, inspector, *command, way="plainly"):
    terminal = Terminal([sys.executable, "-c", HOLDING, name, way, *command], inspector.env, inspector.folder)
    terminal.wait_for("held")
    return terminal


@pytest.mark.parametrize("module", ["harness_probes", "harness_inspector.commands.console"])
def test_ctrl_c_while_loading_ends_it_silently(inspector, script, module):
    terminal = held_at(module, inspector, script, "capture")
    terminal.type(CTRL_C)
    assert terminal.finish() == (-signal.SIGINT, "")
    assert terminal.shown.replace("^C", "") == "held"


@pytest.mark.parametrize("way", ["plainly", "in a class", "in a callback"])
def test_ctrl_c_in_a_command_is_an_interruption_wherever_it_lands(inspector, script, way):
    terminal = held_at("s.json", inspector, script, "report", "s.json", way=way)
    terminal.type(CTRL_C)
    assert terminal.finish() == (130, "")
    assert terminal.shown.replace("^C", "").replace("held", "") == "Interrupted.\r\n"


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-", "2>/dev/full"])
def test_closed_streams_leave_the_outcome_alone(inspector, script, closed):
    run = Inspector(inspector.folder, ["/bin/sh", "-c", f'exec "$@" {closed}', "sh", sys.executable, script])
    run("--help")
    run("capture", "--only", "python", "--out", "-", "--out", "s.json")
    inspector("verify", "s.json")
    assert run.error("report", "-").count("standard input") == (0 if "2" in closed else 1)
    run.error("report", "--no-such-option")


@pytest.mark.parametrize(
    ("name", "command", "line"),
    [
        ("image.tar", "capture --root image.tar", "Reading the archive: 0 of 2 MB ("),
        ("os-release", "capture --root root", "Running the probes: "),
        ("second.py", "fit job --snapshot copilot-studio", "Reading the files: 1 ("),
    ],
)
def test_a_long_scan_shows_progress_on_a_terminal_and_wipes_it(inspector, tmp_path, name, command, line):
    write_tree(tmp_path / "root", roots.SYSTEM)
    image = oci_archive(roots.SYSTEM) + bytes(2_000_000)
    write_tree(tmp_path, {"image.tar": image, "job/first.py": "import json", "job/second.py": ""})
    terminal = held_at(name, inspector, PROGRAM, *command.split())
    terminal.wait_for(line)
    terminal.type("\n")
    code, output = terminal.finish()
    assert code == 0 and "\r" not in output
    assert terminal.shown.split("\r")[-2].isspace()


def test_a_pipe_gets_no_progress_and_does_not_load_it(inspector, tmp_path):
    write_tree(tmp_path / "root", roots.SYSTEM)
    assert inspector("capture", "--root", "root").stderr == ""
    assert "harness_inspector.commands.progress" not in inspector.imports("capture", "--root", "root")


def test_an_image_shows_progress_while_the_engine_works(inspector, tmp_path):
    engine = roots.script("#!/bin/sh", "case $1 in image) echo linux 1 {};; run) exec /bin/sleep 600;; esac")
    write_tree(tmp_path, {"bin/docker": engine})
    terminal = Terminal(inspector.command("capture", "--image", "slow"), inspector.env, tmp_path)
    terminal.wait_for("Reading the image's files (")
    terminal.type(CTRL_C)
    assert terminal.finish() == (130, "") and terminal.shown.endswith(" \rInterrupted.\r\n")


@pytest.mark.xdist_group("installing")
def test_the_task_runner_shows_its_set_up_and_recovers_from_ctrl_c(tmp_path):
    for name in ("src", "probes"):
        (tmp_path / name).symlink_to(rigs.ROOT / name)
    for name in ("tasks.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(rigs.ROOT / name, tmp_path)
    # pip needs this machine's settings, so the capture is of a made-up root.
    write_tree(tmp_path / "root", roots.SYSTEM)
    command = [sys.executable, "tasks.py", "capture", "--root", "root"]
    terminal = Terminal(command, os.environ, tmp_path)
    terminal.wait_for("[1/2]")
    terminal.type(CTRL_C)
    assert terminal.finish() == (130, "") and "Traceback" not in terminal.shown

    terminal = Terminal(command, os.environ, tmp_path)
    terminal.wait_for("[2/2] Installing harness-inspector and its libraries .")
    code, output = terminal.finish()
    assert code == 0 and output.startswith("Harness snapshot")
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stderr == b""
