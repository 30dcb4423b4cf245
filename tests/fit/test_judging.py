import shutil
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from harness_inspector.catalog import libraries
from harness_inspector.fit import sources
from harness_inspector.fit.judging import TO_SUPPLY, WARNING, Judge
from harness_inspector.fit.need import Need
from harness_inspector.fit.readers.shell import needs_of_shell
from harness_inspector.fit.upload import upload_needs
from harness_inspector.requirements.files import Line
from harness_probes.model import observed
from tests.support import rigs
from tests.support.archives import zipped
from tests.support.files import distribution, write_tree
from tests.support.snapshots import make


def package(name, *requires, imports=None, **details):
    id = f"python.package:{name}"
    return {id: observed(id, "1.0", imports=imports or [name], requires=list(requires), **details)}


def sandbox(facts=None, kind="local"):
    covers = ["python.package:", "system.binary:", "system.package:", "system.conda:", "system.npm:"]
    snapshot = make({"python.runtime": "3.12.9", "runtime.os": "Linux", **(facts or {})}, covers=covers)
    snapshot.target = {"kind": kind}
    return snapshot


def item(snapshot, kind, name, subject=None, **more):
    if kind == "requirement":
        subject = Line("a", 1, Requirement(name))
    return Judge(snapshot, libraries.load()).item(Need(kind, name, "a", 1, subject, **more))


HEADLESS = package("opencv-python-headless", imports=["cv2"])
PINNED = package("a", "b>=2; extra == 'x'", extras=["x"])
PDFTOPPM = {"system.binary:pdftoppm": True}


@pytest.mark.parametrize(
    ("facts", "kind", "name", "status", "said"),
    [
        (package("openpyxl", "et-xmlfile"), "import", "openpyxl", "fail", "et-xmlfile"),
        (package("a", "b") | package("b", "a", "c"), "import", "a", "fail", "b needs c"),
        (package("a", "b>=2") | package("b"), "import", "a", "pass", "b>=2"),
        (package("a", "opencv-python") | HEADLESS, "import", "a", "pass", ""),
        (PINNED | package("b"), "requirement", "a[x]", "pass", "b>=2"),
        (PINNED, "requirement", "a[x]", "fail", "needs b"),
        (PINNED, "requirement", "a", "pass", ""),
        (HEADLESS, "requirement", "opencv-python", "unverified", "same module"),
        (package("a") | {"python.problem:a": ["incomplete"]}, "import", "a", "unverified", ""),
        (package("pdf2image"), "import", "pdf2image.convert_from_path", "fail", "Poppler"),
        (package("pdf2image") | PDFTOPPM, "import", "pdf2image", "pass", ""),
        (package("pydub"), "import", "pydub", "unverified", "WAV"),
        (package("pandas"), "import", "pandas:to_markdown", "fail", "tabulate"),
        (package("pandas") | package("tabulate"), "import", "pandas:to_markdown", "pass", ""),
        ({}, "import", ".helper", "fail", "beside"),
        ({"system.binary:python3": True}, "program", "python", "fail", "python3 is installed"),
    ],
)
def test_what_is_installed_is_looked_into(facts, kind, name, status, said):
    verdict = item(sandbox(facts), kind, name).verdict
    assert (verdict.status, said in verdict.hint) == (status, True)


def test_a_namespace_is_not_blamed():
    snapshot = sandbox(package("protobuf", imports=["google.protobuf"]))
    assert item(snapshot, "import", "google.cloud.storage").name == "google.cloud.storage"


@pytest.mark.parametrize(
    ("facts", "installs", "status"),
    [
        (PDFTOPPM, False, "pass"),
        ({"system.binary:apt-get": True}, True, "fail"),
        ({"runtime.network:https": True}, True, "fail"),
        ({"runtime.network:https": True, "system.binary:apt-get": True}, True, "unverified"),
        ({"runtime.network:https": True, "system.binary:apt-get": True}, False, "fail"),
    ],
)
def test_an_install_line(facts, installs, status):
    assert (
        item(sandbox(facts), "package", "poppler-utils", "apt", is_installed_by_it=installs).verdict.status
        == status
    )


def test_the_reference_and_what_does_not_count():
    studio = sandbox(kind="reference")
    for kind, name in (("network", "requests"), ("pip", "pip"), ("requirement", "scipy")):
        verdict = item(studio, kind, name, is_installed_by_it=True).verdict
        assert (verdict.status, "Microsoft's documentation" in verdict.hint) == ("fail", True)
    programs = [item(studio, "program", each) for each in ("bash", "python3", "sed", "ffmpeg")]
    assert [(each.verdict.status, bool(each.excuse)) for each in programs] == [
        ("pass", False),
        ("pass", False),
        ("unverified", True),
        ("unverified", False),
    ]
    assert item(studio, "variable", "KEY").excuse == TO_SUPPLY
    assert [item(studio, "file", "a.py", each).excuse for each in (True, False)] == ["", WARNING]


