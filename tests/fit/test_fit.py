import subprocess
import zipfile

import pytest

from harness_inspector.fit import verdicts
from harness_probes.model import observed
from tests.support import rigs
from tests.support.archives import zipped
from tests.support.files import distribution, write_tree
from tests.support.fitting import fits
from tests.support.skips import need_python
from tests.support.snapshots import make

FACTS = {
    "python.runtime": "3.12.9",
    "runtime.os": "Linux",
    "runtime.network:https": False,
    "system.binary:git": True,
    "python.package:pypdf": observed("python.package:pypdf", "6.0", imports=["pypdf"]),
    "python.package:protobuf": observed("python.package:protobuf", "7", imports=["google.protobuf"]),
}


def fit(tmp_path, files, start="", **facts):
    write_tree(tmp_path, {"a.py": files} if isinstance(files, str) else files)
    snapshot = make({**FACTS, **{f"python.{key}": value for key, value in facts.items()}})
    return [item for each in fits(tmp_path / start, snapshot) for item in each.items]


def complaints(items):
    return {
        (each.name, each.verdict.status)
        for each in items
        if each.verdict.status in ("fail", "unverified") and not each.excuse
    }


@pytest.mark.parametrize(
    ("code", "missing"),
    [
        ("import os.path, tomllib, pypdf.errors\nfrom google import protobuf", ""),
        ("from google import genai", "google.genai"),
        ("import distutils, cgi", "distutils"),
        ("from typing import ReadOnly", "typing"),
        ("import winreg", "winreg"),
        ("def f():\n import fitz", "fitz"),
        ("try: import fitz\nexcept ImportError: fitz = None", ""),
        ("try: import fitz\nexcept KeyError: pass", "fitz"),
        ("import sys\ntry: import fitz\nexcept ImportError: sys.exit('install it')", "fitz"),
        ("def f():\n try: import fitz\n except ImportError: return 1", "fitz"),
        ("def f():\n try: import fitz\n except ImportError: traceback.print_exc(); return 4", "fitz"),
        ("def f():\n try: import fitz\n except ImportError: return 0", ""),
        ("def f():\n try: import fitz\n except ImportError: return True", ""),
        ("try: import fitz\nexcept ImportError: raise SystemExit('install it')", "fitz"),
        ("try: pass\nexcept ImportError: pass\nfinally: import fitz", "fitz"),
        ("def f(): import fitz\ntry: f()\nexcept ImportError: pass\nf()", "fitz"),
        ("try: import tomllib, fitz\nexcept ImportError: import tomli", "tomli"),
        ("import os\nWIN = os.name == 'nt'\nWIN = x\nif WIN: import fitz", "fitz"),
        ("import os\nif os.name == 'nt' or x: import fitz", "fitz"),
        ("if not x: import fitz\nelse: import bs4", "fitz,bs4"),
        ("import sys\nif sys.version_info[:2] >= (3, 12): import fitz\nelse: import bs4", "fitz"),
        ("try: import tomllib\nexcept ImportError: import tomli", ""),
        ("try: import fitz\nexcept ImportError: import pymupdf", "pymupdf"),
        ("try:\n def f(): import fitz\nexcept ImportError: pass", "fitz"),
        ("def f(): import fitz\ntry: f()\nexcept ImportError: pass\nwrite_report()", ""),
        ("def main(): import fitz\ntry: main()\nexcept Exception: print()", "fitz"),
        ("from contextlib import suppress\nwith suppress(ImportError): import fitz", ""),
        ("import typing as t\nif t.TYPE_CHECKING: import fitz\nelse: import bs4", "bs4"),
        ("import sys\nif sys.platform.startswith('win') and x: import winreg\nelse: import fcntl", ""),
        ("import os\nWIN = os.name == 'nt'\nif not WIN: import fitz", "fitz"),
        ("import sys\nif sys.version_info[:2] < (3, 11): import tomli", ""),
        ("import importlib\nimportlib.import_module('fitz')", "fitz"),
        ("from subprocess import run\ncmd = ['soffice', x]\nrun(cmd); run(['git'])", "soffice"),
        ("import os\nos.system(f'A=1 pandoc {x} | git'); os.system('cd x')", "pandoc"),
        ("import subprocess, shutil\nif shutil.which('dot'): subprocess.run(['dot'])\nwrite_report()", ""),
        (
            "import subprocess, sys\nsubprocess.run([sys.executable, '-m', 'pip', 'install', 'x'])",
            "x",
        ),
        ("from urllib.request import urlopen\nurlopen(url)", "urllib.request.urlopen"),
        ("import urllib.request as r, urllib.parse\nr.urlopen('http://localhost:1')", ""),
        ("import urllib.request as r\ntry: r.urlopen(url)\nexcept OSError: use_cache()", ""),
        (
            "# /// script\n# requires-python = '>=3.13'\n# dependencies = [\n#  'pypdf<6',\n# ]\n# ///\n",
            "python>=3.13,pypdf<6",
        ),
    ],
)
def test_one_script(tmp_path, code, missing):
    assert complaints(fit(tmp_path, code)) == {(name, "fail") for name in missing.split(",") if name}


