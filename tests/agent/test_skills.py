import hashlib
import os

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from skills_ref.validator import validate

from harness_inspector.capture.agent.skill_spec import _plain_fields, _yaml_fields
from harness_inspector.diff.compare import compare
from harness_probes.hosts.files import FILE_LIMIT
from tests.support import files
from tests.support.cli import values
from tests.support.files import Symlink, write_tree


def skill(name, body="# Use\nDo it.\n", extra="description: Does a thing."):
    return f"---\nname: {name}\n{extra}\n---\n{body}"


def look(inspector, *arguments, **options):
    return inspector.capture("--only", "agent", *arguments, **options)


def test_a_skill_is_recorded_with_its_outline_and_files(inspector, tmp_path):
    text = skill("pdf", "Intro\n# One\n```sh\n# a comment\n```\n## Two\n" + "word " * 10_000)
    tree = {
        "s/pdf/SKILL.md": text,
        "s/pdf/scripts/a.py": "1",
        "s/pdf/.env": "A=CANARY",
        "s/pdf/out": Symlink("/etc"),
        "s/pdf/__pycache__/a.pyc": "",
    }
    write_tree(tmp_path, tree)
    snapshot = look(inspector, "--skills-dir", "s")
    details = snapshot.by_id["skill:pdf"].details
    assert details["frontmatter"] == {"name": "pdf", "description": "Does a thing."}
    assert details["characters"] == len(text) and "problems" not in details
    assert snapshot.value("skill.instructions:pdf") == "sha256:" + hashlib.sha256(text.encode()).hexdigest()
    headings = [each["heading"] for each in snapshot.detail("skill.instructions:pdf", "sections")]
    assert headings == ["(frontmatter)", "(start)", "One", "Two"]
    assert snapshot.value("skill.files:pdf") == {
        ".env": None,
        "out": None,
        "scripts/a.py": hashlib.sha256(b"1").hexdigest()[:12],
    }
    assert snapshot.detail("skill.instructions:pdf", "text") is None

    with_text = look(inspector, "--skills-dir", "s/pdf", "--skill-text")
    assert (
        with_text.detail("skill.instructions:pdf", "text") == text
        and with_text.fingerprint == snapshot.fingerprint
    )
    write_tree(tmp_path, {"s/pdf/SKILL.md": text.replace("\n", "\r\n").encode("utf-8-sig")})
    resaved = look(inspector, "--skills-dir", "s")
    assert (
        resaved.fingerprint == snapshot.fingerprint
        and "byte order mark" in resaved.detail("skill:pdf", "problems")[0]
    )


FRONTMATTERS = {
    "good": (skill("good", extra="description: >-\n  Folded\n  text.\nmetadata:\n  a: b"), None),
    "colon": (skill("colon", extra="description: Use when: testing"), "line 3"),
    "bare": ("# No frontmatter", "no frontmatter"),
    "silent": (skill("silent", extra="license: MIT"), "no description"),
    "wordy": (skill("wordy", extra="description: " + "x" * 1025), "over the limit"),
    "Upper": (skill("Upper"), "lower-case"),
    "a--b": (skill("a--b"), "single hyphens"),
    "extra": (skill("extra", extra="description: d\nhooks:\n  - run CANARY"), "hooks"),
    "folder": (skill("other"), "differs from its folder"),
}


def test_faulty_skills_are_listed_with_their_problem_as_the_reference_validator_finds(inspector, tmp_path):
    write_tree(tmp_path, {f"s/{name}/SKILL.md": text for name, (text, _) in FRONTMATTERS.items()})
    snapshot = look(inspector, "--skills-dir", "s")
    by_folder = {
        each.details["location"].split("/")[-2]: each.details.get("problems")
        for each in snapshot.families["skill:"]
    }
    for name, (_, problem) in FRONTMATTERS.items():
        assert bool(by_folder[name]) == bool(validate(tmp_path / "s" / name)) == bool(problem), name
        assert not problem or problem in by_folder[name][0]
    assert "CANARY" not in repr(snapshot)


