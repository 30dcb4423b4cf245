import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.diff.compare import compare
from harness_inspector.snapshot import loading
from harness_inspector.snapshot.formats import compact
from harness_inspector.snapshot.values import canonical_json, is_host
from harness_probes.model import family, observed, unverified
from tests.support.snapshots import make

FAMILIES = ["python.package:", "tool:", "tool.schema:", "system.binary:", "new.probe:", "host.limit:"]
ids = st.builds(str.__add__, st.sampled_from(FAMILIES), st.sampled_from(["a", "b", "c d=#?!%", "\xe9"]))
values = st.sampled_from(
    [True, False, 1, 1.0, 0, None, "1", "1.0", "2", "", "x y" * 20, [], {"type": "object"}, {"a": 1}, ...]
)


@st.composite
def snapshots(draw):
    drawn = draw(st.dictionaries(ids, values, max_size=12))
    findings = {id: unverified(id, "Why.") if value is ... else value for id, value in drawn.items()}
    return make(findings, covers=FAMILIES, skipped=draw(st.sets(st.sampled_from(FAMILIES), max_size=2)))


def lines(diff):
    return {
        each.id: (each.kind, *map(canonical_json, each.values)) for each in diff.changes + diff.host_changes
    }


def remembered(snapshot):
    return loading.parse(compact.dump(snapshot).encode(), "the record")


@given(snapshots())
def test_a_snapshot_against_itself_or_its_compact_record_is_empty(snapshot):
    for other in (snapshot, remembered(snapshot)):
        diff = compare(snapshot, other)
        assert not lines(diff) and not lines(compare(other, snapshot))
        unread = {probe.id for probe in snapshot.probes if probe.outcome == "skipped"}
        unread |= {each.id for each in snapshot.findings if each.status != "observed"}
        assert diff.identical == all(map(is_host, unread))


@given(snapshots(), snapshots())
def test_swapping_the_sides_mirrors_the_result(old, new):
    pairs = [("added", "removed"), ("newly-observed", "no-longer-verified"), ("changed", "changed")]
    mirror = dict(pairs + [pair[::-1] for pair in pairs])
    forward = lines(compare(old, new))
    assert lines(compare(new, old)) == {
        id: (mirror[kind], to, since) for id, (kind, since, to) in forward.items()
    }


@given(snapshots(), snapshots())
def test_fingerprints_differ_exactly_when_a_line_explains_it(old, new):
    diff = compare(old, new)
    assert bool(diff.changes) == (old.fingerprint != new.fingerprint)
    assert bool(diff.host_changes) == (old.host_fingerprint != new.host_fingerprint)


@given(snapshots(), snapshots())
def test_a_skipped_probe_never_yields_a_real_change(old, new):
    skipped = {probe.id for probe in old.probes + new.probes if probe.outcome == "skipped"}
    for before in (old, remembered(old)):
        assert not [
            each for each in compare(before, new).changes if each.is_real and family(each.id) in skipped
        ]


@given(snapshots(), snapshots())
def test_a_compact_record_finds_the_same_changes_outside_what_it_folds(old, new):
    def kinds(diff):
        return {each.id: each.kind for each in diff.changes if family(each.id) != "system.binary:"}

    assert kinds(compare(remembered(old), new)) == kinds(compare(old, new))


@pytest.mark.parametrize(
    ("id", "old", "new", "breaking"),
    [
        ("python.runtime", "3.12.9", "3.13.0", True),
        ("python.runtime", "3.12.9", "3.12.14", False),
        ("python.runtime", "3.12.9", False, True),
        ("python.implementation", "CPython", "PyPy", True),
        ("runtime.os", "Linux", "Windows", True),
        ("runtime.architecture", "x86_64", "aarch64", True),
        ("runtime.libc", "glibc 2.38", "musl", True),
        ("runtime.libc", "glibc 2.9", "glibc 2.38", False),
        ("runtime.distribution", "debian 12", "debian 13", True),
        ("python.package:a", "1.9", "1.10", False),
        ("python.package:a", "1.0", "1.0rc1", True),
        ("python.package:a", "1.9", "2.0", True),
        ("python.package:certifi", "2026.6.17", "2027.1.1", False),
        ("system.npm:a", "1.0.0", "1.0.0-beta", True),
        ("runtime.network:https", True, False, True),
        ("runtime.network:https", False, True, False),
        ("runtime.filesystem:read-only-root", False, True, True),
        ("runtime.filesystem:read-only-root", True, False, False),
        ("tool.description:a", "Reads.", "Reads a file.", False),
    ],
)
def test_a_changed_value_shows_both_sides_and_whether_it_breaks(id, old, new, breaking):
    (change,) = compare(make({id: old}), make({id: new})).changes
    assert (change.kind, change.values, change.impact.breaking) == ("changed", (old, new), breaking)


def test_a_system_package_is_ordered_by_its_own_manager():
    old, new = (
        make({"system.package:a": observed("system.package:a", each, manager="dpkg")})
        for each in ("1.0", "1.0~1")
    )
    assert compare(old, new).changes[0].why == "downgrade"


def test_what_matters_comes_first():
    old = make(
        {"python.package:z": "1", "python.package:m": "1.1", "python.package:n": "1.1", "tool:t": True},
        covers=["python.problem:"],
    )
    new = make(
        {
            "python.package:a": "1",
            "python.package:m": "1.2",
            "python.package:n": "1.0",
            "python.problem:m": ["broken"],
        }
    )
    order = [each.id.partition(".")[2] or each.id for each in compare(old, new).changes]
    assert order == ["package:z", "package:n", "problem:m", "package:m", "package:a", "tool:t"]


def test_a_changed_probe_version_is_said():
    old, new = make({"tool:a": True}), make({"tool:a": True})
    new.probes[0].version = 2
    assert "from version 1 to 2" in compare(old, new).notes[0]


def test_a_compact_record_notices_a_change_in_a_list_that_was_seen_only_in_part():
    old, new, whole = (make({"system.binary:a": True, f"system.binary:{name}": True}) for name in "bcb")
    old.probes[0].outcome = new.probes[0].outcome = "partial"
    assert [each.kind for each in compare(remembered(old), new).changes] == ["changed"]
    assert not any(each.is_real for each in compare(remembered(old), whole).changes)


def test_a_fact_of_the_machine_that_one_side_lacks_names_that_side(inspector, tmp_path):
    few, more = tmp_path / "few.json", tmp_path / "more.json"
    inspector("capture", "--only", "python", "--out", few)
    inspector("capture", "--out", more)
    assert "Only the new snapshot shows: host." in inspector("diff", few, more).stdout
    assert "Only the old snapshot shows: host." in inspector("diff", more, few, code=3).stdout
