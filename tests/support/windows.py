"""Runs the product on a real Windows Python, under Wine."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

from tests.support import rigs
from tests.support.cli import Inspector, need

PYTHON = rigs.WINDOWS_PYTHON / "python.exe"


def spelled(path):
    """Wine shows this machine's files as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


@contextmanager
def running():
    """Keeps Wine's services up. Otherwise each command would start them, and they would hold its pipes."""
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [need("wine"), "cmd"], env=rigs.WINE_ENV, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
    ):
        rigs.wine(PYTHON, "-c", "import platform; platform.uname()")  # this starts the last of them
        yield


def inspector(folder, *program):
    made = Inspector(folder, [need("wine"), *program])
    made.env = {**rigs.WINE_ENV, "WINEPATH": r"C:\Python312", "PYTHONUSERBASE": spelled(made.home)}
    return made


def install(folder):
    """Installs a wheel of this checkout in a new venv, with the Windows pip. Gives the launcher that pip made."""
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", folder, rigs.ROOT]
    subprocess.run(build, check=True, capture_output=True)
    venv = folder / "harness-inspector"
    inspector(folder, PYTHON)("-m", "venv", "--without-pip", spelled(venv))
    # As under pipx, pip itself lies outside the venv.
    pip = inspector(folder, venv / "Scripts/python.exe", "-m", "pip", "--disable-pip-version-check")
    wheel, outside = spelled(next(folder.glob("*.whl"))), {"PYTHONPATH": r"C:\Python312\Lib\site-packages"}
    pip("install", "--no-index", "--no-deps", "--no-compile", wheel, env=outside)
    shutil.copytree(rigs.WINDOWS_LIBRARIES, venv / "Lib/site-packages", dirs_exist_ok=True)
    return venv / "Scripts/harness-inspector.exe"