SOUND = "---\nname: a\ndescription: Does it.\n---\n"


@pytest.mark.parametrize(
    ("files", "platform", "refused"),
    [
        ({"SKILL.md": SOUND}, "copilot-studio", []),
        ({"a/SKILL.md": SOUND}, "copilot-studio", ["wrapper folder"]),
        ({"skills/a/SKILL.md": SOUND}, "copilot-studio", []),
        ({"SKILL.md": SOUND.replace("Does", "|\n  One\n  two")}, "copilot-studio", []),
        ({"b/SKILL.md": SOUND}, "claude", []),
        ({"SKILL.md": "\ufeff" + SOUND}, "copilot-studio", ["byte order mark"]),
        ({"SKILL.md": "\ufeff" + SOUND}, None, []),
        ({"SKILL.md": SOUND.replace(": a", ": My Skill")}, "copilot-studio", ["name"]),
        ({"SKILL.md": SOUND.replace("Does", "Use: when")}, "copilot-studio", ["YAML"]),
        ({"SKILL.md": "# A"}, "copilot-studio", ["frontmatter"]),
        ({"SKILL.md": "\n"}, None, ["empty"]),
        ({"SKILL.md": SOUND, ".env": ""}, "cowork", ["path"]),
        ({"SKILL.md": SOUND} | {f"{each}.md": "" for each in range(21)}, "cowork", ["file count"]),
        ({"a/SKILL.md": SOUND.replace("name", "x: y\nname")}, "claude", ["keys"]),
    ],
)
def test_upload_rules(tmp_path, files, platform, refused):
    (tmp_path / "a.zip").write_bytes(zipped({name: text.encode() for name, text in files.items()}))
    needs = upload_needs(next(sources.open_path(str(tmp_path / "a.zip"))), sandbox(), platform)
    assert [each.name for each in needs if each.subject.status == "fail" and not each.excuse] == refused


def failures(inspector, folder, python, code, *options, **how):
    write_tree(folder, {"skill/a.py": code})
    needs = inspector.json("fit", folder / "skill/a.py", "--python", python, *options, code=1, **how)["needs"]
    return {each["name"]: each["hint"] for each in needs if each["status"] != "pass"}


def test_submodules_are_looked_for(inspector, tmp_path, bare_python):
    files = distribution("lib", "1", modules=["lib/__init__.py", "lib/part.py"]) | {
        "lib/__init__.py": "here = 1"
    }
    write_tree(rigs.site_packages(bare_python), files)
    code = "import lib.part, lib.gone, xml.gone\nfrom lib import here\nfrom collections.abc import Set"
    assert set(failures(inspector, tmp_path, bare_python, code)) == {"lib.gone", "xml.gone"}


@pytest.mark.skipif(sys.platform != "linux", reason="It reads ELF files.")
def test_a_missing_shared_library_fails(inspector, tmp_path, bare_python):
    data = Path(shutil.which("ls")).read_bytes().replace(b"libc.so.6\0", b"libG.so.1\0")
    files = distribution("cv2", "1", modules=["cv2/__init__.py", "cv2/cv2.abi3.so"]) | {
        "cv2/cv2.abi3.so": data
    }
    write_tree(rigs.site_packages(bare_python), files)
    assert "libG.so.1" in failures(inspector, tmp_path, bare_python, "import cv2")["cv2"]


def test_real_imports_never_reach_the_skill(inspector, tmp_path, bare_python):
    files = distribution("good", "1") | distribution("bad", "1") | {"bad/__init__.py": "import own"}
    write_tree(rigs.site_packages(bare_python), files)
    write_tree(tmp_path, {"skill/own.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    options = ("--active-safe", "--https-target", "https://127.0.0.1:9")
    how = {"cwd": tmp_path / "skill", "env": {"PYTHONPATH": str(tmp_path / "skill")}}
    found = failures(inspector, tmp_path, bare_python, "import good, bad", *options, **how)
    assert found == {"bad": "ModuleNotFoundError: No module named 'own'"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("line", "kinds"),
    [
        ("npm create site@latest", ["program", "network"]),
        ("npm outdated", ["program", "network"]),
        ("npm init -y", ["program"]),
        ("((PASS++))", []),
        ("if (( now >= 3 )); then :; fi", []),
        ("for (( i = 0; i < 1 << 2; i++ )); do :; done\ncurl example.com", ["program", "network"]),
        ("g++ a.cc", ["program"]),
    ],
)
def test_what_a_shell_line_needs(line, kinds):
    assert [each.kind for each in needs_of_shell(line, "a.sh")] == kinds
