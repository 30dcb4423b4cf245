import os
import time
from contextlib import suppress
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from harness_inspector.commands.opening import open_snapshot
from harness_inspector.errors import InputError
from harness_inspector.reports.formats import Renditions
from harness_inspector.snapshot.formats import native
from harness_inspector.snapshot.model import TIME_FORMAT
from harness_inspector.store import folder
from tests.support.files import write_tree
from tests.support.rigs import ROOT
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
        "latest": 3, "previous": 2, "twice": 2, "baseline": 1, "first|<b>": 0, "2020-03-01": 0, "7d": 2, "1h": 3,
        "2020-04-01T090000Z": 2, "2020-04-01T08:00:00Z": 1, SNAPSHOTS[1].fingerprint[7:13]: 1, SNAPSHOTS[0].fingerprint: 0,
    }  # fmt: skip
    for reference, index in references.items():
        assert inspector.json("report", reference)["capturedAt"] == SNAPSHOTS[index].captured_at, reference
    assert "2020-04-01T08:00:00Z" in inspector("baseline").stdout


def test_an_ambiguous_or_unknown_reference_lists_the_candidates(inspector, store):
    message = inspector.error("diff", "2020-04-01", "latest")
    assert "2020-04-01T080000Z" in message and "2020-04-01T090000Z" in message and "2020-03" not in message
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
    assert counts == [None, {"added": 1}, {"no-longer-verified": 2}, {"removed": 1, "changed": 1}]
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


def conflicted(text):
    first, rest = text.split("\n", 1)
    return f"{first}\n<<<<<<< HEAD\n{rest}=======\n{rest}>>>>>>> origin/main\n"


DAMAGE = {
    "an empty file": lambda text: "",
    "merge conflict": conflicted,
    "newer format": lambda text: text.replace("inspector/1", "inspector/2"),
    "truncated": lambda text: text[:-40],
    "an empty JSON object": lambda text: "{}",
}


def file_all(store, *snapshots):
    for each in snapshots:
        contents = {format: Renditions(each).render(format) for format in ("json", "md")}
        path, _ = folder.add(str(store), each.captured_at, contents)
    return Path(path)


def opened(reference, store):
    return open_snapshot(reference, str(store)).captured_at


@pytest.mark.parametrize(("cause", "damage"), DAMAGE.items())
def test_a_damaged_newest_file_never_gives_way_to_an_older_one(inspector, tmp_path, cause, damage):
    store = tmp_path / "harness-snapshots"
    older = make({"tool:a": True}, at="2020-05-01T08:00:00Z", label="nightly")
    newest = file_all(
        store, SNAPSHOTS[0], older, make({"tool:a": True}, at="2020-05-01T09:00:00Z", label="nightly")
    )
    inspector("baseline", "2020-03")
    newest.write_text(damage(newest.read_text()))
    message = inspector.error("diff", "baseline", "latest")
    assert newest.name in message and cause in message
    for reference in ("1h", "nightly", "2020-05-01", older.fingerprint[7:15], newest.stem):
        with pytest.raises(InputError, match=newest.stem):
            opened(reference, store)
    with suppress(InputError):
        assert opened("previous", store) == older.captured_at
    for reference in ("baseline", "first|<b>", "2020-03", SNAPSHOTS[0].fingerprint, "2020-03-01T080000Z"):
        assert opened(reference, store) == SNAPSHOTS[0].captured_at


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_older_damage_and_unrelated_files_are_in_nobodys_way(tmp_path, damage):
    oldest = file_all(tmp_path, SNAPSHOTS[0])
    oldest.write_text(damage(oldest.read_text()))
    file_all(tmp_path, *SNAPSHOTS[2:])
    write_tree(tmp_path, {"z.json": "{", "empty.json": "", "package.json": "{}", "2099-notes.md": "x"})
    for reference, index in {"latest": 3, "previous": 2, "7d": 2, "twice": 2, "2020-04": 2}.items():
        assert opened(reference, tmp_path) == SNAPSHOTS[index].captured_at


