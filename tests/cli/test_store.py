import time

import pytest
from markdown_it import MarkdownIt

from harness_inspector.snapshot.model import TIME_FORMAT
from tests.support.snapshots import make, save

YESTERDAY = time.strftime(TIME_FORMAT, time.gmtime(time.time() - 86400))
SNAPSHOTS = [
    make({"python.package:a-b": "1.0"}, at="2020-03-01T08:00:00Z", label="first|<b>"),
    make({"python.package:a-b": "1.0", "python.package:c": "1"}, at="2020-04-01T08:00:00Z", label="twice"),
    make({}, skipped=["python.package:"], at="2020-04-01T09:00:00Z", label="twice"),
    make({"python.package:a-b": "2.0"}, at=YESTERDAY),
]


@pytest.fixture
def store(inspector, tmp_path):
    for snapshot in reversed(SNAPSHOTS):
        inspector("capture", "--snapshot", save(tmp_path / "filed.json", snapshot))
    return tmp_path / "harness-snapshots"


def test_every_kind_of_reference_finds_its_snapshot(inspector, store):
    inspector("baseline", "2020-04-01T08")
    references = {
        "latest": 3, "previous": 2, "baseline": 1, "first|<b>": 0, "2020-03-01": 0, "7d": 2, "1h": 3,
        "2020-04-01T090000Z": 2, "2020-04-01T08:00:00Z": 1, SNAPSHOTS[1].fingerprint[7:13]: 1, SNAPSHOTS[0].fingerprint: 0,
    }  # fmt: skip
    for reference, index in references.items():
        assert inspector.json("report", reference)["capturedAt"] == SNAPSHOTS[index].captured_at, reference
    assert "2020-04-01T08:00:00Z" in inspector("baseline").stdout


def test_an_ambiguous_or_unknown_reference_lists_the_candidates(inspector, store):
    for reference in ("2020-04-01", "twice"):
        message = inspector.error("diff", reference, "latest")
        assert (
            "2020-04-01T080000Z" in message and "2020-04-01T090000Z" in message and "2020-03" not in message
        )
    for reference in ("nightly", "9999w"):
        assert "2020-03-01T080000Z" in inspector.error("diff", reference, "latest")
    assert "no baseline" in inspector.error("diff", "baseline")
    assert "already has a meaning" in inspector.error("capture", "--label", "latest")


def test_previous_needs_two_snapshots(inspector, tmp_path):
    inspector("capture", "--snapshot", save(tmp_path / "x.json", SNAPSHOTS[0]))
    assert "No snapshot matches" in inspector.error("report", "previous")


def test_filing_uses_the_capture_time_and_makes_no_second_copy(inspector, store, tmp_path):
    before = sorted(store.iterdir())
    inspector("capture", "--snapshot", "filed.json")
    assert sorted(store.iterdir()) == before and store / "2020-03-01T080000Z.json" in before


def test_a_baseline_from_elsewhere_is_kept_in_the_store(inspector, tmp_path):
    inspector("baseline", save(tmp_path / "x.json", SNAPSHOTS[0]))
    (tmp_path / "x.json").unlink()
    assert inspector.json("report", "baseline")["fingerprint"] == SNAPSHOTS[0].fingerprint


def test_the_index_is_a_table_of_working_links_that_keeps_other_text(inspector, store):
    index = store / "index.md"
    index.write_text(f"Our notes.\n\n{index.read_text()}\nMore notes.\n")
    inspector("baseline", "latest")
    tokens = MarkdownIt("commonmark").enable("table").parse(index.read_text())
    inline = [child for token in tokens for child in token.children or ()]
    links = [each.attrs["href"] for each in inline if each.type == "link_open"]
    assert sorted(links) == sorted(path.name for path in store.glob("2*"))
    assert [each.type for each in tokens].count("tr_open") == 1 + len(SNAPSHOTS)
    assert {"Our notes.", "More notes.", "first|<b>", "(baseline)"} <= {each.content for each in inline}


def test_history_tells_what_changed_and_one_bad_file_hides_nothing(inspector, store):
    (store / "junk.json").write_text("{")
    cut = store / "2020-04-01T090000Z-2.json"
    cut.write_text((store / "2020-04-01T090000Z.json").read_text()[:-20])
    counts = [step["counts"] for step in inspector.json("history")]
    assert counts == [None, {"added": 1}, {"no-longer-verified": 2}, {"newly-observed": 1}]
    warnings = inspector("history").stderr
    assert "junk.json" in warnings and cut.name in warnings and cut.exists()
    assert inspector.json("report", "latest")["capturedAt"] == YESTERDAY

    for wanted in ("A_b", "python.package:a-b"):
        states = [(each["status"], each["value"]) for each in inspector.json("history", wanted)]
        assert states == [("observed", "1.0"), ("unverified", None), ("observed", "2.0")]
    assert [each["status"] for each in inspector.json("history", "c")] == [
        "absent",
        "observed",
        "unverified",
        "absent",
    ]
    assert "No snapshot in the store has" in inspector.error("history", "nothing")
