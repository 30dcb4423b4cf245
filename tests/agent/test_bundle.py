import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from harness_inspector.snapshot.loading import load
from tests.support import rigs, studio
from tests.support.cli import PROGRAM, Inspector, need, values
from tests.support.files import write_tree
from tests.support.skips import need_python


@pytest.fixture
def bundle(inspector, tmp_path):
    inspector("skill", "build", "--out", "bundle.zip")
    return tmp_path / "bundle.zip"


def sandboxed(app, python, debian, still_mounts):
    """Read-only but for /app/created, with no network, as a user who has no passwd entry."""
    top_level = [each for each in Path("/").iterdir() if each.name not in ("app", "proc", "dev", "mnt")]
    mounts = [
        word
        for each in top_level
        for word in (["--symlink", each.readlink(), each] if each.is_symlink() else ["--ro-bind", each, each])
    ]
    mounts += [
        "--ro-bind",
        app,
        "/app",
        "--bind",
        app / "created",
        "/app/created",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
    ]
    isolation = [
        "--remount-ro",
        "/",
        "--unshare-net",
        "--unshare-user",
        "--uid",
        "12345",
        "--chdir",
        "/app/workspace",
    ]
    return [
        need("bwrap"),
        *mounts,
        *still_mounts,
        *isolation,
        "--setenv",
        "PATH",
        f"{python.parent}:{debian}/usr/bin",
    ]


@pytest.mark.parametrize("rig", ["twin", "bare_python"])
def test_the_skills_own_commands_work_in_a_locked_down_sandbox(
    request, inspector, tmp_path, bundle, rig, debian, still_mounts
):
    app = studio.make_app(tmp_path / "app", bundle)
    sandbox = sandboxed(app, request.getfixturevalue(rig), debian, still_mounts)
    shell = Inspector(tmp_path, [*sandbox, "bash", "-ec"])
    blocks = re.findall(
        r"```bash\n(.*?)```", (app / "skills/harness-inspector/SKILL.md").read_text(), re.DOTALL
    )
    show, section, recommend, fit, inspect, tool, remember, compare, matrix, export = blocks

    def inspect_with(observations):
        return shell(
            re.sub(r"(?s)\n.*\n(?=OBSERVATIONS)", lambda _: f"\n{json.dumps(observations)}\n", inspect)
        ).stdout

    # These come first, since they must work in a conversation that has no snapshot yet.
    assert f"pandas: {'present' if rig == 'twin' else 'absent'}." in shell(show, code=1).stdout
    assert "0: done, present or unchanged" in shell(section).stdout
    assert re.search(r"path +string +no", shell(tool).stdout)
    assert "python-docx" in shell(recommend, code=None).stdout and "fits" in shell(fit).stdout.lower()
    assert not list((app / "created").iterdir())

    assert "2 tools" in shell(inspect).stdout
    summary = inspect_with(studio.OBSERVATIONS)
    assert len(summary) < 3000 and "12 tools (1 by name alone); 9 skills; 0 MCP servers" in summary
    assert "seems to be copilot-studio" in summary and "KnowledgeSearch" in summary
    assert re.search(r"Built-in skills +analyzing-csv", summary) and re.search(
        r"Added skills +harness-inspector", summary
    )
    json_file, *reports = (app / "created" / name for name in re.findall(r"/app/created/([\w.-]+)", summary))
    snapshot = load(json_file)
    assert set(values(snapshot, "skill.instructions:")) == {*studio.SKILLS, "harness-inspector"}
    assert (
        len(values(snapshot, "tool.schema:")) == 11
        and snapshot.detail("skill:analyzing-csv", "characters") > 40_000
    )
    assert [each.id for each in snapshot.findings if each.details.get("self")] == ["skill:harness-inspector"]
    assert (
        snapshot.value("runtime.filesystem:read-only-root") and snapshot.value("runtime.user:root") is False
    )
    assert not [probe.id for probe in snapshot.probes if probe.outcome in ("failed", "partial")]
    assert [path.suffix for path in reports] == [".md", ".html"]
    assert all(
        "KnowledgeSearch" in path.read_text() and "(this inspector)" in path.read_text() for path in reports
    )

    installed = Inspector(tmp_path, [*sandbox, PROGRAM])
    observed = installed.capture("--python", "python3", "--tools", "-", stdin=json.dumps(studio.OBSERVATIONS))
    assert observed.fingerprint == snapshot.fingerprint

    shell(export)
    pins = [line for line in (app / "created/requirements.txt").read_text().splitlines() if "==" in line]
    assert len(pins) == (95 if rig == "twin" else 0)
    assert "copilot-studio" in shell(matrix, code=1).stdout
    record = shell(remember).stdout.splitlines()[-1]
    assert len(record.encode()) < 4000

    # A new conversation: the files are gone, and the platform has changed.
    for path in (app / "created").iterdir():
        path.unlink()
    inspect_with(studio.OBSERVATIONS)
    assert "Identical" in shell(compare.replace("RECORD", record)).stdout
    write_tree(app, {"skills/analyzing-pdf/SKILL.md": "---\nname: analyzing-pdf\ndescription: New.\n---\n"})
    inspect_with({**studio.OBSERVATIONS, "tools": studio.TOOLS[1:]})
    rows = re.findall(
        r"^(removed|changed|added) +(\S+)", shell(compare.replace("RECORD", record), code=1).stdout, re.M
    )
    assert rows == [("removed", "tool:bash"), ("changed", "skill.instructions:analyzing-pdf")]


