"""A hostile file system costs only the findings that it hides, and says so."""

import json
import os

import pytest

from tests.support import rigs
from tests.support.cli import need, values
from tests.support.files import Program, Symlink, distribution, write_tree

ODD = os.fsdecode(b"caf\xe9")


def as_nobody():
    return [need("bwrap"), "--dev-bind", "/", "/", "--unshare-user", "--uid", "12345"]


def test_unreadable_folders_are_gaps_and_never_absences(inspector, tmp_path, bare_python):
    write_tree(
        rigs.site_packages(bare_python), {**distribution("seen", "1"), "more.pth": str(tmp_path / "more")}
    )
    closed = ["more", "bin", "home/.claude", "home/.fonts"]
    write_tree(tmp_path, {f"{each}/": "" for each in closed})
    for each in closed:
        (tmp_path / each).chmod(0)
    snapshot = inspector.capture(
        "--python", bare_python, "--tools", "-", stdin='{"skills": [], "mcpServers": []}', wrap=as_nobody()
    )
    assert values(snapshot, "python.package:") == {"seen": "1"}
    for prefix in ("python.package:", "system.binary:", "skill:", "system.font:"):
        assert "Permission denied" in snapshot.lookup(f"{prefix}other").reason, prefix


def test_a_program_that_only_the_inspector_cannot_reach_is_not_absent(inspector, tmp_path):
    write_tree(tmp_path, {"root/usr/bin/tool": Symlink("/opt/tool"), "root/opt/tool": "", "root/etc/": ""})
    (tmp_path / "root/opt").chmod(0)
    snapshot = inspector.capture("--root", "root", wrap=as_nobody())
    assert "Permission denied" in snapshot.lookup("system.binary:tool").reason


@pytest.mark.parametrize(
    "make", [os.mkfifo, lambda path: os.symlink("/dev/zero", path)], ids=["fifo", "endless"]
)
def test_what_never_ends_is_not_read(inspector, tmp_path, make):
    write_tree(
        tmp_path, {"home/.cursor/": "", "root/var/lib/dpkg/": "", "harness-snapshots/": "", "job/": ""}
    )
    for path in (
        "home/.cursor/mcp.json",
        "root/var/lib/dpkg/status",
        "harness-snapshots/x.json",
        "harness-snapshots/index.md",
        "job/a.py",
    ):
        make(tmp_path / path)
    assert "not a regular file" in inspector.capture("--only", "agent").gap("mcp.server:").reason
    assert inspector.capture("--root", "root").gap("system.package:")
    assert "index.md is out of date" in inspector("capture", "--only", "python").stderr
    assert "x.json" in inspector("history").stderr
    assert "not a regular file" in inspector.error("fit", "job", "--snapshot", "latest")


def test_names_that_are_not_utf8_reach_every_format_as_text(inspector, tmp_path, bare_python):
    skill = f"home/.claude/skills/{ODD}"
    write_tree(
        tmp_path,
        {
            f"{ODD}/{ODD}": Program(b""),
            f"{skill}/SKILL.md": "x",
            f"{skill}/{ODD}.py": "",
            f"home/.fonts/{ODD}.ttf": "",
        },
    )
    write_tree(rigs.site_packages(bare_python), {f"{ODD}-1{ODD}.dist-info/RECORD": ""})
    inspector("capture", "--python", bare_python, env={"PATH": tmp_path / ODD, ODD: "1"}, cwd=tmp_path / ODD)
    (path,) = (tmp_path / ODD).glob("*/*.json")
    assert (
        "system.binary:caf" in json.dumps(json.loads(path.read_text()), ensure_ascii=False).encode().decode()
    )
    for format in ("text", "md", "html", "compact", "explorer", "requirements", "cyclonedx"):
        assert "caf" in inspector("report", path, "--format", format).stdout, format


def test_a_working_folder_that_was_deleted(inspector, tmp_path):
    (tmp_path / "gone").mkdir()
    wrap = ["/bin/sh", "-c", '/bin/rmdir ../gone; exec "$@"', "sh"]
    snapshot = inspector.capture(wrap=wrap, cwd=tmp_path / "gone")
    assert not [probe for probe in snapshot.probes if probe.outcome == "failed"]
