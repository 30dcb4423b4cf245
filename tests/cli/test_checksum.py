import hashlib
import json

import pytest

from harness_inspector import __version__
from harness_inspector.snapshot import loading
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.formats import native
from harness_probes.model import observed, unverified
from tests.support import rigs
from tests.support.snapshots import explorer_file, make

FIRST_RELEASE = rigs.ROOT / "tests" / "fixtures" / "snapshot-1.json"


def written():
    findings = [observed("tool:caf\xe9", True, z=1, a=[2.5]), unverified("tool:unseen", "Not read.")]
    snapshot = make({each.id: each for each in findings}, skipped=["python.package:"], label="a")
    snapshot.tool = {"version": __version__}
    return native.dump(snapshot)


def edited(edit):
    data = json.loads(written())
    edit(data)
    return json.dumps(data)


EDITS = {
    "an unverified finding is deleted": lambda data: data["findings"].pop(),
    "a probe is made complete": lambda data: data["probes"][0].update(outcome="complete"),
    "details": lambda data: data["findings"][0]["details"].update(z=2),
    "a reason": lambda data: data["findings"][1].update(reason="Fine."),
    "the label": lambda data: data.update(label="b"),
    "the time": lambda data: data.update(capturedAt="2027-01-03T09:30:00Z"),
    "the target": lambda data: data.update(target={"kind": "image"}),
    "the version": lambda data: data.update(tool={"version": "0.1.0"}),
    "a key is added": lambda data: data.update(approved=True),
    "the checksum is removed": lambda data: data.pop("checksum"),
    "the checksum is emptied": lambda data: data.update(checksum=None),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_any_edit_shows(edit):
    assert "checksum" in tampering(loading.parse(edited(edit).encode(), "x"))


@pytest.mark.parametrize(
    "text",
    [
        written().replace('"skipped"', '"complete"'),
        edited(lambda data: (data.pop("checksum"), data["findings"].pop())),
    ],
    ids=["in place", "with its checksum removed"],
)
def test_an_edit_counts_everywhere_and_no_copy_launders_it(inspector, tmp_path, text):
    (tmp_path / "x.json").write_text(text)
    inspector("capture", "--snapshot", "x.json", "--label", "new")
    inspector("report", "x.json", "--out", "copy.json")
    for reference in ("x.json", "new", "copy.json"):
        assert "edited: its checksum" in inspector("verify", reference, code=1).stdout
    assert "changed after capture" in inspector("diff", "x.json", "x.json", code=1).stdout
    assert "edited after capture" in inspector.error("report", "x.json", "--format", "compact")
    assert inspector.json("history")[0]["edited"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_real_capture_survives_layout_key_order_and_encoding(inspector, tmp_path, encoding):
    data = json.loads(inspector("capture", "--out", "-").stdout)
    text = json.dumps(data, indent=4, ensure_ascii=False, sort_keys=True).replace("\n", "\r\n")
    (tmp_path / "x.json").write_bytes(text.encode(encoding))
    assert "the whole file matches" in inspector("verify", "x.json").stdout
    assert inspector.json("report", "x.json")["checksum"] == data["checksum"]


def test_another_spelling_of_the_time_is_no_edit():
    text = written().replace("09:30:00Z", "10:30:00+01:00")
    assert tampering(loading.parse(text.encode(), "x")) is None


def test_anyone_can_work_the_checksums_out():
    text = written()
    data = json.loads(text)
    stated = [data.pop(key) for key in ("checksum", "textChecksum")]
    hashed = [
        json.dumps(data, sort_keys=True, separators=(",", ":")),
        text.partition(',\n  "textChecksum"')[0],
    ]
    assert stated == ["sha256:" + hashlib.sha256(each.encode()).hexdigest() for each in hashed]


def test_a_new_label_keeps_a_snapshot_intact_and_is_filed_once(inspector, tmp_path):
    (tmp_path / "x.json").write_text(written())
    for _ in range(2):
        inspector("capture", "--snapshot", "x.json", "--label", "new")
    (filed,) = (tmp_path / "harness-snapshots").glob("*.json")
    assert "the whole file matches" in inspector("verify", "new").stdout
    assert loading.load(filed).label == "new"


def test_a_file_of_the_first_release_stays_as_it_is_and_verify_says_what_it_cannot_check(inspector):
    assert inspector("report", FIRST_RELEASE, "--format", "json").stdout == FIRST_RELEASE.read_text()
    inspector("capture", "--snapshot", FIRST_RELEASE, "--label", "new")
    for reference in (FIRST_RELEASE, "new"):
        assert "label and time were not checked" in inspector("verify", reference).stdout


def test_a_snapshot_from_another_format_has_a_checksum_once_it_is_ours():
    text = native.dump(loading.parse(explorer_file([("a", "1")]).encode(), "x"))
    assert tampering(loading.parse(text.encode(), "x")) is None
    assert tampering(loading.parse(text.replace("07:27", "08:27").encode(), "x"))
