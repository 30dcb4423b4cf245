"""No output replaces an input, another output or a snapshot, and none tells of an earlier run."""

import json
import os
from xml.etree import ElementTree

import pytest

from harness_inspector.errors import InputError
from harness_inspector.files.claims import Clash, reserved
from harness_inspector.files.reading import read_bytes
from harness_inspector.snapshot.formats import compact, native
from harness_inspector.snapshot.outputs import write_output
from tests.support import archives
from tests.support.files import write_tree
from tests.support.snapshots import explorer_file, make

SNAPSHOT = make({"python.runtime": "3.12.9", "python.package:a": "1"})
GOOD = native.dump(SNAPSHOT)
CHECK = "check p.yaml --snapshot s.json"


@pytest.fixture
def files(tmp_path):
    rooted = make({})
    rooted.target = {"kind": "root", "name": str(tmp_path / "image.tar")}
    tree = {
        "p.yaml": "packages: {requirements: r.txt}",
        "r.txt": "-r inner.txt",
        "inner.txt": "a",
        "t.json": '{"tools": ["a"]}',
        "s.json": GOOD,
        "rooted.json": native.dump(rooted),
        "a.py": "import json",
        "skills/a/SKILL.md": "---\nname: a\ndescription: b\n---\n",
        "root/etc/notes.txt": "x",
        "image.tar": archives.tar({"etc/os-release": "ID=x"}),
        "store/baseline.txt": "x.json\n",
        "store/index.md": "Notes.\n<!-- harness-inspector index -->\n",
    }
    write_tree(tmp_path, tree)
    (tmp_path / "link.md").symlink_to("p.yaml")
    (tmp_path / "image.json").symlink_to("image.tar")
    os.link(tmp_path / "p.yaml", tmp_path / "hard.md")
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{CHECK} --out p.yaml", "an input"),
        (f"{CHECK} --junit absent/../p.yaml", "an input"),
        (f"{CHECK} --out link.md", "an input"),
        (f"{CHECK} --out hard.md", "an input"),
        (f"{CHECK} --out inner.txt", "an input"),
        (f"{CHECK} --out s.json", "an input"),
        (f"{CHECK} --junit x --out ./x", "two outputs"),
        ("capture --out x.json --out home/../x.json", "two outputs"),
        ("capture --tools t.json --out t.json --out-dir new", "an input"),
        ("capture --snapshot s.json --label b --out s.json", "an input"),
        ("capture --root image.tar --out image.json", "an input"),
        ("check p.yaml --root image.tar --out image.tar", "an input"),
        ("diff rooted.json --out image.tar", "an input"),
        ("capture --root root --out root/etc/notes.txt", "being inspected"),
        ("capture --skills-dir skills --out skills/a/SKILL.md", "being inspected"),
        ("fit a.py --snapshot s.json --out a.py", "an input"),
        ("fit a.py --via ./r.txt --out r.txt", "an input"),
        ("policy init --snapshot s.json --out s.json", "an input"),
        ("report s.json --out store/baseline.txt", "store's own"),
        ("history --store store --out store/index.md", "store's own"),
    ],
)
def test_not_even_force_replaces_what_the_run_needs(inspector, files, command, cause):
    before = files()
    assert cause in inspector.error(*command.split(), "--force")
    assert files() == before


def test_a_file_on_standard_input_is_an_input(inspector, files):
    before = files()
    redirect = ["/bin/sh", "-c", '"$@" < t.json', "sh"]
    assert "an input" in inspector.error("capture", "--tools", "-", "--out", "t.json", wrap=redirect)
    assert files() == before


def test_an_input_is_kept_even_if_its_reader_goes_on_after_the_refusal(tmp_path):
    path = str(write_tree(tmp_path, {"a": "kept"}) / "a")
    with reserved([path]):
        with pytest.raises(Clash):
            read_bytes(path, 10)
        with pytest.raises(Clash):
            write_output(path, "report", force=True)
    assert read_bytes(path, 10) == b"kept"