@pytest.mark.parametrize(("platform", "top"), [("copilot-studio", ""), ("claude", "harness-inspector/")])
def test_the_zip_is_reproducible_small_plain_and_valid(inspector, tmp_path, platform, top):
    for name, zone in (("a.zip", "UTC"), ("b.zip", "Asia/Tokyo")):
        inspector("skill", "build", "--for", platform, "--out", name, env={"TZ": zone})
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        texts = {name: archive.read(name).decode() for name in archive.namelist()}
        archive.extractall(tmp_path / ("" if top else "harness-inspector"))
    assert len(texts) <= 20 and sum(map(len, texts.values())) < 5_000_000
    assert all(re.fullmatch(rf"{top}(\w+/){{0,2}}[\w-]+\.(py|md|txt|json)", name) for name in texts)
    assert all(name in texts[f"{top}LICENSES.txt"] for name in ("PyYAML", "packaging", "harness-inspector"))
    assert len(re.search("description: (.*)", texts[f"{top}SKILL.md"])[1]) <= 200
    subprocess.run(
        [Path(sys.executable).with_name("agentskills"), "validate", tmp_path / "harness-inspector"],
        check=True,
    )


@pytest.mark.parametrize("minor", ["3.10", "3.13"])
def test_it_imports_nothing_of_the_sandbox_and_writes_nothing_into_its_folder(tmp_path, bundle, minor):
    python = rigs.make_venv(tmp_path / "venv", need_python(minor))
    traps = {
        f"{name}.py": "raise SystemExit('imported')"
        for name in ("packaging", "psutil", "argparse", "json", "importlib")
    }
    write_tree(rigs.site_packages(python), {**traps, "yaml.py": "", "preload.pth": "import yaml"})
    folder = studio.make_app(tmp_path / "app", bundle) / "skills" / "harness-inspector"
    before = sorted(folder.rglob("*"))
    run = Inspector(tmp_path, [python, "scripts/run.py"])
    env = {"PYTHONPATH": rigs.site_packages(python), "TMPDIR": tmp_path}
    assert "1 tool " in run("capture", "--tools", "-", stdin="tools: [bash]", cwd=folder, env=env).stdout
    assert sorted(folder.rglob("*")) == before and list((tmp_path / "harness-snapshots").glob("*.json"))


@pytest.mark.parametrize(
    ("platform", "skills", "uploads"),
    [
        ("copilot-studio", "/app/skills", "/app/uploads"),
        ("cowork", "/mnt/user-config/skills", "input"),
        ("claude", "/mnt/skills/user", "/mnt/user-data/uploads"),
    ],
)
def test_the_instructions_name_the_platforms_own_folders(inspector, tmp_path, platform, skills, uploads):
    inspector("skill", "build", "--for", platform, "--out", "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        text = archive.read(archive.namelist()[0]).decode()
    assert f"python3 {skills}/harness-inspector/scripts/run.py fit {uploads}\n" in text
    assert ("/app/" in text) == ("In Copilot Cowork" in text) == (platform == "copilot-studio")
    assert not re.search(r"{\w+}", text)
