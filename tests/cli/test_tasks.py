"""The catalog, what a sandbox can do, and `recommend`."""

import json
import os
import re

import pytest

from harness_inspector.catalog import libraries, tasks
from harness_probes.model import observed
from harness_probes.names import normalise
from harness_probes.python.proofs import _PROOFS
from tests.support import rigs
from tests.support.cli import values
from tests.support.files import distribution, write_tree
from tests.support.snapshots import make, save

PROVE = ["--only", "python", "--active-safe", "--prove", "--https-target", "https://127.0.0.1:9/"]
TASKS = {task.id: task for task in tasks.load()}
SEEN = ["python.package:", "system.binary:", "system.font:", "system.ocr-language:"]


def test_the_catalog_is_whole_and_tasks_name_only_what_it_has(inspector):
    catalog = libraries.load()
    reference = inspector.json("report", "copilot-studio")["findings"]
    assert len(catalog) >= 200 and {each["id"][15:] for each in reference if "package:" in each["id"]} <= set(
        catalog
    )
    for name, each in catalog.items():
        assert (
            name == normalise(name)
            and each.imports
            and each.description.endswith(".")
            and each.docs.startswith("https://")
        ), name
    needed = {
        name
        for task in TASKS.values()
        for way in task.ways
        for need in way.split()
        if ":" not in need
        for name in need.split("|")
    }
    assert needed <= set(catalog) and {name for task in TASKS.values() for name in task.proofs} == set(
        _PROOFS
    )


def test_the_catalogs_import_names_are_those_that_the_twin_has(inspector, twin):
    catalog = libraries.load()
    for name, package in inspector.capture("--python", twin).members("python.package:").items():
        assert catalog[name].imports[0] in package.details["imports"], name


def test_the_reference_snapshot_holds_the_facts_of_the_real_capture(inspector, shared):
    assert inspector.json("diff", shared / "copilot-studio-2026-07-14.explorer.json", "copilot-studio")[
        "identical"
    ]
    assert re.search(
        "2026-07-14.*microsoft/cat-agent-skills",
        inspector("recommend", "pdf", "--snapshot", "copilot-studio").stdout,
    )
    pins = [
        line
        for line in inspector("report", "copilot-studio", "--format", "requirements").stdout.splitlines()
        if line[0] != "#"
    ]
    published = re.findall(r"(?m)^([\w.-]+)==(.+)", (shared / "copilot-studio-requirements.txt").read_text())
    assert sorted(pins) == sorted(f"{normalise(name)}=={version}" for name, version in published)


@pytest.mark.parametrize(
    ("task", "facts", "skipped", "status", "why"),
    [
        ("ocr", {"python.package:pytesseract": "1"}, [], "missing", "the tesseract program"),
        (
            "ocr",
            {"python.package:pytesseract": "1", "system.binary:tesseract": True},
            [],
            "missing",
            "language data",
        ),
        ("ocr", {"python.package:pytesseract": "1"}, SEEN[1:], "unknown", "Left out"),
        ("ocr", {"system.binary:tesseract": True, "system.ocr-language:eng": True}, [], "installed", ""),
        (
            "cjk-text",
            {"system.font:DejaVuSans.ttf": True, "system.font:NotoSans-Bold.ttf": True},
            [],
            "missing",
            "needs",
        ),
        ("cjk-text", {"system.font:NotoSansCJK-Regular.ttc": True}, [], "installed", ""),
        (
            "read-pptx",
            {"python.package:python-pptx": observed("python.package:python-pptx", "1", broken=True)},
            [],
            "missing",
            "broken",
        ),
        ("write-xlsx", {"python.proof:openpyxl": False, "python.proof:xlsxwriter": True}, [], "proven", ""),
    ],
)
def test_a_task_needs_every_part_of_one_way(task, facts, skipped, status, why):
    ability = tasks.assess(TASKS[task], make(facts, covers=SEEN, skipped=skipped))
    assert ability.status == status and why in ability.ways[0].why