DAMAGED = {
    "truncated": GOOD[:40],
    "conflicted": f"<<<<<<< HEAD\n{GOOD}=======\n{GOOD}>>>>>>> main\n",
    "after a warning": f"Warning: x\n{GOOD}",
    "fenced": f"```json\n{compact.dump(SNAPSHOT)}```",
    "sorted and truncated": json.dumps(json.loads(GOOD), sort_keys=True)[:80],
    "without its format": GOOD.replace('"format"', '"gone"'),
    "newer": GOOD.replace("inspector/1", "inspector/2"),
    "the explorer's, truncated": explorer_file()[:-30],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("text", DAMAGED.values(), ids=DAMAGED)
def test_a_damaged_snapshot_is_replaced_only_by_force(tmp_path, text, encoding):
    path = tmp_path / "x.json"
    path.write_text(text, encoding)
    with pytest.raises(InputError, match="holds an earlier snapshot"):
        write_output(str(path), "report")
    assert path.read_text(encoding) == text
    write_output(str(path), "report", force=True)
    assert path.read_text() == "report"


@pytest.mark.parametrize(
    "command",
    [
        "report s.json --out out.txt",
        "diff s.json s.json --out store/out.json --store store",
        "history --store store --out store/out.json",
        "fit . --snapshot copilot-studio --out out.md",
        f"{CHECK} --out out.html --junit out.xml",
        "capture --only agent --skills-dir . --out out.md --out out.html --out out.txt",
    ],
)
def test_a_report_replaces_an_earlier_report_and_keeps_its_mode(inspector, tmp_path, files, command):
    inspector("capture", "--snapshot", "s.json", "--store", "store")
    first = inspector(*command.split(), code=None)
    reports = list(tmp_path.rglob("out.*"))
    for path in reports:
        path.chmod(0o600)
        os.utime(path, (0, 0))
    inspector(*command.split(), code=first.returncode)
    assert reports and all(path.stat().st_mtime and path.stat().st_mode & 0o777 == 0o600 for path in reports)


def test_standard_output_is_added_to_and_not_replaced(inspector, tmp_path, files):
    (tmp_path / "log").write_text("earlier\n")
    inspector("report", "s.json", "--out", "/dev/stdout", wrap=["/bin/sh", "-c", '"$@" >> log', "sh"])
    assert (tmp_path / "log").read_text().startswith("earlier\nHarness snapshot")


@pytest.mark.parametrize(
    ("out", "mistake", "cause"),
    [
        ("v.json", "check p.yaml --root absent", "no such folder"),
        ("v.md", f"{CHECK} --typo", "No such option"),
        ("v.json", "check", "Missing argument"),
        ("v.md", "check absent.yaml", "No such file"),
        ("v.html", "check p.yaml --snapshot t.json", "a tool list"),
        ("v.txt", f"{CHECK} --ignore x", "needs --baseline"),
    ],
)
def test_a_check_that_cannot_run_leaves_no_earlier_verdict(inspector, tmp_path, files, out, mistake, cause):
    outputs = ["--junit", "j.xml", "--out", out]
    inspector(*CHECK.split(), *outputs)
    inspector.error(*mistake.split(), *outputs)
    suites = ElementTree.parse(tmp_path / "j.xml").getroot()
    assert suites.get("errors") == "1" and cause in suites.find(".//error").get("message")
    verdict = (tmp_path / out).read_text()
    assert cause in verdict and "Passed" not in verdict and '"pass"' not in verdict


def test_a_check_that_cannot_run_reports_to_junit_and_touches_no_other_file(inspector, tmp_path, files):
    before = files()
    inspector.error("check", "absent.yaml", "--junit", "r.txt", "--out", "p.yaml")
    assert files() == before
    inspector.error("check", "absent.yaml", "--junit", "new.xml")
    assert ElementTree.parse(tmp_path / "new.xml").getroot().get("errors") == "1"


@pytest.mark.parametrize(
    ("arguments", "content"),
    [
        (["capture", "--out", ".mcp.json"], '{"mcpServers": {}}'),
        (["capture", "--out", "SKILL.md"], "---\nname: a\n---\n"),
        (["schema", "policy", "--out", "policy.yaml"], "python: 3"),
        (["check", "-", "--junit", "image.tar"], "usr/\0\0\0"),
    ],
)
def test_a_slip_does_not_cost_a_file_that_is_no_report(inspector, tmp_path, arguments, content):
    (tmp_path / arguments[-1]).write_text(content)
    assert "not a report that this tool wrote" in inspector.error(*arguments, stdin="python: 3")
    assert (tmp_path / arguments[-1]).read_text() == content


def test_whatever_we_wrote_can_be_written_again(inspector):
    inspector("capture", "--only", "python")
    commands = [
        ["report", "latest", "--format", each] for each in ("cyclonedx", "requirements", "html", "md")
    ]
    commands += [
        [*each, "--format", "json"]
        for each in (["history"], ["history", "pytest"], ["diff", "latest", "latest"])
    ]
    for command in [*commands, ["schema"], ["schema", "policy"]] * 2:
        inspector(*command, "--out", "result.json")
    for _ in range(2):
        inspector("skill", "build")


def test_not_even_force_replaces_a_capture_in_a_store(inspector, tmp_path):
    inspector("capture", "--only", "runtime")
    (filed,) = (tmp_path / "harness-snapshots").glob("*.json")
    assert "store's own" in inspector.error("report", "copilot-studio", "--out", filed, "--force")


@pytest.mark.parametrize("path", [".vscode/mcp.json", "home/.claude/skills/pdf/SKILL.md"])
def test_not_even_force_replaces_what_a_capture_reads(inspector, tmp_path, path):
    write_tree(tmp_path, {path: "{}"})
    assert "which a capture reads" in inspector.error("capture", "--out", path, "--force")
