import json

import pytest

from harness_inspector.snapshot.formats import native
from tests.support import rigs
from tests.support.files import distribution, write_tree
from tests.support.snapshots import make, save

BASE = {"python.package:a": "1.0", "python.package:b": "1.0", "host.kernel": "6.1", "tool:t": True}
EDITED = native.dump(make(BASE)).replace('"1.0"', '"1.1"')


@pytest.mark.parametrize(
    ("new", "codes"),
    [
        (make(BASE), (0, 0, 0)),
        (make({**BASE, "python.package:a": "1.1"}), (1, 0, 1)),
        (make({**BASE, "python.package:a": "0.9"}), (1, 1, 1)),
        (make({**BASE, "python.package:a": "1.0ubuntu1"}), (1, 3, 1)),
        (make({"host.kernel": "6.1", "tool:t": True}, covers=["python.package:"]), (1, 1, 1)),
        (make({**BASE, "host.kernel": "6.2"}), (0, 0, 1)),
        (make(BASE, skipped=["tool:"]), (3, 3, 3)),
        (make({**BASE, "skill:new": True}), (0, 0, 0)),
    ],
    ids=["same", "upgrade", "downgrade", "incomparable", "removed", "host", "skipped", "newly-observed"],
)
def test_exit_codes(inspector, tmp_path, new, codes):
    save(tmp_path / "old.json", make(BASE))
    save(tmp_path / "new.json", new)
    for fail_on, code in zip(("any", "breaking", "host", "never"), (*codes, 0), strict=True):
        inspector("diff", "old.json", "new.json", "--fail-on", fail_on, code=code)


@pytest.mark.parametrize("text", [EDITED, native.dump(make(BASE)).replace('"fingerprint"', '"gone"')])
def test_an_edited_file_is_never_identical_even_to_itself(inspector, tmp_path, text):
    (tmp_path / "x.json").write_text(text)
    found = inspector.json("diff", "x.json", "x.json", code=1)
    assert not found["identical"] and found["new"]["edited"]
    shown = inspector("diff", "x.json", "x.json", code=1).stdout
    assert "edited" in shown and "Identical" not in shown
    for format in ("compact", "explorer"):
        assert "edited" in inspector.error("report", "x.json", "--format", format)


def test_json_has_the_contract_and_the_path_that_changed(inspector, tmp_path):
    save(tmp_path / "old.json", make({**BASE, "new.probe": {"a": {"b": 1, "c": 2}}}))
    save(
        tmp_path / "new.json", make({**BASE, "new.probe": {"a": {"b": 1, "c": 3}}, "python.package:a": "2.0"})
    )
    first, second = inspector.json("diff", "old.json", "new.json", code=1)["changes"]
    assert first == {
        "id": "python.package:a",
        "kind": "changed",
        "from": "1.0",
        "to": "2.0",
        "breaking": True,
        "why": "major upgrade",
    }
    assert second["paths"] == [{"path": "a.c", "kind": "changed", "from": 2, "to": 3}]
    assert "a.c" in inspector("diff", "old.json", "new.json", "--markdown", code=1).stdout
    ignoring = inspector(
        "diff", "old.json", "new.json", "--ignore", "python.*", "--ignore", "new.pro?e"
    ).stdout
    assert "2 ignored" in ignoring and "Identical" not in ignoring


def test_markdown_fits_in_a_pull_request_comment(inspector, tmp_path):
    for name, word in (("old", "one"), ("new", "two")):
        save(tmp_path / name, make({f"tool.description:{n}": f"{word} line\n" * 50 for n in range(2000)}))
    comment = inspector("diff", "old", "new", "--format", "md", code=1).stdout
    assert len(comment) < 65536 and "2,000 changed" in comment and "more, which" in comment


def test_with_no_new_it_looks_again_in_the_same_way_and_runs_nothing(inspector, tmp_path, bare_python):
    inspector("capture", "--python", bare_python, "--only", "python", "--out", "old.json")
    assert inspector.json("diff", "old.json")["changes"] == []
    write_tree(
        rigs.site_packages(bare_python),
        {**distribution("new", "1.0"), "x.pth": f"import os; os.mkdir('{tmp_path}/ran')"},
    )
    (change,) = inspector.json("diff", "old.json", code=1)["changes"]
    assert (change["id"], change["kind"]) == ("python.package:new", "added")
    assert not (tmp_path / "ran").exists() and not (tmp_path / "harness-snapshots").exists()


def test_a_command_named_in_a_snapshot_is_not_run(inspector, tmp_path):
    snapshot = make(BASE)
    snapshot.target = {"kind": "via", "name": "ssh"}
    assert "Give --via again" in inspector.error("diff", save(tmp_path / "old.json", snapshot))


def test_a_compact_record_shows_a_bump_and_knows_a_bad_copy(inspector, tmp_path):
    save(tmp_path / "old.json", make(BASE))
    save(tmp_path / "new.json", make({**BASE, "python.package:a": "1.1"}))
    record = inspector("report", "old.json", "--format", "compact").stdout
    rewrapped = json.dumps(json.loads(record), indent=2, sort_keys=True).replace("a=1.0 ", "a=1.0  \\n")
    for sides, values in ((["-", "new.json"], ["1.0", "1.1"]), (["new.json", "-"], ["1.1", "1.0"])):
        (change,) = inspector.json("diff", *sides, stdin=rewrapped, code=1)["changes"]
        assert [change["from"], change["to"]] == values
    assert "host facts" in json.loads(record)["leftOut"]
    mangled = record.replace(" b=1.0", "")
    assert "checksum" in inspector.error("diff", "-", "new.json", stdin=mangled)
    assert "mangled" in inspector("verify", "-", stdin=mangled, code=1).stdout