@given(st.lists(st.text("aT :#-'\"\t[,rue\x85", max_size=8).map("a{}".format), min_size=1, max_size=2))
@example(["True"])
@example(["null "])
@example(["false"])
@example(["a #b"])
@example(["a:"])
@example(["a: b"])
@example(["a\nname: b"])
@example(["a\n b"])
@example(["a\x85b"])
@example(["1"])
def test_the_quick_frontmatter_reader_agrees_with_yaml(texts):
    text = "".join(f"{key}: {each}\n" for key, each in zip(("name", "description"), texts, strict=False))
    fields = _plain_fields(text)
    assert fields is None or fields == _yaml_fields(text) == yaml.safe_load(text)


_LINE_STARTS = ("", " ", "  ", "  ", "   ", "\t")
_LINES = ("a: b", "a: c", "c: d #e", "d: true", "metadata:", "metadata: x", "name: n", "- e", "f", "")


@given(st.lists(st.tuples(st.sampled_from(_LINE_STARTS), st.sampled_from(_LINES)).map("".join), max_size=3))
@example(["  a: b", "  name: n"])
@example(["  a: b", "  a: c"])
@example(["  a: b", "   name: n"])
@example(["  a: b", " name: n"])
@example(["  a: b", "metadata:", "  a: c"])
def test_the_quick_frontmatter_reader_agrees_with_yaml_on_metadata(lines):
    text = "\n".join(["name: a", "metadata:", *lines, ""])
    fields = _plain_fields(text)
    assert fields is None or fields == _yaml_fields(text) == yaml.safe_load(text)


@pytest.mark.parametrize(
    ("description", "loads_yaml"),
    [("Reads C# at a:b.", False), ("Reads.\nmetadata:\n  author: A team", False), ("'Quoted.'", True)],
)
def test_the_quick_frontmatter_reader_spares_loading_yaml(inspector, tmp_path, description, loads_yaml):
    write_tree(tmp_path, {"s/a/SKILL.md": skill("a", extra=f"description: {description}")})
    assert ("yaml" in inspector.imports("capture", "--only", "agent", "--skills-dir", "s")) == loads_yaml


def test_documented_folders_are_found_at_home_and_in_the_project(inspector, tmp_path):
    folders = {
        "home/.claude/skills/synced/a": "a",
        "home/.codex/skills/.system/b": "b",
        "repo/.github/skills/c": "c",
        "moved/skills/d": "d",
    }
    write_tree(tmp_path, {f"{folder}/SKILL.md": skill(name) for folder, name in folders.items()})
    write_tree(
        tmp_path,
        {
            "repo/.git/": "",
            "repo/src/": "",
            "home/.agents/skills": Symlink("../.claude/skills"),
            "home/.cursor/skills/loop": Symlink("."),
        },
    )
    snapshot = look(inspector, cwd=tmp_path / "repo/src", env={"COPILOT_HOME": tmp_path / "moved"})
    assert set(values(snapshot, "skill:")) == set("abcd") and not snapshot.detail("skill:a", "problems")
    assert snapshot.detail("skill:a", "location").startswith("~/")


def test_the_disk_and_the_agent_merge_and_their_disagreement_is_shown(inspector, tmp_path):
    write_tree(tmp_path, {f"s/{name}/SKILL.md": skill(name) for name in ("both", "hidden")})
    inspector(
        "capture",
        "--only",
        "agent",
        "--skills-dir",
        "s",
        "--tools",
        "-",
        stdin='{"skills": ["both", "cloud"]}',
    )
    rows = {line.split()[0]: line for line in inspector("report", "latest").stdout.splitlines() if line}
    assert "on disk and agent-reported" in rows["both"]
    assert "not reported by the agent" in rows["hidden"] and "not on disk" in rows["cloud"]


def test_a_diff_names_the_section_and_lines_that_changed(inspector, tmp_path):
    write_tree(
        tmp_path, {"s/a/SKILL.md": skill("a", "# One\nsame\n# Two\nold\n"), "s/b/SKILL.md": skill("b")}
    )
    inspector("capture", "--only", "agent", "--skills-dir", "s", "--skill-text")
    assert {
        each["kind"] for each in inspector.json("diff", "latest", "--skills-dir", "home", code=3)["changes"]
    } == {"no-longer-verified"}

    write_tree(tmp_path, {"s/a/SKILL.md": skill("a", "# One\nsame\n# Two\nnew\n")})
    (tmp_path / "s/b/SKILL.md").unlink()
    changes = {each["id"]: each for each in inspector.json("diff", "latest", code=1)["changes"]}
    assert changes["skill:b"]["kind"] == "removed"
    assert [each["path"] for each in changes["skill.instructions:a"]["paths"]] == ["Two"]
    assert changes["skill.instructions:a"]["lines"].endswith("-old\n+new")


