import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.snapshot import loading
from harness_inspector.snapshot.formats import native
from tests.support.snapshots import make, save

GOOD = native.dump(make({"python.runtime": "3.12.9", "host.kernel": "6.1", "tool:caf\xe9": True}))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("", "an empty file"),
        (GOOD[:200], "truncated"),
        ("{}", "an empty JSON object"),
        ("[1]", "a JSON list"),
        ("[]", "lists no package"),
        ("# Harness snapshot", "Markdown"),
        ('{"tools": []}', "a tool list"),
        ('{"name": "x"}', "with the keys name"),
        (GOOD.replace("inspector/1", "inspector/2"), "Upgrade harness-inspector"),
        (GOOD.replace('"observed"', '"supported"'), "unknown status"),
        (GOOD.replace('"id": "host.kernel", "status"', '"id": "python.runtime", "status"'), "appears twice"),
        (GOOD.replace("2027-01-02T09:30:00Z", "../../x"), "capture time"),
        ("[" * 100_000, "nested deeper"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_what_is_no_snapshot_is_named(inspector, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "x.json").write_text(content)
    (line,) = inspector.error("report", "./x.json").splitlines()
    assert "x.json" in line and cause in line


@pytest.mark.parametrize(
    ("old", "new"), [("3.12.9", "3.13.0"), ('"6.1"', '"6.2"'), ('"fingerprint"', '"gone"')]
)
def test_an_edit_fails_verify(inspector, tmp_path, old, new):
    (tmp_path / "x.json").write_text(GOOD.replace(old, new))
    assert "edited" in inspector("verify", "x.json", code=1).stdout
    assert "changed after capture" in inspector("report", "x.json").stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_on_windows_is_the_same_snapshot(inspector, tmp_path, encoding):
    text = json.dumps(json.loads(GOOD), indent=4, ensure_ascii=False, sort_keys=True).replace("\n", "\r\n")
    (tmp_path / "x.json").write_bytes(text.encode(encoding))
    assert inspector("report", "x.json", "--format", "json").stdout == GOOD


def test_reading_a_snapshot_needs_neither_pydantic_nor_rich(inspector, tmp_path):
    save(tmp_path / "x.json", make({"python.package:a": "1"}))
    for command in (
        ["diff", "x.json", "x.json"],
        ["report", "x.json"],
        ["report", "x.json", "--format", "md"],
    ):
        imported = inspector(*command, env={"PYTHONPROFILEIMPORTTIME": 1}).stderr.split()
        assert "typer" in imported and not {"pydantic", "rich", "yaml"} & set(imported)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text(), json_values))
def test_any_snapshot_survives_its_file_and_the_order_of_its_findings(values):
    snapshot = make(values)
    assert loading.parse(native.dump(snapshot).encode(), "x") == snapshot
    assert make(dict(reversed(values.items()))).fingerprint == snapshot.fingerprint
