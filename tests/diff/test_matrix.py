"""A matrix says what the diffs of its snapshots say."""

import subprocess
import sys
import zipfile
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.diff import matrix
from harness_inspector.diff.compare import compare
from harness_inspector.document import formats
from harness_inspector.reports.matrix_report import report, short_names
from harness_inspector.snapshot.formats.compact import reduced
from harness_probes.model import unverified
from tests.support.snapshots import make, save

IDS = ("python.package:a", "python.package:b", "tool:t", "tool.schema:t", "system.binary:git")
FAMILIES = ("python.package:", "tool:", "tool.schema:", "system.binary:")


@st.composite
def snapshots(draw):
    values = draw(st.dictionaries(st.sampled_from(IDS), st.sampled_from(["1", "2", None])))
    findings = {id: value or unverified(id, "Unreadable.") for id, value in values.items()}
    return make(findings, covers=FAMILIES, skipped=draw(st.sets(st.sampled_from(FAMILIES), max_size=3)))


def built(*each, **options):
    return matrix.build([f"s{number}" for number in range(len(each))], each, **options)


def text(*each, **options):
    return formats.render(report(built(*each, **options)), "text")


@given(snapshots(), snapshots(), st.sampled_from([(), ("tool*",)]), st.booleans())
def test_a_matrix_of_two_agrees_with_their_diff(old, new, ignore, is_compact):
    old = reduced(old) if is_compact else old
    found, diff = built(old, new, ignore=ignore), compare(old, new, ignore)
    assert (found.status, found.identical) == (diff.status(), diff.identical)
    assert {row.id: tuple(cell.value for cell in row.cells) for row in found.differing} == {
        each.id: each.values for each in diff.real_changes
    }
    assert {row.id for row in found.partly_seen} == {each.id for each in diff.changes if not each.is_real}


@given(st.lists(snapshots(), min_size=3, max_size=5))
def test_a_matrix_passes_only_if_every_pair_does(each):
    statuses = {compare(old, new).status() for old, new in combinations(each, 2)}
    found = built(*each)
    assert (found.status == "fail") == ("fail" in statuses)
    assert (found.status == "pass") == (statuses == {"pass"})


def test_one_that_did_not_look_hides_no_difference_and_is_not_absent():
    blind = make({"tool:t": True}, skipped=["python.package:"])
    one, other = (make({"tool:t": True, "python.package:a": version}) for version in "12")
    (row,) = built(one, blind, other, one, make({"tool:t": True}, covers=["python.package:"]), one).differing
    assert [cell.state for cell in row.cells][1:5] == ["unknown", "observed", "observed", "absent"]
    assert row.odd == [2, 4]


def test_the_same_snapshots_are_compared_once():
    assert len(built(*(make({"python.package:a": str(number % 2)}) for number in range(40))).diffs) == 2
    assert len(built(*(make({"python.package:a": str(number)}) for number in range(40))).diffs) == 39


def test_long_families_fold():
    many = make({f"system.binary:p{number}": True for number in range(2000)})
    shown = text(many, many, make({}, covers=["system.binary:"]))
    assert "has 0, 2,000 odd" in shown and "system.binary:p1" not in shown
    shown = text(many, make({}, skipped=["system.binary:"]))
    assert "2,000 programs  has 2,000  not looked at" in shown and "agree" not in shown


def test_tasks_and_what_is_the_same():
    able = make({"python.package:openpyxl": "3", "python.package:a": "1"})
    unable = make({"python.package:a": "1"})
    row = next(line for line in text(able, able, unable).splitlines() if "Edit Excel" in line)
    assert row.split()[-4:] == ["installed", "installed", "missing", "odd"]
    assert [row.id for row in built(able, unable, everything=True).agreeing] == ["python.package:a"]


@pytest.mark.parametrize(
    ("names", "short"),
    [
        ("envs/dev/a.json envs/prod/a.json latest", "dev/a.json prod/a.json latest"),
        ("x/freeze-gpu x/freeze-tpu", "gpu tpu"),
        ("2027-01-02 2027-01-03", "2027-01-02 2027-01-03"),
    ],
)
def test_names_lose_what_they_share(names, short):
    assert short_names(names.split()) == short.split()


def test_an_edited_snapshot_fails_in_every_format(inspector, tmp_path):
    whole = save(tmp_path / "a.json", make({"tool:t": True}))
    (tmp_path / "b.json").write_text(whole.read_text().replace('"sha256:', '"sha256:0', 1))
    inspector("matrix", "a.json", "a.json", "a.json")
    for format in ("text", "md", "html", "json"):
        for _ in range(2):  # the second replaces the first
            inspector("matrix", "a.json", "a.json", "b.json", "--format", format, "--out", "out", code=1)
        shown = (tmp_path / "out").read_text()
        assert "fingerprint does not match" in shown and "snapshots agree" not in shown
    assert "at least two" in inspector.error("matrix", "a.json")


def test_it_runs_from_the_bundle(inspector, tmp_path):
    inspector("skill", "build", "--out", "bundle.zip")
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "skill")
    for version in "12":
        (tmp_path / version).write_text(f"a=={version}\n")
    command = [sys.executable, "-S", next(tmp_path.glob("skill/**/run.py")), "matrix", "1", "1", "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "2 odd" in done.stdout, done.stderr


def test_text_names_the_exceptions_among_many():
    many = [make({"python.package:a": "2" if number == 7 else "1"}) for number in range(20)]
    shown = formats.render(report(built(*many), can_scroll=False), "text")
    assert "python.package:a  1           s7: 2 odd" in shown and "The odd one out: s7 in 1 row." in shown