@pytest.mark.parametrize(
    "make", [os.mkfifo, lambda path: os.symlink("/dev/zero", path)], ids=["fifo", "endless"]
)
def test_a_skill_that_cannot_be_read_is_listed_as_such(inspector, tmp_path, make):
    write_tree(tmp_path, {"s/a/": ""})
    make(tmp_path / "s/a/SKILL.md")
    snapshot = look(inspector, "--skills-dir", "s")
    assert snapshot.value("skill:a") and snapshot.by_id["skill.instructions:a"].status == "unverified"


def test_a_stray_skill_file_at_the_top_hides_no_skill(inspector, tmp_path):
    write_tree(
        tmp_path,
        {"s/SKILL.md": skill("stray"), "s/a/SKILL.md": skill("a"), "s/a/template/SKILL.md": skill("b")},
    )
    assert set(values(look(inspector, "--skills-dir", "s"), "skill:")) == {"stray", "a"}


def test_a_skill_at_home_is_not_called_removed_where_home_is_unknown(tmp_path):
    root = write_tree(tmp_path, {"home/a/.claude/skills/s/SKILL.md": skill("s")})
    old, new = (
        files.look(files.make_host(root, env=env), "agent.skills") for env in ({"HOME": "/home/a"}, None)
    )
    assert {each.kind for each in compare(old, new).changes} == {"no-longer-verified"}


def test_a_skill_seen_in_two_places_is_removed_only_if_both_were_searched(inspector, tmp_path):
    write_tree(tmp_path, {"s/a/SKILL.md": skill("a")})
    old = look(inspector, "--skills-dir", "s", "--tools", "-", stdin='{"skills": ["a"]}')
    (tmp_path / "s/a/SKILL.md").unlink()

    def kind(new):
        return next(each.kind for each in compare(old, new).changes if each.id == "skill:a")

    assert kind(look(inspector, "--skills-dir", "s")) == "no-longer-verified"
    assert kind(look(inspector, "--tools", "-", stdin='{"skills": []}')) == "no-longer-verified"
    assert kind(look(inspector, "--skills-dir", "s", "--tools", "-", stdin='{"skills": []}')) == "removed"


def on_disk(root, tree, **request):
    host = files.make_host(write_tree(root, tree), env={"HOME": "/h"}, **request)
    return files.look(host, "agent.skills")


def in_skill(tree):
    return {f"app/skills/a/{path}": each for path, each in {"SKILL.md": skill("a"), **tree}.items()}


def test_a_deep_skill_is_found_and_a_bound_is_never_an_absence(tmp_path):
    tree = {f"app/skills/{'d/' * (depth - 1)}s{depth}/SKILL.md": skill(f"s{depth}") for depth in (6, 7, 41)}
    snapshot = on_disk(tmp_path, tree, agent_report={"skills": {"listed": True, "items": {}}})
    assert {name: each.details.get("since") for name, each in snapshot.members("skill:").items()} == {
        "s6": None,
        "s7": 2,
    }
    assert "deeper than the limit" in snapshot.lookup("skill:s41", ["disk"]).reason


@pytest.mark.parametrize(
    "folder",
    [
        "opt/workspace-config/.github/skills",
        "etc/claude-code/.claude/skills",
        "Library/Application Support/ClaudeCode/.claude/skills",
        "Program Files/ClaudeCode/.claude/skills",
        "etc/opencode/skills",
        "h/.gemini/extensions/e/skills",
    ],
)
def test_managed_and_built_in_skills_are_found(tmp_path, folder):
    snapshot = on_disk(tmp_path, {f"{folder}/a/SKILL.md": skill("a")})
    assert [snapshot.detail(id, "since") for id in ("skill:a", "skill.files:a", "skill.instructions:a")] == [
        2
    ] * 3


