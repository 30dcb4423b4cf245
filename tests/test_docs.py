"""The manual's commands run, its examples load, and what is generated is current."""

import json
import re
import shlex
import shutil
import sys
import textwrap
import zipfile
from xml.etree import ElementTree

import pytest

from examples import picture, transcripts
from examples.generate import PAGES, generated
from harness_inspector.commands import show, verbs
from harness_inspector.workstation.cli.app import VERBS
from harness_inspector.workstation.policy import loading
from tests.support import archives
from tests.support.cli import Inspector
from tests.support.files import Program, write_tree
from tests.support.rigs import ROOT
from tests.support.snapshots import explorer_file

FIXTURES = ROOT / "tests" / "fixtures"


def blocks(page, language):
    return [textwrap.dedent(each) for each in re.findall(rf"(?s)```{language}\n(.*?) *```", page.read_text())]


@pytest.fixture
def desk(inspector, tmp_path, still_system):
    """The files that the examples speak of."""
    image = archives.docker_archive(
        {"usr/bin/git": Program(b"\x7fELF"), "etc/os-release": "ID=debian"}, User="1000"
    )
    files = {
        "image.tar": image,
        "my-skill/a.py": "import docx",
        "my-skill/SKILL.md": "---\nname: my-skill\ndescription: Writes.\n---\n## Workflow\nWrite a letter.\n",
        "explorer-snapshot.json": explorer_file([("a", "1")]),
    }
    write_tree(tmp_path, files)
    return inspector


def run(inspector, line, codes):
    words = shlex.split(line)
    assert words.pop(0) == "harness-inspector"
    if "--image" in words:
        # The image tests have an engine. Here it is enough that everything up to it is accepted.
        assert "Neither docker nor podman" in inspector.error(*words)
    else:
        done = inspector(*words, code=None)
        assert done.returncode in codes, (line, done.stderr)


@pytest.mark.parametrize("page", [each for each in PAGES if blocks(each, "sh")], ids=lambda page: page.name)
def test_a_pages_commands_succeed_in_order(desk, page):
    for block in blocks(page, "sh"):
        for line in block.splitlines():
            run(desk, line, [0])


@pytest.mark.parametrize("command", [each.split()[0] for each in VERBS])
def test_help_has_examples_that_run(desk, tmp_path, bare_python, command):
    for _ in range(2):
        desk(
            "capture",
            "--only",
            "python",
            "--out-dir",
            "harness-snapshots",
            "--out",
            "approved.json",
            "--force",
        )
    desk("baseline", "latest")
    desk("capture", "--snapshot", "explorer-snapshot.json")
    (tmp_path / ".venv").symlink_to(bare_python.parent.parent)
    write_tree(
        tmp_path,
        {} if command == "policy" else {"policy.yaml": "user: {root: false}", "requirements.txt": "a"},
    )
    write_tree(
        tmp_path, {} if command == "capture" else {"snapshot.json": (tmp_path / "approved.json").read_text()}
    )
    shown = desk(command, "--help", env={"COLUMNS": 200}).stdout.partition("Examples:")[2]
    assert shown.strip()
    for line in filter(str.strip, shown.splitlines()):
        run(desk, line, [0, 1, 3])


def test_the_yaml_examples_load(inspector, tmp_path):
    (tools,), (catalog,), (policy, _) = (
        blocks(ROOT / f"docs/{name}.md", "yaml") for name in ("copilot-studio", "tasks", "policy")
    )
    write_tree(tmp_path, {"t.yaml": tools, "c.yaml": catalog, "policy.yaml": policy, "requirements.txt": "a"})
    assert (
        "2 tools (1 by name alone)" in inspector("capture", "--tools", "t.yaml", "--catalog", "c.yaml").stdout
    )
    assert loading.load(str(tmp_path / "policy.yaml")) and loading.load(str(ROOT / "examples/ci/policy.yaml"))
    for job in ("github-actions", "azure-pipelines"):
        line = re.search("harness-inspector check.*", (ROOT / f"examples/ci/{job}.yml").read_text())[0]
        run(inspector, line, [])


def test_generated_files_are_current():
    assert [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text] == []


@pytest.mark.parametrize(
    "page", [each for each in PAGES if blocks(each, "console checked")], ids=lambda page: page.name
)
def test_a_page_shows_what_its_commands_print(page):
    text = page.read_text(encoding="utf-8")
    assert text == transcripts.refreshed(text), "Run `python3 tasks.py generate`."


@pytest.mark.parametrize(
    ("shown", "rewritten"),
    [
        ("a ... d", "a ... d"),
        ("... d", "... d"),
        ("a b ...", "a b ..."),
        ("a d", "a b c d"),
        ("a b", "a b c d"),
        ("a b c d e", "a b c d"),
        ("a b c d ...", "a b c d"),
        ("x b ... d", "a b ... d"),
        ("a ... x d", "a b c d"),
    ],
)
def test_shown_output_is_kept_only_where_it_is_true(shown, rewritten):
    assert transcripts.updated(shown.split(), ["a", "b", "c", "d"]) == rewritten.split()


def test_a_stale_block_is_rewritten_but_not_for_its_time_or_fingerprint():
    page = "```console checked\n$ harness-inspector show pandas --snapshot copilot-studio\n```"
    true = transcripts.refreshed(page)
    later = re.sub(r"2026\S+ \w+", "2030-01-01T00:00:00Z, 0123456789ab", true)
    assert later != true and "pandas 3.0.4" in true
    assert transcripts.refreshed(later.replace("pandas 3.0.4", "pandas 3.0.5")) == later


