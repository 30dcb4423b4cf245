"""What an agent's tool and its memory do to an answer."""

import json
import random
import re
import shlex
import subprocess
import sys
import textwrap
import zipfile

import pytest

from harness_inspector.document import formats, paging
from harness_inspector.document.model import Document, Facts, Names, Paragraph, Section, Table, Verbatim
from harness_inspector.errors import InputError
from harness_inspector.snapshot.formats import compact
from harness_inspector.snapshot.loading import load
from tests.support import studio
from tests.support.cli import Inspector


@pytest.fixture
def skill(inspector, tmp_path):
    inspector("skill", "build", "--out", "bundle.zip")
    with zipfile.ZipFile(tmp_path / "bundle.zip") as archive:
        archive.extractall(tmp_path / "skill")
    return Inspector(tmp_path, [sys.executable, tmp_path / "skill/scripts/run.py"])


def test_the_bundle_cuts_long_answers_and_says_how_to_get_the_rest(skill, tmp_path):
    (tmp_path / "list.txt").write_text("".join(f"package-{n}==1.{n}\n" for n in range(3000)))
    for format in ("text", "md"):
        done = skill("report", "list.txt", "--format", format)
        if format == "md":
            assert 8_000 < len(done.stdout.encode()) <= 16_000 and "cut to 16 KB" in done.stderr
            assert "What this snapshot does not show" in done.stdout and "more are left out" in done.stdout
            rest = shlex.split(re.search(r"`python3 \S+ (report .*)`", done.stdout)[1])
            skill(*rest)
            assert "package-2999" in (tmp_path / rest[2]).read_text()
        assert len(done.stdout.encode()) <= 16_000
    first = skill("show", "packages", "--snapshot", "list.txt", code=None).stdout
    assert len(first.encode()) <= 16_000 and "--page 2" in first
    assert len(json.loads(skill("report", "list.txt", "--format", "json").stdout)["findings"]) >= 3000
    with open(tmp_path / "whole.md", "wb") as file:
        command = skill.command("report", "list.txt", "--format", "md")
        subprocess.run(command, stdout=file, env=skill.env, cwd=tmp_path, check=True)
    assert "package-2999" in (tmp_path / "whole.md").read_text()


@pytest.mark.parametrize("seed", range(8))
def test_no_page_or_cut_passes_the_limit_and_pages_lose_no_row(seed):
    chance = random.Random(seed)

    def text():
        return chance.choice(["a ", "`", "\u202e", "\U000e0001", "|*", "\u6f22"]) * chance.choice(
            [1, 5, 40, 40, 3000]
        )

    def blocks(section):
        rows = [(f"row{section}x{n}x", text(), text()) for n in range(chance.randrange(25))]
        return [
            Paragraph(text()),
            Table(("A", "B", "C"), rows),
            Verbatim(text()),
            Names([text()]),
            Facts([("a", text())]),
        ]

    document = Document(text(), blocks(0), [Section(text(), blocks(n)) for n in (1, 2)])
    format = chance.choice(["text", "md"])
    assert paging.fits(paging.cut(document, format, "It is cut."), format)
    pages = paging.pages(document, format)
    assert all(paging.fits(each, format) for each in pages)
    rows = re.findall(r"row\d+x\d+x", "".join(formats.render(each, format) for each in pages))
    assert rows == re.findall(r"row\d+x\d+x", formats.render(document, format))


def _chopped(text, width):
    return [text[at : at + width] for at in range(0, len(text), width)]


_MEMORIES = {
    "wrapped": lambda record, width: textwrap.fill(record, width),
    "wrapped at spaces": lambda record, width: textwrap.fill(record, width, break_long_words=False),
    "chopped": lambda record, width: "\r\n".join(_chopped(record, width)),
    "chopped and trimmed": lambda record, width: "\n".join(map(str.rstrip, _chopped(record, width))),
    "quoted": lambda record, width: textwrap.indent(textwrap.fill(record, width), "> "),
    "fenced": lambda record, width: (
        f"# Harness baseline\n\n```json\n{textwrap.fill(record, width)}\n```\nSaved."
    ),
    "labelled": lambda record, width: f"harness baseline (2026-07-01): {record} (keep exactly)",
    "in JSON": lambda record, width: json.dumps({"key": "baseline", "value": record}),
    "indented": lambda record, width: (
        f"Baseline:\n{json.dumps(json.loads(record), indent=2, sort_keys=True)}"
    ),
}


@pytest.fixture(scope="module")
def record(tmp_path_factory, twin):
    inspector = Inspector(tmp_path_factory.mktemp("record"))
    snapshot = inspector.capture("--python", twin, "--tools", "-", stdin=json.dumps(studio.OBSERVATIONS))
    return compact.dump(snapshot).strip()


@pytest.mark.parametrize("memory", _MEMORIES)
def test_a_record_survives_an_agents_memory_and_an_edit_does_not(tmp_path, record, memory):
    path, original = tmp_path / "remembered.txt", compact.parse(json.loads(record))
    for width in (60, 72, 80, 100, 120, 200):
        path.write_text(_MEMORIES[memory](record, width))
        assert load(str(path)).findings == original.findings
    path.write_text(_MEMORIES[memory](record.replace("pandas=", "pandas=1"), 80))
    with pytest.raises(InputError, match="fails its checksum"):
        load(str(path))


def test_two_records_in_one_text_are_refused(tmp_path, record):
    (tmp_path / "both.txt").write_text(f"June: {record}\nJuly: {record}\n")
    with pytest.raises(InputError, match="one record at a time"):
        load(str(tmp_path / "both.txt"))
