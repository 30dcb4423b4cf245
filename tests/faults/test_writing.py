"""No snapshot is lost or left half written, whatever stops the writer."""

import os
import subprocess

import pytest

from harness_inspector.snapshot.loading import load
from tests.support.cli import need
from tests.support.snapshots import make, save

QUICK = ["capture", "--only", "python"]


def visible(folder):
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


@pytest.mark.parametrize(
    ("call", "when"),
    [("write", 1), ("write", 2), ("write", 4), ("fsync", 1), ("link", 1), ("link", 2), ("rename", 1)],
)
def test_kill_9_at_any_step_leaves_only_whole_files(inspector, tmp_path, call, when):
    inspector(*QUICK)
    store = tmp_path / "harness-snapshots"
    earlier = {path: path.read_bytes() for path in visible(store) if path.name != "index.md"}
    kill = [need("strace"), "-o", "/dev/null", "-e", f"inject=/^{call}(at2?)?$:signal=KILL:when={when}"]
    inspector(*QUICK, wrap=kill, code=-9, env={"PYTHONDONTWRITEBYTECODE": 1})
    assert all(path.read_bytes() == content for path, content in earlier.items())
    assert all(load(path) for path in store.glob("*.json")) and all(
        path.stat().st_size for path in visible(store)
    )
    inspector(*QUICK)
    assert (store / "index.md").read_text().count("[json]") == len(list(store.glob("*.json")))


def test_a_full_disk_is_named_and_leaves_nothing_behind(inspector, tmp_path):
    small_disk = [need("bwrap"), "--dev-bind", "/", "/", "--size", "8192", "--tmpfs", tmp_path / "home"]
    script = 'echo kept > home/r.md; "$@" --out-dir home; a=$?; "$@" --out home/r.md --force; echo $a $? $(ls -A home) $(cat home/r.md)'
    done = inspector(*QUICK, wrap=[*small_disk, "/bin/sh", "-c", script, "sh"], env={"PATH": "/usr/bin:/bin"})
    assert done.stdout == "2 2 r.md kept\n" and done.stderr.count("No space left on device") == 2


def test_twenty_captures_at_once_all_reach_the_store_and_its_index(inspector, tmp_path):
    commands = [inspector.command(*QUICK, "--label", f"run-{n}") for n in range(20)]
    running = [
        subprocess.Popen(each, env=inspector.env, cwd=tmp_path, stdout=subprocess.DEVNULL)
        for each in commands
    ]
    assert [each.wait(120) for each in running] == [0] * 20
    store = tmp_path / "harness-snapshots"
    assert len({load(path).label for path in store.glob("*.json")}) == 20 and len(os.listdir(store)) == 61
    assert (store / "index.md").read_text().count("[html]") == 20
    assert all(load(path).label in path.with_suffix(".md").read_text() for path in store.glob("*.json"))


def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code(inspector, tmp_path):
    for version in "12":
        save(tmp_path / version, make({f"python.package:p{n}": version for n in range(5000)}))
    reader, writer = os.pipe()
    os.close(reader)
    for command, code in ((["report", "1", "--format", "md"], 0), (["diff", "1", "2"], 1)):
        done = subprocess.run(
            inspector.command(*command),
            stdout=writer,
            stderr=subprocess.PIPE,
            cwd=tmp_path,
            env=inspector.env,
        )
        assert (done.returncode, done.stderr) == (code, b"")


def test_a_cp1252_console_shows_what_it_can(inspector, tmp_path):
    save(tmp_path / "s.json", make({"tool:\u65e5\u672c": True}))
    console = {"PYTHONIOENCODING": "cp1252"}
    assert "\\u65e5\\u672c" in inspector("report", "s.json", env=console).stdout
    assert "\u65e5\u672c" in inspector("report", "s.json", "--format", "html", env=console).stdout
    assert "absent" in inspector.error("report", "absent\u65e5.json", env=console)
    assert "Examples" in inspector("diff", "--help", env=console).stdout
