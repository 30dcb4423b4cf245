"""The files in first_release_skills/ are what release 0.1.0 wrote for TREE, with ARGUMENTS."""

import json
from pathlib import Path

import pytest

from tests.support.files import Symlink, write_tree

ARGUMENTS = ("--only", "agent", "--root", "root")
OLD_FILES = [
    Path(__file__).with_name("first_release_skills") / each for each in ("full.json", "compact.json")
]


def skill(name, body="# Use\nDo it.\n"):
    return f"---\nname: {name}\ndescription: Does a thing.\n---\n{body}"


def servers(key="mcpServers", **entries):
    return json.dumps({key: entries})


NPX = {"command": "npx", "args": ["-y", "pkg@1", "/data"]}
TREE = {
    "app/skills/a/SKILL.md": skill("a", "£").encode("cp1252"),
    "app/skills/a/scripts/count_tokens.sh": "wc -w",
    "app/skills/a/notes.txt": "a\r\nb\r\n",
    "app/skills/a/link": Symlink("notes.txt"),
    "app/skills/a/.env": "A=1",
    "app/skills/a/node_modules/x/index.js": "",
    "mnt/skills/a/SKILL.md": skill("a", "Another copy"),
    "app/skills/b/SKILL.md": skill("b", "# Login\npassword=hunter22\n# Use\nDo it.\n"),
    "app/skills/b/password.txt": "hunter22",
    "app/skills/b/run.py": "1",
    "app/skills/sk-learn-model-trainer-v1/SKILL.md": skill("sk-learn-model-trainer-v1"),
    "app/skills/1/2/3/4/5/6/deep/SKILL.md": skill("deep"),
    "app/skills/1/2/3/4/5/6/b/SKILL.md": skill("b"),
    "etc/claude-code/.claude/skills/managed/SKILL.md": skill("managed"),
    "etc/claude-code/managed-mcp.json": servers(s=NPX),
    "etc/gemini-cli/settings.json": json.dumps(
        {"mcpServers": {"g": {"url": "https://h.test/mcp"}}, "mcp": {"excluded": ["g"]}}
    ),
    "etc/opencode/opencode.json": servers("mcp", s=NPX, new=NPX),
}


def changed(inspector, old, code):
    changes = inspector.json("diff", old, "new.json", code=code)["changes"]
    return {each["id"] for each in changes if each["kind"] in ("added", "removed", "changed")}


@pytest.mark.parametrize("old", OLD_FILES, ids=["full", "compact"])
def test_an_unchanged_target_shows_no_change(inspector, tmp_path, old):
    write_tree(tmp_path / "root", TREE)
    inspector("capture", *ARGUMENTS, "--out", "new.json")
    assert changed(inspector, old, code=0) == set()


@pytest.mark.parametrize("old", OLD_FILES, ids=["full", "compact"])
def test_real_changes_still_show(inspector, tmp_path, old):
    edits = {
        "app/skills/a/SKILL.md": skill("a", "£ more").encode("cp1252"),
        "app/skills/a/notes.txt": "a\r\nc\r\n",
        "app/skills/b/SKILL.md": skill("b", "# Login\npassword=hunter22\n# Use\nDo not.\n"),
        "app/skills/b/run.py": "2",
        "etc/claude-code/managed-mcp.json": servers(s={"command": "uvx"}, added=NPX),
    }
    write_tree(tmp_path / "root", TREE | edits)
    inspector("capture", *ARGUMENTS, "--out", "new.json")
    expected = {"skill.instructions:a", "skill.files:a", "mcp.config:s", "mcp.server:added"}
    # The record's digests of b took in its password, and nothing can be held against them.
    if old.name == "full.json":
        expected |= {"skill.instructions:b", "skill.files:b"}
    assert changed(inspector, old, code=1) == expected
