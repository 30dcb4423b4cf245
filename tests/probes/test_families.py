"""The table of families is the one place that knows ids."""

import ast

from harness_probes import families
from harness_probes.agent.harness import _SIGNS
from harness_probes.registry import PROBES
from tests.support.rigs import ROOT


def test_each_probe_covers_rows_of_the_table_and_each_row_has_one_probe():
    covered = [cover for probe in PROBES for cover in probe.covers]
    assert sorted(covered) == sorted(families.TABLE) and all(families.TABLE[each] is each for each in covered)


def test_each_id_of_a_capture_has_a_row_and_is_spelled_as_the_row_says(inspector):
    arguments = ("--tools", "-", "--active-safe", "--https-target", "https://127.0.0.1:9/")
    snapshot = inspector.capture(
        *arguments, stdin='{"tools": ["a"], "mcpTools": ["s/t"]}', env={"PATH": "/usr/bin"}
    )
    ids = {each.id for each in snapshot.findings} - {probe.id for probe in PROBES}
    ids |= {families.HARNESS + name for name in _SIGNS}
    assert [id for id in ids if families.of(id) not in families.TABLE or families.spelled(id) != id] == []


def test_no_other_module_spells_an_id():
    found = [
        (path.name, node.value)
        for path in (*ROOT.glob("src/**/*.py"), *ROOT.glob("probes/**/*.py"))
        if path.name not in ("families.py", "registry.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " not in node.value
        if node.value.startswith(tuple(families.TABLE))
    ]
    assert found == []
