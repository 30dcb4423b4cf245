import json
import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from packaging.version import Version

from harness_inspector.versions.ranges import parse_range
from harness_inspector.versions.schemes import order
from tests.support.cli import need
from tests.support.snapshots import make, save

CONDA_ASCENDING = (
    "0.4 0.4.1.rc 0.4.1+local 0.4.1 0.4.1+1 0.5a1 0.5C1 0.5 0.9.6 0.960923 1.1dev1 1.1_ 1.1a1 1.1.dev1 1.1.a1"
    " 1.1.0rc1 1.1 1.1.post1 1.1.1w 1.1.1 1.1post1 3.5.4 3.6.0 2025b 2025 1!0.4.1"
)


def sign(number):
    return (number > 0) - (number < 0)


def close_pairs(piece, template):
    """Two versions that start alike, since that is where orderings go wrong."""
    text = st.lists(piece, max_size=3).map("".join)
    tails = st.tuples(st.sampled_from(["", "", "0:", "1:"]), text, st.sampled_from(template), text)
    return st.tuples(text, tails, tails).map(
        lambda drawn: [
            f"{epoch}1{drawn[0]}{tail}{dash and dash + revision}" for epoch, tail, dash, revision in drawn[1:]
        ]
    )


@given(
    close_pairs(
        st.sampled_from(["0", "00", "1", "10", "~", "~~", ".", "+", "a", "Z", "rc"]), ["", "-0", "-1", "-~"]
    )
)
def test_debian_order_is_dpkgs(pair):
    relation = ("eq", "gt", "lt")[order("dpkg", *pair)]
    assert subprocess.call([need("dpkg"), "--compare-versions", pair[0], relation, pair[1]]) == 0


@given(close_pairs(st.sampled_from(["0", "01", "1", "10", "~", "^", ".", "_", "a", "B", "el"]), ["-1", "-2"]))
def test_rpm_order_is_rpms(pair):
    script = '%{{lua: print(rpm.vercmp("{}", "{}"))}}'.format(*pair)
    assert int(subprocess.check_output([need("rpm"), "--eval", script])) == order("rpm", *pair)


@given(
    st.lists(
        st.from_regex(r"[0-2](\.(0|1|10|02)){0,3}(rc1|\.post1|\.dev0)?", fullmatch=True),
        min_size=2,
        max_size=2,
    )
)
@example(["1", "1.0.0"])
@example(["1.02", "1.2"])
@example(["1.10", "1.9"])
def test_python_order_is_packagings(pair):
    one, other = map(Version, pair)
    assert order("python", *pair) == (one > other) - (one < other)


@pytest.mark.parametrize(("newer", "loads_packaging"), [("1.10", False), ("1.10rc1", True)])
def test_plain_numbers_are_ordered_without_loading_packaging(inspector, tmp_path, newer, loads_packaging):
    files = [save(tmp_path / f"{each}.json", make({"python.package:a": each})) for each in ("1.9", newer)]
    assert ("packaging.version" in inspector.imports("diff", *files, code=1)) == loads_packaging


@pytest.mark.parametrize(
    ("scheme", "ascending"),
    [
        ("dpkg", "1.0~rc1 1.0 1.0-1 1.0+dfsg 2.0 1:1.0"),
        ("apk", "1.0_alpha 1.0_rc1 1.0_rc10 1.0 1.0-r0 1.0-r10 1.0_p1 1.0a 1.0.01 1.0.1 1.10"),
        ("conda", CONDA_ASCENDING),
        ("npm", "1.0.0-2 1.0.0-10 1.0.0-beta 1.0.0-beta.2 1.0.0 1.2.0 1.10.0"),
    ],
)
def test_versions_ascend(scheme, ascending):
    versions = ascending.split()
    for first, older in enumerate(versions):
        for second, newer in enumerate(versions):
            assert order(scheme, older, newer) == sign(first - second)


@pytest.mark.parametrize(
    ("scheme", "version"),
    [
        ("python", "0.23ubuntu1"),
        ("dpkg", "x 1"),
        ("apk", "1_x"),
        ("npm", "x"),
        ("conda", "1..2"),
        ("conda", "1-2_3"),
        ("conda", ""),
    ],
)
def test_what_is_no_version_is_not_ordered(scheme, version):
    with pytest.raises(ValueError):
        order(scheme, version, "1")


@pytest.mark.parametrize(
    "pair", [("1.1", "1.1.0"), ("1.1.dev1", "1.1.0DEV1"), ("1_2", "0!1.2"), ("1-2", "1.2+0")]
)
def test_conda_takes_these_for_one_version(pair):
    assert order("conda", *pair) == 0


@pytest.mark.parametrize(
    ("clauses", "accepted"),
    [
        ("<2", "1"),
        ("<<2", "1"),
        ("<=2", "1 2"),
        ("=2", "2"),
        ("==2", "2"),
        ("!=2", "1 3"),
        (">=2", "2 3"),
        (">2", "3"),
        (">>2", "3"),
        (">1,<3", "2"),
    ],
)
def test_a_range_accepts_just_these(clauses, accepted):
    wanted = parse_range(f"a{clauses}")
    assert [each for each in "123" if wanted.contains("dpkg", each)] == accepted.split()


def test_conda_order_is_micromambas(tmp_path):
    # libmamba parts from conda over a last underscore, and over a local version of letters.
    versions = [each for each in CONDA_ASCENDING.split() if not each.endswith(("_", "+local"))]
    packages = {
        f"p-{each}-0.tar.bz2": {
            "name": "p",
            "version": each,
            "build": "0",
            "build_number": 0,
            "subdir": "noarch",
        }
        for each in versions
    }
    (tmp_path / "noarch").mkdir()
    (tmp_path / "noarch" / "repodata.json").write_text(json.dumps({"packages": packages}))
    search = [need("micromamba"), "search", "--no-rc", "--offline", "--json", "--override-channels", "-c"]
    for version in versions:
        answer = subprocess.check_output(
            [*search, tmp_path.as_uri(), f"p>={version}"], env={"HOME": tmp_path}
        )
        found = {each["version"] for each in json.loads(answer)["result"]["pkgs"]}
        assert found == {each for each in versions if order("conda", each, version) >= 0}
