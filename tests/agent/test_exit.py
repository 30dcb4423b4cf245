"""The process ends as any Python program does, whichever way it was started."""

import pstats
import sys
import zipfile

import pytest

from tests.support.cli import PROGRAM, Inspector

# It saves at exit, as coverage does. It also makes one probe hang, and cuts the wait for that probe short.
HANG = """\
import atexit, os, runpy, sys, threading
atexit.register(lambda: print("threads at exit:", threading.active_count(), file=sys.stderr))
hung = threading.Event()

def hang(*arguments):
    hung.set()
    threading.Event().wait()

os.cpu_count = hang
threading.Thread.join = lambda self, seconds: hung.wait(60)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture(params=["installed", "bundle"])
def script(request, inspector, tmp_path):
    if request.param == "installed":
        return PROGRAM
    inspector("skill", "build", "--out", "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path / "skill")
    return tmp_path / "skill/scripts/run.py"


def test_a_profiler_writes_its_output(tmp_path, script):
    Inspector(tmp_path, [sys.executable, "-m", "cProfile", "-o", "profile", script]).capture(
        "--only", "python"
    )
    assert "collect" in pstats.Stats(str(tmp_path / "profile")).get_stats_profile().func_profiles


def test_exit_handlers_run_and_a_hung_probe_does_not_hold_the_process(tmp_path, script):
    run = Inspector(tmp_path, [sys.executable, "-c", HANG, script])
    done = run("capture", "--only", "host.machine", "--out", "-")
    assert "No answer within" in done.stdout and done.stderr.endswith("threads at exit: 2\n")
