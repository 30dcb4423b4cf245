"""A diff claims no more than a package list shows, and sees conflicts, addresses and spellings for what they are."""

from importlib import metadata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from harness_inspector.catalog import tasks
from harness_inspector.catalog.conflicts import is_plainly_met
from harness_inspector.diff import matrix
from harness_inspector.diff.compare import compare
from harness_inspector.errors import InputError
from harness_inspector.reports.consequences import consequences
from harness_inspector.snapshot.known_requirements import required_by
from harness_probes.model import observed
from harness_probes.names import normalise
from harness_probes.python.details import PackageDetails
from tests.diff.test_hidden_changes import changed, listed
from tests.support.snapshots import make

PACKAGE = "python.package:"
WHOLE = "et_xmlfile==2.0.0\nopenpyxl==3.1.5\nsix==1.17.0\n"


def ability(snapshot, id="edit-xlsx"):
    return tasks.assess(next(each for each in tasks.load() if each.id == id), snapshot)


def save(tmp_path, **texts):
    for name, text in texts.items():
        (tmp_path / name).write_text(text)


def test_the_catalogs_requirements_are_in_real_metadata():
    checked = 0
    for each in metadata.distributions():
        name = normalise(each.name)
        known = required_by(name, {PACKAGE + name: observed(PACKAGE + name, each.version)})
        assert set(known) <= {normalise(Requirement(text).name) for text in each.requires or ()}
        checked += len(known)
    assert checked > 5


def test_a_list_without_a_hard_requirement(inspector, tmp_path):
    save(tmp_path, old=WHOLE, new=WHOLE.partition("\n")[2])
    found = inspector.json("diff", "old", "new", code=3)
    assert found["tasks"]["lost"] == [] and found["summary"]["no-longer-verified"] == 1
    assert "Edit Excel workbooks" in [each["title"] for each in found["tasksInDoubt"]]
    assert "by the catalog it needs et-xmlfile" in inspector("diff", "old", "new", code=3).stdout
    rows = {each["id"]: each for each in inspector.json("matrix", "old", "new", code=3)["tasks"]}
    assert rows["edit-xlsx"]["cells"] == ["listed", "unknown"]
    assert "in doubt" in inspector("matrix", "old", "new", code=3).stdout


@pytest.mark.parametrize(
    ("text", "is_whole"),
    [
        ("openpyxl==3.1.5\nrich==9.0\n", False),
        ("pypdf==6.0\npypdfium2==5.0\n", False),
        ("pypdf    6.0\nsix      1.17.0\n", False),
        ("Package Version Editable project location\nmine    1.0     /src\n", False),
        ("Package Version Latest Type\nsix     1.16.0  1.17.0 wheel\n", False),
        (WHOLE, True),
        ("python-dateutil==4.0.0\nbeautifulsoup4==4.6.3\nz==1\n", True),
        ("reportlab==4.0\nPillow-SIMD==9.5\n", True),
    ],
)
def test_a_list_shows_by_itself_that_it_was_filtered(text, is_whole):
    assert (listed(text).lookup(PACKAGE + "flask") is None) == is_whole


def test_an_absence_from_a_list_names_its_scope(inspector, tmp_path):
    save(tmp_path, old=WHOLE, new="six==1.17.0\n")
    assert "not in the new list" in inspector("diff", "old", "new", code=1).stdout
    assert "not in the old list" in inspector("diff", "new", "old", code=1).stdout
    for name in ("old", "new"):
        inspector("capture", "--snapshot", name)
    assert "2 removed from the list" in inspector("history").stdout
    assert "not in the list" in inspector("history", "openpyxl").stdout
    assert "not in the list" in inspector("matrix", "previous", "latest", code=1).stdout
    assert "not in the list" in inspector("recommend", "edit excel", "--snapshot", "new").stdout
    policy = "packages: {require: [openpyxl], forbid: [flask]}"
    done = inspector("check", "-", "--snapshot", "new", stdin=policy, code=1)
    assert "not in the list" in done.stdout and "absent from the list" in done.stdout


