"""Our regular expressions against `re`, and our globs against `find` and `pathlib`."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_probes import globs
from harness_probes.hosts.directory import DirectoryHost
from harness_probes.patterns import Pattern
from harness_probes.request import Request
from harness_probes.system.file_search import search
from tests.support.files import Symlink, write_tree

ATOMS = ["a", "b", "B", ".", "[ab]", "[^a]", r"\d", r"\s", r"\w", r"\.", r"\n", "é"]
REPEATS = ["*", "+", "?", "{2}", "{1,2}", "{0,}", "*?"]
expressions = st.recursive(
    st.sampled_from([*ATOMS, "^", "$", r"\b", r"\A"]),
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map("".join),
        st.lists(inner, min_size=2, max_size=2).map("({0[0]}|{0[1]})".format),
        st.tuples(inner, st.sampled_from(REPEATS)).map("(?:{0[0]}){0[1]}".format),
    ),
    max_leaves=8,
)


@given(
    st.sampled_from(["", "(?i)", "(?s)"]), expressions, st.lists(st.text("abB1 .\né", max_size=8), min_size=8)
)
def test_a_pattern_finds_what_re_finds(flags, expression, texts):
    as_for_grep = re.sub(r"(?<!\[)\^", lambda _: r"(?:\A|^(?!\Z))", expression)
    ours, theirs = Pattern(flags + expression), re.compile(flags + as_for_grep, re.MULTILINE | re.ASCII)
    assert [ours.search(each) for each in texts] == [bool(theirs.search(each)) for each in texts]


@given(st.text("a()[]{}*+?|\\^$,1:<P-", max_size=8))
def test_any_text_is_a_pattern_or_is_refused(text):
    try:
        assert Pattern(text).search("a(1") in (True, False)
    except ValueError as error:
        assert re.match("is |has |uses |should |repeats ", str(error))


@pytest.mark.parametrize("pattern", ["(a+)+b", "(a|aa)*b", ".*a.*a.*a.*a.*b", "(.*){20}b"])
def test_what_would_hold_re_for_years_ends(pattern):
    assert not Pattern(pattern).search("a" * 100_000)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [("^[[:alpha:]]+[[:digit:]]$", "x\r\nab1\r\n"), (r"(?P<v>3\.1\d)\z", "3.12"), ("a{,", "a{,")],
)
def test_the_forms_of_gos_syntax(pattern, text):
    assert Pattern(pattern).search(text) and not Pattern(pattern).search("3.12 ")


@pytest.mark.parametrize(
    "pattern", ["*.py", "(a", "a)", "(?=a)", r"(a)\1", "(a{999}){999}", "a" * 1001, "[a", "(){9999999999}"]
)
def test_what_is_refused(pattern):
    with pytest.raises(ValueError):
        Pattern(pattern)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    names = ["a", "ab", ".b"]
    files = {f"{x}/{y}/{z}": "" for x in names for y in names[:2] for z in names} | {"b": "", "a/b": ""}
    return write_tree(tmp_path_factory.mktemp("tree"), files)


PARTS = st.sampled_from(["a", "ab", ".b", "b", "*", "a*", "*b", "?", "[ab]"])


@given(st.lists(st.tuples(st.lists(PARTS | st.just("**"), max_size=3), PARTS), min_size=1, max_size=4))
def test_many_globs_in_one_walk_find_what_pathlib_finds_for_each(tree, shapes):
    patterns = {"/".join(["", *parts, last]) for parts, last in shapes}
    found = sorted(search(DirectoryHost(Request(), str(tree)), patterns))
    really = {(each, f"/{path.relative_to(tree)}") for each in patterns for path in Path(tree).glob(each[1:])}
    assert found == sorted(really)
    assert all(globs.matcher([pattern])(path) for pattern, path in found)


def test_a_named_link_is_followed_and_a_double_star_follows_none(tmp_path):
    write_tree(
        tmp_path, {"usr/bin/x": "", "bin": Symlink("/usr/bin"), "usr/loop": Symlink("/"), "proc/x": ""}
    )
    found = search(DirectoryHost(Request(), str(tmp_path)), ["/bin/*", "/**/x"])
    assert sorted(found) == [("/**/x", "/usr/bin/x"), ("/bin/*", "/bin/x")]


def test_no_empty_line_follows_the_last_line_break():
    assert [Pattern("^$").search(each) for each in ("", "a\n", "a\n\n", "a\n\nb")] == [
        True,
        False,
        True,
        True,
    ]
