"""Input past a stated limit is refused, within a cap on memory and processor time."""

import gzip
import json

import pytest

from harness_inspector.errors import InputError
from harness_inspector.snapshot.formats import native
from harness_probes.hosts.files import MIB
from tests.support import archives
from tests.support.cli import need
from tests.support.snapshots import make, save

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
REFERENCE = ["--snapshot", "copilot-studio"]


def endless_entries():
    header = archives.tar({"usr/a": ""})[:512]
    return gzip.compress(header * 10_001, 1) * 100 + gzip.compress(bytes(1024))


@pytest.mark.parametrize(
    ("arguments", "content", "limit"),
    [
        (["report", "/dev/zero"], bytes, "128 MiB"),
        (["capture", "--tools", "/dev/zero"], bytes, "32 MiB"),
        (["check", "/dev/zero"], bytes, "2 MiB"),
        (["fit", "x.py", *REFERENCE], lambda: bytes(5 * MIB), "4 MiB"),
        (["report", "x"], lambda: b"[" * MIB, "100 levels"),
        (["capture", "--tools", "x"], lambda: b'{"tools":' + b"[" * 101 + b"]" * 101 + b"}", "100 levels"),
        (["check", "x"], lambda: b"a: " + b"[" * MIB, "100 levels"),
        (["check", "x"], lambda: b"a: &a [*a]", "100 levels"),
        (["check", "x"], LAUGHS.encode, "100,000 values"),
        (["capture", "--catalog", "x"], LAUGHS.encode, "100,000 values"),
        (["capture", "--root", "x"], endless_entries, "1,000,000 entries"),
        (["fit", "x.zip", *REFERENCE], lambda: b"PK\x01\x02" * 30_000, "20,000 files"),
    ],
)
def test_refusal(inspector, tmp_path, arguments, content, limit):
    for name in {"x", "x.py", "x.zip"} & set(arguments):
        (tmp_path / name).write_bytes(content())
    assert limit in inspector.error(*arguments, wrap=[need("prlimit"), f"--data={300 * MIB}", "--cpu=60"])


def test_what_is_at_a_limit_is_read_saved_and_compared(inspector, tmp_path):
    schema = {}
    for _ in range(94):
        schema = {"items": schema}
    schema = {"properties": {"a": schema}}
    for kind in ("string", "number"):
        text = json.dumps({"tools": [{"name": "deep", "parameters": schema}]}).replace(
            "{}", f'{{"type": "{kind}"}}'
        )
        inspector("capture", "--only", "agent", "--tools", "-", stdin=text)
    assert inspector.json("diff", "previous", "latest", code=1)["changes"][0]["breaking"]


def test_an_alias_bomb_in_a_skill_is_that_skills_problem(inspector, tmp_path):
    (tmp_path / "SKILL.md").write_text(f"---\nname: bomb\n{LAUGHS}---\n")
    assert (
        "limit"
        in inspector.capture("--only", "agent", "--skills-dir", ".").detail("skill:bomb", "problems")[0]
    )


@pytest.mark.parametrize(
    ("id", "key", "value"),
    [
        ("python.package:a", "imports", 3),
        ("python.package:a", "imports", ["a", 3]),
        ("python.environment:/a", "imports", []),
        ("system.conda:a", "shadowed", [{"version": 3}]),
        ("skill.instructions:a", "sections", [{"heading": "a"}]),
        ("runtime.user:root", "uid", "0"),
        ("system.binary:a", "since", True),
    ],
)
def test_a_detail_of_the_wrong_type_is_named(inspector, tmp_path, id, key, value):
    snapshot = make({id: "1"})
    snapshot.findings[0].details[key] = value
    assert f'"{key}" of {id}' in inspector.error("report", save(tmp_path / "x.json", snapshot))


def test_a_tool_list_that_triples_in_size_is_still_read_back(inspector, tmp_path, bare_python):
    tools = [{"name": f"t{n}", "description": "\xe9" * 1500} for n in range(8000)]
    (tmp_path / "t.json").write_text(json.dumps({"tools": tools}, ensure_ascii=False), encoding="utf-8")
    inspector("capture", "--only", "agent", "--python", bare_python, "--tools", "t.json", "--out", "s.json")
    assert (tmp_path / "s.json").stat().st_size > 64 * MIB
    assert "intact" in inspector("verify", "s.json").stdout


def test_a_snapshot_that_could_not_be_read_is_not_written(monkeypatch):
    monkeypatch.setattr(native, "SIZE_LIMIT", MIB)
    with pytest.raises(InputError, match="larger than the limit of 1 MiB, so it is not written"):
        native.dump(make({"tool.description:a": "\xe9" * (MIB // 6)}))