@pytest.mark.parametrize(
    ("requirement", "version", "conflicts"),
    [
        ("low<2", "2.0", True),
        ("low (>=1,!=1.5.*)", "1.5.1", True),
        ("low<2; python_version >= '3'", "2.0", True),
        ("low<2; python_version < '3'", "2.0", False),
        ("low<2; extra == 'a'", "2.0", False),
        ("low~=1.0", "1.9rc1", False),
        ("low<2", "nightly", False),
    ],
)
def test_a_version_conflict(requirement, version, conflicts):
    def having(low):
        packages = [
            observed(PACKAGE + "openpyxl", "3.1.5", details=PackageDetails(requires=["middle"])),
            observed(PACKAGE + "middle", "1", details=PackageDetails(requires=[requirement])),
            observed(PACKAGE + "low", low),
        ]
        return make({"python.runtime": "3.12.1", **{each.id: each for each in packages}})

    old, new = having("1.0"), having(version)
    assert (ability(old).status, ability(new).status) == (
        "installed",
        "unknown" if conflicts else "installed",
    )
    found = consequences(compare(old, new))
    assert ("Edit Excel workbooks" in found.in_doubt) == conflicts
    assert [each.endswith(f"and has {version}") for each in found.conflicts] == ([True] if conflicts else [])


releases = st.from_regex(r"[0-2](\.[0-2]){0,2}", fullmatch=True)
versions = st.builds(str.__add__, releases, st.sampled_from(["", "", "rc1", ".post1", ".dev0"]))


@given(versions, st.sampled_from(["<", "<=", ">", ">=", "==", "!=", "~="]), versions, releases)
def test_what_is_plainly_met_is_met_for_packaging(version, sign, bound, series):
    for each in (bound, f"{series}.*") if sign in ("==", "!=") else (bound,):
        if is_plainly_met(version, sign, each) and (sign != "~=" or each[1:3] in (".0", ".1", ".2")):
            assert SpecifierSet(sign + each).contains(version, prereleases=True)


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("https://a.test/gl-1.tar.gz", "https://a.test/gl-2.tar.gz", "changed"),
        ("git+https://a.test/gl@v1", "git+https://a.test/gl@v2", "changed"),
        ("https://a.test/gl-1-py3-none-any.whl", "https://b.test/gl-1-py3-none-any.whl", "changed"),
        ("https://u:one@a.test/gl.zip?key=1", "https://u:two@a.test/gl.zip?key=2", None),
        (f"https://a.test/gl.zip#sha256={'0' * 64}", "https://a.test/gl.zip", "no-longer-verified"),
    ],
)
def test_an_address_without_a_checksum(old, new, kind):
    lists = [listed(f"a==1\ngl @ {each}\n") for each in (old, new)]
    assert changed(*lists) == ([("python.source:gl", kind)] if kind else [])
    assert kind or "python.source:gl" in [each.id for each in compare(*lists).not_compared]


def test_the_same_address_is_not_identical(inspector, tmp_path):
    save(tmp_path, a="a==1\ngl @ https://a.test/gl.zip\n")
    assert "No change in what was compared." in inspector("diff", "a", "a").stdout


@pytest.mark.parametrize(
    ("id", "old", "new", "is_change"),
    [
        (PACKAGE + "a", "1.0", "1.0.0", False),
        (PACKAGE + "a", "2024.01.0", "2024.1", False),
        (PACKAGE + "a", "1.0-RC1", "1rc1", False),
        (PACKAGE + "a", "1.0", "1.0+cpu", True),
        (PACKAGE + "a", "1", "10", True),
        ("system.conda:a", "1.1", "1.1.0", False),
        ("system.npm:a", "1.0.0+a", "1.0.0+b", True),
        ("python.environment:/opt", {"a": "1.0"}, {"a": "1.0.0"}, False),
    ],
)
def test_a_respelled_version(id, old, new, is_change):
    assert bool(changed(make({id: old}), make({id: new}))) == is_change


def test_a_respelled_version_is_not_the_odd_one():
    [row] = matrix.build("abc", [listed(f"a=={each}\n") for each in ("1.0", "1.0.0", "2")]).differing
    assert row.odd == [2]


def test_a_list_that_is_already_filed(inspector, tmp_path):
    save(tmp_path, a=WHOLE)
    first, second = (inspector("capture", "--snapshot", "a").stdout for _ in range(2))
    assert "Wrote" in first and "Wrote" not in second and "already filed" in second


