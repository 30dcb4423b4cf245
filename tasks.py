"""The task runner. It needs only Python 3.11 or later, and sets up `.venv` by itself.

python3 tasks.py capture [OPTIONS]   take a snapshot of the Python that runs this command
python3 tasks.py test [OPTIONS]      run the tests
python3 tasks.py lint                run ruff, mypy and import-linter
python3 tasks.py rigs                build the sandbox twin, a Debian root and a Windows Python, for the tests that use them
python3 tasks.py bench [OPTIONS]     run the benchmarks
python3 tasks.py generate            write the manual's real output, its terminal picture and the probe reference again
"""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(program, *arguments, cwd=ROOT):
    # Ctrl-C reaches the program too, and it may need a while to remove a container.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    code = subprocess.call([PYTHON.with_name(program), *arguments], cwd=cwd)
    if code:
        sys.exit(128 - code if code < 0 else code)


def set_up(title, *command):
    """A terminal gets a dot each second. What the command printed is shown only if it fails."""
    print(title, end=" ", file=sys.stderr, flush=True)
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        while process.returncode is None:
            try:
                process.wait(1)
            except subprocess.TimeoutExpired:
                if sys.stderr.isatty():
                    print(".", end="", file=sys.stderr, flush=True)
        if process.returncode:
            log.seek(0)
            print("failed", log.read().decode(errors="replace"), sep="\n", file=sys.stderr)
            sys.exit(2)
    print("done", file=sys.stderr)


def install(extras=""):
    """Install the project, unless this was already done for the current pyproject.toml."""
    stamp, wanted = VENV / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Setting up .venv. Later runs skip this.", file=sys.stderr)
    # pip comes last, so an interrupted set-up is done again.
    if not any(PYTHON.parent.glob("pip*")):
        set_up("[1/2] Making a virtual environment", sys.executable, "-m", "venv", VENV)
    pip = (PYTHON, "-m", "pip", "--disable-pip-version-check", "--no-input")
    set_up(
        "[2/2] Installing harness-inspector and its libraries", *pip, "install", "--editable", f".{extras}"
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
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        sys.exit(130)