SECOND = "../../../mnt/skills/a"
EDITS = {
    "secret-looking script": ({"scripts/count_tokens.sh": "wc -w"}, {"scripts/count_tokens.sh": "wc -c"}),
    "script with no extension": ({"run": "#!/bin/sh\na"}, {"run": "#!/bin/sh\nb"}),
    "link": ({"a.py": "", "b.py": "", "x": Symlink("a.py")}, {"a.py": "", "b.py": "", "x": Symlink("b.py")}),
    "linked file": tuple({"../x.py": each, "x.py": Symlink("../x.py")} for each in "12"),
    "cp1252": tuple({"SKILL.md": skill("a", each).encode("cp1252")} for each in "£€"),
    "second copy": tuple({f"{SECOND}/SKILL.md": each} for each in (skill("a"), skill("a", "Other"))),
    "file of a second copy": tuple(
        {f"{SECOND}/SKILL.md": skill("a"), f"{SECOND}/x.py": each} for each in "12"
    ),
    "query of a URL": tuple({"SKILL.md": skill("a", f"https://h.test/?page={each}")} for each in "12"),
    "binary line ends": ({"a.png": b"\0\r\n"}, {"a.png": b"\0\n"}),
    "a secret arrives": ({}, {".env": "A=1"}),
    "dependencies arrive": ({}, {"node_modules/x/index.js": ""}),
}


@pytest.mark.parametrize("case", EDITS)
def test_an_edit_to_a_skill_is_a_change(tmp_path, case):
    old, new = (on_disk(tmp_path / str(n), in_skill(each)) for n, each in enumerate(EDITS[case]))
    assert [each.kind for each in compare(old, new).changes] == ["changed"]


def test_line_endings_and_litter_are_no_change_and_an_equal_copy_is_only_a_location(tmp_path):
    old = on_disk(tmp_path / "old", in_skill({"a.txt": "a\nb\n"}))
    noise = {"__pycache__/a.pyc": "", f"{SECOND}/SKILL.md": skill("a"), f"{SECOND}/a.txt": "a\nb\n"}
    new = on_disk(tmp_path / "new", in_skill({"a.txt": "a\r\nb\r\n", **noise}))
    assert [each.id for each in compare(old, new).changes] == ["skill.location:a"]
    assert not new.detail("skill.files:a", "withheld")


def test_what_is_not_read_is_named_and_is_never_identical(inspector, tmp_path):
    tree = {
        "big.png": b"0" * (FILE_LIMIT + 1),
        "scripts": Symlink("../shared"),
        "../shared/a.py": "",
        ".venv/a": "",
    }
    write_tree(tmp_path, in_skill(tree))
    inspector("capture", "--only", "agent", "--skills-dir", "app/skills")
    assert (
        "Not recorded, so not compared: .venv/, big.png, scripts"
        in inspector("report", "latest", "--format", "md").stdout
    )
    assert "skill.files:a" in {each["id"] for each in inspector.json("diff", "latest")["notCompared"]}
    assert "Identical" not in inspector("diff", "latest").stdout


def test_files_that_may_be_secrets_are_not_opened(tmp_path):
    names = "password.txt id_ed25519 .pgpass .env.local pw.txt api_key.json a.pem a.p12 secrets/db.yaml .ssh/config"
    tree = {
        **dict.fromkeys(names.split(), "hunter2"),
        "n.txt": Symlink("/h/password.txt"),
        "n.md": Symlink("/h/x"),
    }
    host = files.make_host(write_tree(tmp_path, {**in_skill(tree), "h/password.txt": "1", "h/x": "1"}))
    opened, read_at = [], host.read_at
    host.read_at = lambda path, *span: opened.append(path) or read_at(path, *span)
    snapshot = files.look(host, "agent.skills")
    assert snapshot.value("skill.files:a") == dict.fromkeys(tree)
    assert snapshot.detail("skill.files:a", "withheld") == sorted(tree)
    assert [path for path in opened if path != "/etc/passwd"] == ["/app/skills/a/SKILL.md"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("SKILL.md", skill("a", "# Login\npassword=SECRET\n")),
        ("SKILL.md", skill("a", "# Login\nhttps://bob:SECRET@h.test/\n")),
        ("config.json", '{"password": "SECRET"}'),
        ("secrets.py", "PASSWORD = 'SECRET'"),
        ("password.md", "SECRET"),
    ],
)
def test_no_digest_depends_on_a_credential(tmp_path, path, text):
    one, other = (
        on_disk(tmp_path / each, in_skill({path: text.replace("SECRET", each)}), skill_text=True)
        for each in ("hunter21", "hunter22")
    )
    assert one.findings == other.findings
    assert any("withheld" in each.details for each in one.findings)
