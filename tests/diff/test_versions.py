import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from harness_inspector.versions.schemes import order
from tests.support.cli import need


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
def test_python_order_is_packagings(pair):
    one, other = map(Version, pair)
    assert order("python", *pair) == (one > other) - (one < other)


@pytest.mark.parametrize(
    ("scheme", "ascending"),
    [
        ("dpkg", "1.0~rc1 1.0 1.0-1 1.0+dfsg 2.0 1:1.0"),
        ("apk", "1.0_alpha 1.0_rc1 1.0_rc10 1.0 1.0-r0 1.0-r10 1.0_p1 1.0a 1.0.01 1.0.1 1.10"),
        ("npm", "1.0.0-2 1.0.0-10 1.0.0-beta 1.0.0-beta.2 1.0.0 1.2.0 1.10.0"),
    ],
)
def test_versions_ascend(scheme, ascending):
    versions = ascending.split()
    for first, older in enumerate(versions):
        for second, newer in enumerate(versions):
            assert order(scheme, older, newer) == sign(first - second)


@pytest.mark.parametrize(
    ("scheme", "version"), [("python", "0.23ubuntu1"), ("dpkg", "x 1"), ("apk", "1_x"), ("npm", "x")]
)
def test_what_is_no_version_is_not_ordered(scheme, version):
    with pytest.raises(ValueError):
        order(scheme, version, "1")