def test_a_damaged_snapshot_under_another_name_is_placed_by_what_is_left_of_it(tmp_path):
    file_all(tmp_path, SNAPSHOTS[1])
    (tmp_path / "old.json").write_text(conflicted(native.dump(SNAPSHOTS[0])))
    assert opened("latest", tmp_path) == SNAPSHOTS[1].captured_at
    for text in (conflicted(native.dump(SNAPSHOTS[2])), '{"format": "harness-inspector/2"}'):
        (tmp_path / "ours.json").write_text(text)
        with pytest.raises(InputError, match=r"ours\.json"):
            opened("latest", tmp_path)


def test_an_edited_time_does_not_move_a_file_back(tmp_path):
    newest = file_all(tmp_path, *SNAPSHOTS[:2])
    newest.write_text(newest.read_text().replace("2020-04", "2019-04"))
    assert opened("latest", tmp_path) == "2019-04-01T08:00:00Z"


def test_a_capture_that_kept_no_snapshot_is_still_the_latest(inspector, tmp_path):
    file_all(tmp_path / "harness-snapshots", *SNAPSHOTS[:2])
    inspector("capture", "--only", "runtime", "--formats", "md")
    for reference in ("latest", "previous"):
        assert "--formats without json" in inspector.error("report", reference)
    assert inspector.json("report", "twice")["capturedAt"] == SNAPSHOTS[1].captured_at
    inspector("capture", "--only", "runtime", "--label", "whole")
    assert inspector.json("report", "latest")["label"] == "whole"


def test_captures_keep_their_order_after_the_clock_went_back(inspector, tmp_path, monkeypatch):
    store = tmp_path / "harness-snapshots"
    file_all(store, SNAPSHOTS[0], make({}, at="2099-01-01T00:00:00Z", label="ahead"))
    assert "dated in the future" in inspector("report", "latest").stderr
    for label in ("one", "two"):
        assert "clock is or was wrong" in inspector("capture", "--only", "runtime", "--label", label).stderr
    assert [each["label"] for each in inspector.json("history")][1:] == ["ahead", "one", "two"]
    for now in (folder.now(), "2099-01-02T00:00:00Z"):
        monkeypatch.setattr(folder, "now", lambda now=now: now)
        assert [open_snapshot(each, str(store)).label for each in ("previous", "latest")] == ["one", "two"]
    assert folder.place_for_new(str(store), now).stem(now) == "2099-01-02T000000Z"


def test_a_file_from_the_future_that_was_not_the_last_written_is_not_taken_for_the_latest(tmp_path):
    os.utime(file_all(tmp_path, make({}, at="2099-01-01T00:00:00Z")), (0, 0))
    file_all(tmp_path, SNAPSHOTS[3])
    with pytest.raises(InputError, match="order is not known"):
        opened("latest", tmp_path)


def test_a_conflicted_baseline_is_named_and_can_be_set_again(inspector, store):
    (store / "baseline.txt").write_text("<<<<<<< HEAD\na.json\n=======\nb.json\n>>>>>>> origin/main\n")
    assert "merge conflict" in inspector.error("report", "baseline")
    inspector("baseline", "latest")
    assert inspector.json("report", "baseline")["capturedAt"] == YESTERDAY


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_index_without_its_end_marker_keeps_the_notes_below(inspector, tmp_path, newline):
    file_all(tmp_path / "harness-snapshots", SNAPSHOTS[0])
    inspector("baseline", "latest")
    index = tmp_path / "harness-snapshots" / "index.md"
    notes = "| 2020-01-01T00:00:00Z | our own row |\n\nOur notes.\n"
    index.write_text(index.read_text().partition("<!-- end")[0] + notes, newline=newline)
    for _ in range(2):
        inspector("baseline", "latest")
    assert index.read_text().endswith(f"index -->\n\n{notes}") and index.read_text().count("[json]") == 1


def test_history_knows_a_package_by_its_import_name(inspector):
    inspector("capture", "--snapshot", ROOT / "examples/snapshots/after.json")
    assert [each["id"] for each in inspector.json("history", "docx")] == ["python.package:python-docx"]