def test_proofs_really_run_and_a_library_broken_on_purpose_fails(inspector, tmp_path, twin):
    write_tree(tmp_path, {"first/pptx/__init__.py": "raise OSError('broken on purpose')", "tmp/": ""})
    done = inspector(
        "capture",
        "--python",
        twin,
        *PROVE,
        env={"PYTHONPATH": tmp_path / "first", "TMPDIR": tmp_path / "tmp"},
    )
    assert "Active check python.proofs" in done.stderr and re.search(
        "Proof failed +python-pptx\n", done.stdout
    )
    rows = dict(
        re.findall(r"(?m)^(\w.+?)  +(proven|failed|installed)\b", inspector("report", "latest").stdout)
    )
    assert [
        rows[f"Write {each}"] for each in ("Word documents", "Excel workbooks", "PDF", "PowerPoint decks")
    ] == ["proven"] * 3 + ["failed"]
    assert (
        rows["Draw charts"] == rows["Read PDF text"] == "proven"
        and rows["Turn documents into Markdown"] == "installed"
    )
    assert not os.listdir(tmp_path / "tmp") and not os.listdir(inspector.home)


def test_a_library_that_loses_what_it_wrote_is_not_proven(inspector, bare_python):
    forgetful = "from unittest.mock import MagicMock as Document"
    write_tree(
        rigs.site_packages(bare_python),
        {**distribution("python-docx", "1", modules=["docx.py"]), "docx.py": forgetful},
    )
    assert values(inspector.capture("--python", bare_python, *PROVE), "python.proof:") == {
        "python-docx": False
    }
    assert "needs --active-safe" in inspector.error("capture", "--prove")


@pytest.mark.parametrize(
    ("query", "first", "status"),
    [
        ("create Word documents", "python-docx", "installed"),
        ("word", "python-docx", "installed"),
        ("extract tables from a PDF", "pdfplumber", "installed"),
        ("generate a PDF", "reportlab", "installed"),
        ("convert a Word document to Markdown", "markitdown", "installed"),
        ("convert Excel to PDF", "the soffice program", "unknown"),
        ("parse dates", "python-dateutil", "installed"),
        ("bs4", "beautifulsoup4", "installed"),
        ("word cloud", "wordcloud", "absent"),
        ("teleport a cat", None, None),
        ("create a file", None, None),
    ],
)
def test_recommend(inspector, query, first, status):
    choices = inspector.json("recommend", query, "--snapshot", "copilot-studio")["choices"]
    assert [(each["name"], each["status"]) for each in choices[:1]] == ([(first, status)] if first else [])


def test_a_users_catalog_describes_and_never_touches_the_fingerprint(inspector, tmp_path):
    own = {
        f"python.package:{name}": observed(f"python.package:{name}", "1", summary="Own words.")
        for name in ("acme-x", "other", "pandas")
    }
    save(tmp_path / "s.json", make(own))
    entry = "libraries:\n  - name: Acme_X\n    import_name: acme\n    description: Our billing.\n    tags: [invoices]\n"
    (tmp_path / "c.yaml").write_text(entry)
    inspector("capture", "--snapshot", "s.json", "--catalog", "c.yaml", "--out", "o.json", "--out", "o.txt")
    assert json.loads((tmp_path / "o.json").read_text()) == json.loads((tmp_path / "s.json").read_text())
    origins = re.findall(
        r"(?m)^(acme-x|other|pandas) +1 .*  (your catalog|package metadata|catalog)$",
        (tmp_path / "o.txt").read_text(),
    )
    assert dict(origins) == {"acme-x": "your catalog", "other": "package metadata", "pandas": "catalog"}
    (choice,) = inspector.json("recommend", "invoice", "--snapshot", "s.json", "--catalog", "c.yaml")[
        "choices"
    ]
    assert (choice["name"], choice["version"], choice["imports"]) == ("acme-x", "1", ["acme"])
    assert "line 6" in inspector.error(
        "capture", "--catalog", "-", stdin=entry + "  - description: nameless\n"
    )