def test_a_package_does_not_import_its_own_modules_by_their_bare_names(tmp_path):
    assert complaints(fit(tmp_path, {"p/a.py": "import fitz", "p/fitz.py": ""})) == set()
    assert complaints(fit(tmp_path, {"p/__init__.py": "", "p/fitz.py": "import fitz"})) == {("fitz", "fail")}


@pytest.mark.parametrize("code", ["__import__(name)", "import subprocess\nsubprocess.run(other)"])
def test_what_is_named_only_at_run_time_is_not_passed(tmp_path, code):
    assert complaints(fit(tmp_path, code)) == {("(computed)", "unverified")}


@pytest.mark.parametrize(
    ("code", "skipped", "status"),
    [
        ("import fitz", "python.package:", "unverified"),
        ("import urllib.request as r\nr.urlopen(url)", "runtime.network:", "unverified"),
        ("import subprocess\nsubprocess.run(['/opt/tool'])", "runtime.network:", "unverified"),
        ("import fitz, subprocess\nsubprocess.run(['git'])", "system.binary:", "fail"),
    ],
)
def test_what_was_not_seen_is_unverified_and_a_failure_outweighs_it(tmp_path, code, skipped, status):
    items = fits(write_tree(tmp_path, {"a.py": code}), make(FACTS, skipped=[skipped]))[0].items
    assert "unverified" in dict(complaints(items)).values() and verdicts.overall(items) == status


def test_a_complaint_has_its_place_and_an_installed_alternative(tmp_path):
    (item,) = [each for each in fit(tmp_path, "\n\nimport fitz") if each.kind == "import"]
    assert (item.file, item.line) == (
        str(tmp_path / "a.py"),
        3,
    ) and "pypdf 6.0 is installed" in item.verdict.hint


def test_syntax_too_new_fails_and_a_script_that_does_not_parse_is_unverified(tmp_path):
    (item,) = fit(tmp_path, "x = 1\nmatch x:\n case 1: pass", runtime="3.9.1")
    assert (item.name, item.verdict.status) == ("too new", "fail")
    (item,) = fit(tmp_path, "x = 1\nprint 'old'")
    assert (item.line, item.verdict.status) == (2, "unverified")
    assert (
        verdicts.overall(fit(tmp_path, "x = " + "(" * 5000))
        == verdicts.overall(fit(tmp_path, "x" + "+x" * 50_000))
        == "unverified"
    )


SKILL = {
    "docx/SKILL.md": "Prose.",
    "docx/scripts/run.py": "import helper, docx\nfrom lib.tools import x",
    "docx/scripts/helper.py": "import bs4",
    "docx/scripts/unused.py": "import fitz",
    "docx/lib/tools.py": "",
    "docx/tests/test_a.py": "import pytest",
    "docx/requirements.txt": "pypdf>=6\nlxml",
    "docx/pyproject.toml": '[project]\nrequires-python = ">=3.9"\ndependencies = [\n "numpy; os_name == \'nt\'",\n "rich",\n]',
}


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        ("requirements-dev.txt", False),
        ("requirements_tests.txt", False),
        ("requirements.docs.txt", False),
        ("dev-requirements.txt", False),
        ("requirements-docker.txt", True),
        ("requirements_docx.txt", True),
        ("requirements-latest.txt", True),
        ("latest-requirements.txt", True),
        ("dev-requirements/a.py", True),
    ],
)
def test_only_a_whole_word_marks_requirements_as_for_development(tmp_path, name, needed):
    files = {"a.py": "", name: "import lxml" if name.endswith(".py") else "lxml"}
    assert complaints(fit(tmp_path, files)) == ({("lxml", "fail")} if needed else set())


