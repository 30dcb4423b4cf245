import json
import subprocess

import jsonschema
import pytest

from tests.support.snapshots import explorer_file

REAL = "copilot-studio-2026-07-14.explorer.json"


def changes(inspector, old, new):
    (inspector.folder / "old").write_text(old)
    found = inspector.json("diff", "old", "-", "--fail-on", "never", stdin=new)
    return {each["id"]: each["kind"] for each in found["changes"]}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (explorer_file(), explorer_file(machine="aarch64"), {"runtime.architecture": "changed"}),
        (explorer_file(agent="skipped"), explorer_file([], ["tool:a"]), {"tool:a": "newly-observed"}),
        (
            explorer_file([], ["tool:a", "skill:s"]),
            explorer_file([], ["tool:b"]),
            {"tool:a": "removed", "tool:b": "added", "skill:s": "no-longer-verified"},
        ),
        (
            explorer_file([], [("runtime.network:https", "available", True)]),
            explorer_file([], [("runtime.network:https", "restricted", False)]),
            {"runtime.network:https": "changed"},
        ),
        (
            explorer_file([("a", "1")]),
            explorer_file([("a", "1"), ("a", "2")]),
            {"python.package:a": "no-longer-verified"},
        ),
        (explorer_file([], ["tool:a"]), explorer_file([], ["tool:{'name': 'a', 'key': 'CANARY'}"]), {}),
    ],
    ids=["architecture", "no-observations", "omitted-key", "restricted", "listed-twice", "tool-as-object"],
)
def test_its_snapshots_are_compared_for_what_they_show(inspector, old, new, expected):
    assert changes(inspector, old, new) == expected


def test_its_own_fingerprint_is_checked_and_filing_does_not_launder_an_edit(inspector):
    good = explorer_file([("a", "1.2")])
    inspector("verify", "-", stdin=good)
    inspector("capture", "--snapshot", "-", stdin=good.replace("1.2", "1.3"))
    assert "edited" in inspector("verify", "latest", code=1).stdout
    assert "Upgrade" in inspector.error("verify", "-", stdin=good.replace('"1.0"', '"2.0"'))


def test_the_real_capture_differs_from_the_twin_by_the_two_packages_that_it_lacks(inspector, shared, twin):
    inspector("verify", shared / REAL)
    found = inspector.json("diff", shared / REAL, "--python", twin, code=1)["changes"]
    came_or_went = {
        each["id"]: each["kind"]
        for each in found
        if each["kind"] in ("added", "removed") or "python.package:" in each["id"]
    }
    assert came_or_went == {"python.package:dracarys": "removed", "python.package:noto-cjk-fonts": "removed"}


def test_the_real_capture_comes_back_out_with_its_own_fingerprint(inspector, shared):
    exported = json.loads(inspector("report", shared / REAL, "--format", "explorer").stdout)
    assert exported["fingerprint"] == json.loads((shared / REAL).read_text())["fingerprint"]
    jsonschema.validate(exported, json.loads((shared / "explorer-snapshot.schema.json").read_text()))
    assert len(inspector("report", shared / REAL, "--format", "compact").stdout.encode()) < 4000


@pytest.mark.parametrize("tools", [[], ["--tools", "seen.json"]])
def test_its_scripts_take_our_export_for_their_own_capture(
    inspector, tmp_path, twin, explorer_scripts, tools
):
    def script(name, *arguments):
        command = [twin, "-B", explorer_scripts / f"{name}.py", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=inspector.env)

    (tmp_path / "seen.json").write_text(
        '{"tools": ["bash"], "skills": ["pdf"], "mcpTools": [{"server": "s", "tool": "t"}]}'
    )
    script("capture_snapshot", "--out", "theirs.json", *tools)
    inspector("capture", "--python", twin, *tools)
    inspector("report", "latest", "--format", "explorer", "--out", "ours.json")
    compared = json.loads(script("compare_snapshots", "theirs.json", "ours.json"))
    assert compared["identical"] and not any(value for value in compared.values() if isinstance(value, list))
    for name in ("generate_markdown_report", "generate_html_report", "generate_library_inventory"):
        assert b"95" in script(name, "ours.json")
