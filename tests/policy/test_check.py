import json
import re

import jsonschema
import pytest
import yaml
from cyclonedx.model.bom import Bom
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from junitparser import JUnitXml

from harness_probes.model import observed
from tests.support import rigs
from tests.support.files import distribution, write_tree
from tests.support.snapshots import make, save

BASE = {"python.runtime": "3.12.9", "python.package:a": "1.0"}


def test_junit_is_read_by_another_parser_and_agrees_with_the_exit_code(inspector, tmp_path):
    save(tmp_path / "s.json", make({**BASE, "python.package:a": "<\x1b&\ud800"}, skipped=["tool:"]))
    policy = "python: 3.12\npackages: {forbid: [a]}\ntools: {require: [t]}\nwarn: {python: 3.13}"
    found = inspector.json("check", "-", "--snapshot", "s.json", "--junit", "r.xml", stdin=policy, code=1)
    (suite,) = JUnitXml.fromfile(str(tmp_path / "r.xml"))
    assert [[type(each).__name__ for each in case.result] for case in suite] == [
        [],
        ["Failure"],
        ["Error"],
        ["Skipped"],
    ]
    assert found["summary"] == {"fail": 1, "unverified": 1, "warning": 1, "pass": 1, "skip": 0}
    assert (
        "Left out."
        in inspector("check", "-", "--snapshot", "s.json", stdin="tools: {forbid: [t]}", code=3).stdout
    )


@pytest.mark.parametrize(
    ("now", "more", "code"),
    [
        (make(BASE), [], 0),
        (make({**BASE, "python.package:b": "1"}), [], 1),
        (make({**BASE, "python.package:b": "1"}), ["--ignore", "*:b"], 0),
        (make(BASE, skipped=["python.package:"]), [], 3),
    ],
)
def test_drift_from_a_baseline_fails(inspector, tmp_path, now, more, code):
    baseline, snapshot = save(tmp_path / "old.json", make(BASE)), save(tmp_path / "new.json", now)
    inspector(
        "check", "-", "--snapshot", snapshot, "--baseline", baseline, *more, stdin="python: 3.12", code=code
    )


def test_an_edited_snapshot_passes_nothing(inspector, tmp_path):
    path = save(tmp_path / "s.json", make(BASE))
    path.write_text(path.read_text().replace("3.12.9", "3.13.0"))
    assert "edited" in inspector("check", "-", "--snapshot", path, stdin="python: 3.13", code=1).stdout


def complaints(inspector, python):
    found = inspector.json(
        "check",
        "-",
        "--python",
        python,
        "--only",
        "python,runtime",
        stdin="packages: {consistent: true}",
        code=None,
    )
    ours = {
        re.match(r"([\w.-]+).*, for (\S+)", each["expected"]).groups()
        for each in found["rules"]
        if each["status"] != "pass"
    }
    pips = re.findall(
        r"(\S+) \S+ (?:requires|has requirement) ([\w.-]+)", rigs.pip(python, "check", check=False).stdout
    )
    return {(needed.lower().replace("_", "-"), by) for needed, by in ours}, {
        (needed, by) for by, needed in pips
    }


def test_consistent_agrees_with_pip_check(inspector, bare_python):
    requires = [
        "b>=2",
        "absent",
        'winonly; os_name == "nt"',
        'extra-only; extra == "x"',
        "pre>=1.0",
        'old; python_version < "3"',
    ]
    files = distribution("a", "1", *(f"Requires-Dist: {each}" for each in requires))
    write_tree(
        rigs.site_packages(bare_python), {**files, **distribution("b", "1"), **distribution("pre", "2.0rc1")}
    )
    ours, pips = complaints(inspector, bare_python)
    assert ours == pips == {("b", "a"), ("absent", "a")}


def test_on_the_twin_consistent_agrees_with_pip_and_the_starter_policy_passes(inspector, tmp_path, twin):
    ours, pips = complaints(inspector, twin)
    assert ours == pips
    inspector(
        "capture", "--python", twin, "--tools", "-", stdin='{"tools": ["no", "a*"], "skills": ["1.10"]}'
    )
    inspector("policy", "init", "--snapshot", "latest", "--out", "policy.yaml")
    assert inspector.json("check", "policy.yaml", "--snapshot", "latest")["summary"]["pass"] > 20
    jsonschema.validate(
        yaml.safe_load((tmp_path / "policy.yaml").read_text()),
        json.loads(inspector("schema", "policy").stdout),
    )
    assert "exists" in inspector.error("policy", "init", "--out", "policy.yaml")


def test_cyclonedx_is_accepted_by_the_reference_library(inspector, tmp_path):
    packages = [
        observed(
            "system.package:libstdc++6:i386",
            "1:12.2-14",
            manager="dpkg",
            architecture="i386",
            sourcePackage="gcc-12",
            sourceVersion="12.2-14",
        ),
        observed("system.package:bash", "2:5.1-9", manager="rpm"),
    ]
    snapshot = make(
        {
            **BASE,
            **{each.id: each for each in packages},
            "system.npm:@a/b": "1.0.0",
            "system.conda:openssl": "3.5.4",
            "runtime.distribution": "debian 12",
        }
    )
    text = inspector("report", save(tmp_path / "s.json", snapshot), "--format", "cyclonedx").stdout
    assert JsonStrictValidator(SchemaVersion.V1_5).validate_str(text) is None
    urls = [each.purl for each in Bom.from_json(json.loads(text)).components if each.purl]
    assert "gcc-12@12.2-14" in [each.qualifiers.get("upstream") for each in urls]
    assert {
        (each.type, each.namespace, each.name, each.version, each.qualifiers.get("epoch")) for each in urls
    } == {
        ("pypi", None, "a", "1.0", None),
        ("deb", "debian", "libstdc++6", "1:12.2-14", None),
        ("rpm", "debian", "bash", "5.1-9", "2"),
        ("conda", None, "openssl", "3.5.4", None),
        ("npm", "@a", "b", "1.0.0", None),
    }