def test_a_folder_a_zip_and_a_lone_script(tmp_path):
    expected = {(name, "fail") for name in ("docx", "bs4", "fitz", "rich", "lib")} | {("lxml", "unverified")}
    items = fit(tmp_path, SKILL, "docx")
    assert complaints(items) == expected and [each.line for each in items if each.name == "rich"] == [5]
    assert complaints(fit(tmp_path, {"s.zip": zipped(SKILL)}, "s.zip")) == expected
    assert complaints(fit(tmp_path, {}, "docx/scripts/run.py")) == {
        ("docx", "fail"),
        ("bs4", "fail"),
        ("lib", "fail"),
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"not a zip", "not a valid zip"),
        (lambda: zipped(SKILL).replace(b"import bs4", b"import xxx"), "not a valid zip"),
        (lambda: zipped({"a.py": bytes(5_000_000)}, compression=zipfile.ZIP_DEFLATED), "limit of 4 MiB"),
        (lambda: zipped({"a.py": "x"}, compression=zipfile.ZIP_BZIP2), "other than deflate"),
        (lambda: zipped(dict.fromkeys(map(str, range(20_001)), "")), "limit of 20,000 files"),
    ],
)
def test_a_bad_zip_is_refused(inspector, tmp_path, content, cause):
    (tmp_path / "s.zip").write_bytes(content())
    assert cause in inspector.error("fit", "s.zip", "--snapshot", "copilot-studio")


def test_exit_codes_against_the_reference_and_nothing_is_run(inspector, tmp_path):
    scripts = {
        0: "import docx, yaml\nopen('ran', 'w')",
        1: "import fitz",
        3: "import os\nos.system('soffice')",
    }
    for code, text in scripts.items():
        (tmp_path / "a.py").write_text(text)
        assert "2026-07-14" in inspector("fit", "a.py", "--snapshot", "copilot-studio", code=code).stdout
    assert not (tmp_path / "ran").exists()
    assert "nothing to check" in inspector("fit", "home", "--snapshot", "copilot-studio", code=3).stdout


@pytest.mark.parametrize("minor", ["3.8", "3.12", "3.13"])
def test_verdicts_agree_with_really_importing(inspector, tmp_path, minor):
    python = rigs.make_venv(tmp_path / "venv", need_python(minor))
    broken = {path: text for path, text in distribution("gone", "1").items() if "dist-info" in path}
    write_tree(
        rigs.site_packages(python),
        {**distribution("a-dist", "1", modules=["b.py"]), "loose.py": "", **broken},
    )
    names = [
        "b",
        "a_dist",
        "loose",
        "gone",
        "tomllib",
        "zoneinfo",
        "imp",
        "cgi",
        "distutils",
        "parser",
        "tkinter",
        "sqlite3",
        "lzma",
        "msvcrt",
        "fcntl",
        "yaml",
    ]
    write_tree(tmp_path, {"job/job.py": "".join(f"import {name}\n" for name in names)})
    needs = inspector.json("fit", "job", "--python", python, code=1)["needs"]
    really = {
        name: subprocess.run([python, "-Ic", f"import {name}"], capture_output=True).returncode == 0
        for name in names
    }
    assert {each["name"]: each["status"] == "pass" for each in needs if each["kind"] == "import"} == really


def test_names_in_capitals_are_read(tmp_path):
    assert complaints(fit(tmp_path, {"A.PY": "import fitz", "Requirements.TXT": "lxml"})) == {
        ("fitz", "fail"),
        ("lxml", "fail"),
    }


def test_each_of_many_dependencies_has_its_own_line(tmp_path):
    listed = "".join(f'"p{n}",\n' for n in reversed(range(200)))
    text = "\n" * 100_000 + f'[project]\ndependencies = [\n{listed}"q; os_name == \\"posix\\"",\n]'
    items = fit(tmp_path, {"pyproject.toml": text}, "pyproject.toml")
    lines = {each.name: each.line for each in items}
    assert (lines["p199"], lines["p1"], lines["q"]) == (100_003, 100_201, 100_203)


@pytest.mark.parametrize("run", [" ", "\\n", "=", "~"])
def test_a_long_run_in_a_poetry_range_is_read(tmp_path, run):
    text = f'[tool.poetry.dependencies]\npypdf = "7"\nother = "{run * 100_000}x"'
    assert ("pypdf==7", "fail") in complaints(fit(tmp_path, {"pyproject.toml": text}, "pyproject.toml"))


def test_a_fault_far_down_fails_each_package_above_it(tmp_path):
    requires = {"sound": [], "a": ["sound", "b"], "b": ["sound", "c"], "c": ["sound", "gone"], "d": ["sound"]}
    packages = {
        f"package:{name}": observed(f"python.package:{name}", "1", requires=needs)
        for name, needs in requires.items()
    }
    items = fit(tmp_path, {"requirements.txt": "sound\nc\nd\na\nb"}, "requirements.txt", **packages)
    assert complaints(items) == {("a", "fail"), ("b", "fail"), ("c", "fail")}