def test_the_terminal_picture_is_current_and_names_no_host():
    def words(svg):
        # Where the words stand is up to the version of rich.
        return re.findall(
            r"[\w.]+", " ".join(each.text for each in ElementTree.XML(svg).findall(".//{*}text"))
        )

    saved = picture.PICTURE.read_text(encoding="utf-8")
    assert "tabulate" in words(saved) and words(saved) == words(picture.drawn())
    assert re.findall(r"//[^/]*", saved) == ["//www.w3.org"]  # the name of the SVG format


def test_the_example_of_reading_a_section_prints_it(desk):
    (example,) = (each for each in show.EXAMPLES if "--section" in each)
    assert "Write a letter." in desk(*shlex.split(example)).stdout


def test_the_manual_describes_the_skill_that_is_built(inspector, tmp_path):
    page = (ROOT / "docs/copilot-studio.md").read_text()
    assert tuple(re.findall(r"`(\w+)`", re.search(r"Its commands are [^.]*", page)[0])) == verbs.PORTABLE
    inspector("skill", "build")
    with zipfile.ZipFile(tmp_path / "harness-inspector.zip") as built:
        assert len(built.namelist()) == 10 and "ten plain text files" in page


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_links_lead_somewhere():
    for page in (*PAGES, ROOT / "CHANGELOG.md", ROOT / "examples/README.md"):
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_a_probe_added_as_the_docs_say_shows_everywhere_with_no_other_edit(tmp_path):
    _, module, row, line = re.findall(
        r"(?s)```(?:python|text)\n(.*?)```", (ROOT / "docs/architecture.md").read_text()
    )
    copy = shutil.copytree(ROOT / "probes/harness_probes", tmp_path / "copy/harness_probes")
    registry = (copy / "registry.py").read_text().replace("PROBES = (\n", f"PROBES = (\n{line}")
    table = (copy / "families.py").read_text().replace("# fmt: on", f"{row}# fmt: on")
    write_tree(copy, {"system/shells.py": module, "registry.py": registry, "families.py": table})
    inspector = Inspector(tmp_path)
    inspector.env["PYTHONPATH"] = copy.parent
    for shells in ("/bin/sh", "/bin/sh\n/bin/fish"):
        inspector("capture", "--root", write_tree(tmp_path / "root", {"etc/shells": shells, "usr/": ""}))

    for format in ("text", "md", "html", "json", "compact"):
        assert "/bin/fish" in inspector("report", "latest", "--format", format).stdout, format
    (change,) = inspector.json("diff", "previous", "latest", code=1)["changes"]
    assert (change["id"], change["kind"]) == ("system.shell:/bin/fish", "added")
    for snapshot, code in (("latest", 0), ("previous", 1)):
        inspector(
            "check",
            "-",
            "--snapshot",
            snapshot,
            stdin="findings: {'system.shell:/bin/fish': true}",
            code=code,
        )
    assert inspector.capture("--python", sys.executable).gap("system.shell:") is None


def test_a_verb_added_as_the_docs_say_works_in_both_fronts(tmp_path):
    copy = shutil.copytree(ROOT / "src/harness_inspector", tmp_path / "copy/harness_inspector")
    listing = (copy / "commands/verbs.py").read_text().replace("PORTABLE = (", 'PORTABLE = ("count", ')
    module = blocks(ROOT / "docs/architecture.md", "python")[0]
    write_tree(copy, {"commands/count.py": module, "commands/verbs.py": listing})
    installed = Inspector(
        tmp_path,
        [
            sys.executable,
            "-c",
            f"import sys; sys.path.insert(1, {str(copy.parent)!r}); from harness_inspector.__main__ import main; main()",
        ],
    )
    installed("skill", "build")
    shutil.unpack_archive(tmp_path / "harness-inspector.zip", tmp_path / "skill")
    for front in (installed, Inspector(tmp_path, [sys.executable, "skill/scripts/run.py"])):
        assert front.json("count", "copilot-studio") == {"count": 97}
        assert front.json("count", "copilot-studio", "--family", "system.conda:") == {"count": 0}


@pytest.mark.parametrize(
    ("release", "summary"),
    [
        ("1", {"fail": 0, "unverified": 0, "warning": 1, "pass": 16, "skip": 1}),
        ("0.2.0", {"fail": 0, "unverified": 5, "warning": 1, "pass": 28, "skip": 0}),
    ],
)
def test_each_releases_files_open_whole(inspector, release, summary):
    snapshot, policy = FIXTURES / f"snapshot-{release}.json", FIXTURES / f"policy-{release}.yaml"
    assert inspector.json("report", snapshot) == json.loads(snapshot.read_text())
    assert inspector.json("diff", FIXTURES / f"compact-{release}.json", snapshot)["identical"]
    code = 3 if summary["unverified"] else 0
    assert inspector.json("check", policy, "--snapshot", snapshot, code=code)["summary"] == summary


def test_shell_completion(inspector):
    env = {
        "_HARNESS_INSPECTOR_COMPLETE": "complete_bash",
        "COMP_WORDS": "harness-inspector diff --fail",
        "COMP_CWORD": 2,
    }
    assert inspector(env=env).stdout.split() == ["--fail-on"]