@pytest.mark.parametrize(
    "text",
    ["Package Version\n------- -------\n", "Package Version", "[]\n", "$ pip list -e\n", "[notice] A\n"],
)
def test_output_with_no_package(inspector, tmp_path, text):
    save(tmp_path, a=text)
    assert "It lists no package" in inspector.error("diff", "a", "a")


def test_a_page_says_ids_in_words(inspector, tmp_path):
    save(tmp_path, old="a==1\n", new="a==2\n")
    for verb in ("diff", "matrix"):
        page = inspector(verb, "old", "new", "--format", "html", code=1).stdout
        assert f'Python package <code title="{PACKAGE}a">a</code>' in page and f">{PACKAGE}" not in page


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("", "-e file:///src/a\n", "unverified"),
        ("-e file:///src/a\n", "-e file:///src/a\n", "pass"),
        ("-e file:///src/a\n", "-e file:///src/a\nzipp==3\n", "unverified"),
        ("zipp==3.1.0", "zipp==4.0.0", "unverified"),
    ],
)
def test_lists_that_differ_in_a_line_that_is_left_out_do_not_pass(before, after, status):
    old, new = (listed(WHOLE + each) for each in (before, after))
    assert compare(old, new).status() == status


def test_a_list_from_a_build_log():
    assert (
        compare(listed(WHOLE), listed("".join(f"#8 0.51 {each}\n" for each in WHOLE.split()))).changes == []
    )


@pytest.mark.parametrize(("pandas", "status"), [("2.0.3", "unknown"), ("2.2.2", "installed")])
def test_a_release_that_cannot_use_numpy_2_is_in_doubt(pandas, status):
    assert (
        ability(make({f"{PACKAGE}pandas": pandas, f"{PACKAGE}numpy": "2.1.0"}), "data-frames").status
        == status
    )


def test_a_package_that_lost_only_its_metadata_is_not_removed():
    loose = observed("python.modules", True, unpackaged=["yaml"])
    diff = compare(make({f"{PACKAGE}pyyaml": "6", loose.id: True}), make({loose.id: loose}))
    assert ([each.kind for each in diff.changes], consequences(diff).lost) == (["no-longer-verified"], [])


def test_nor_is_one_in_another_environment():
    id = "python.environment:/opt"
    (change,) = compare(make({id: {"pip": "23"}}), make({id: observed(id, {}, unpackaged=["pip"])})).changes
    assert (change.impact.breaking, change.why) == (False, "pip 23 lost its metadata")


def test_a_list_that_was_appended_to_another_is_refused():
    with pytest.raises(InputError, match="several lists"):
        listed(WHOLE + WHOLE.replace("openpyxl==3.1.5\n", ""))
    assert compare(listed(WHOLE), listed(WHOLE * 2)).changes == []


@pytest.mark.parametrize(("tag", "kind"), [("cp39", "newly-observed"), ("cp310", "changed")])
def test_a_wheel_that_gains_a_checksum(tag, kind):
    line = "a @ https://a.test/a-1-{}-none-any.whl{}\n".format
    changes = compare(listed(line("cp39", "")), listed(line(tag, "#sha256=" + "0" * 64))).changes
    assert [each.kind for each in changes] == [kind]


@pytest.mark.parametrize(("has_temp", "status"), [(True, "installed"), (False, "unknown")])
def test_some_ways_need_a_temp_folder(has_temp, status):
    snapshot = make(
        {"system.binary:chromium": True, f"{PACKAGE}openpyxl": "3.1", "runtime.filesystem:temp-dir": has_temp}
    )
    assert [ability(snapshot, id).status for id in ("html-to-pdf", "write-xlsx", "read-xlsx")] == [
        status,
        status,
        "installed",
    ]


def test_a_task_whose_library_left_a_list_is_in_doubt():
    diff = compare(listed("mammoth==1.9\ncobble==0.1\nsix==1\n"), listed("cobble==0.1\nsix==1\n"))
    assert "needs mammoth" in consequences(diff).in_doubt["Read Word documents"]


@pytest.mark.parametrize(("python", "status"), [("3.12.4", "installed"), ("3.13.1", "missing")])
def test_pydub_needs_a_module_that_python_dropped(python, status):
    snapshot = make({f"{PACKAGE}pydub": "0.25.1", "python.runtime": python, "system.binary:ffmpeg": True})
    (way,) = [each for each in ability(snapshot, "audio").ways if each.needs[0].name == "pydub"]
    assert way.status == status
