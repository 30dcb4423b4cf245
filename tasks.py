"""The task runner. It needs only Python 3.11 or later, and sets up `.venv` by itself.

python3 tasks.py capture [OPTIONS]   take a snapshot of the Python that runs this command
python3 tasks.py test [OPTIONS]      run the tests
python3 tasks.py lint                run ruff, mypy and import-linter
python3 tasks.py rigs                build the sandbox twin and a Debian root, for the tests that use them
python3 tasks.py bench [OPTIONS]     run the benchmarks
python3 tasks.py generate            write the manual's real output, its terminal picture and the probe reference again
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(program, *arguments, cwd=ROOT):
    code = subprocess.call([PYTHON.with_name(program), *arguments], cwd=cwd)
    if code:
        sys.exit(code)


def install(extras=""):
    """Install the project, unless this was already done for the current pyproject.toml."""
    stamp, wanted = VENV / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Setting up .venv ...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    run(
        "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".{extras}"
    )
    stamp.write_bytes(wanted)


def main(task="", *options):
    development = {
        "test": [("pytest", "--numprocesses", "auto", *options)],
        "lint": [("ruff", "check"), ("ruff", "format", "--check"), ("lint-imports",)]
        + [("mypy", "--platform", each) for each in ("linux", "darwin", "win32")],
        "rigs": [("python", "-m", "tests.support.rigs")],
        "bench": [("python", "-m", "benchmarks", *options)],
        "generate": [("python", "-m", "examples.generate")],
    }
    if sys.version_info < (3, 11):
        sys.exit("harness-inspector needs Python 3.11 or later.")
    if task == "capture":
        install()
        # Without a target, the snapshot would be of .venv, which holds only the inspector.
        has_target = any(each.startswith(("--python", "--via", "--image", "--root")) for each in options)
        target = () if has_target else ("--python", sys.executable)
        run("harness-inspector", "capture", *target, *options, cwd=None)
    elif task in development:
        install("[dev]")
        for command in development[task]:
            run(*command)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
