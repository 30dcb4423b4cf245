"""The reader of shell scripts, against a real shell."""

import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_probes.shell.syntax import parse
from harness_probes.shell.words import expanded, tokens
from tests.support.cli import need

VARIABLES = {"A": "a/b", "E": "", "HOME": "/h"}
PIECES = [
    "x",
    "'$A y'",
    '"$A y"',
    "$A",
    "${A}",
    "${E:-d}",
    "${A:-d}",
    "${A:+p}",
    "${E:+p}",
    "${A%/*}",
    "${A##*/}",
    "\\ ",
    '"\'"',
    "-",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join))
def test_a_word_expands_as_in_the_shell(word):
    really = subprocess.check_output([need("sh"), "-c", f"printf %s {word}"], env=VARIABLES, text=True)
    (token,) = tokens(word)
    assert expanded(token.text, VARIABLES.__getitem__, str) == really


GRAMMAR = "if then fi for in do done case esac ( ) { } ; ;; && | a ' \" ` $( ${ << \\ [[ >"


@given(
    st.lists(
        st.sampled_from([*GRAMMAR.split(), "\n"]),
        max_size=12,
    )
)
def test_any_text_parses_or_is_refused(pieces):
    with suppress(ValueError):
        assert isinstance(parse(" ".join(pieces)), list)


def test_the_scripts_of_a_real_system_parse(debian):
    scripts = [
        *Path(debian).glob("var/lib/dpkg/info/*.p*"),
        Path(debian) / "etc/profile",
        Path(debian) / "usr/bin/ldd",
    ]
    texts = [each.read_text() for each in scripts]
    assert len([parse(text) for text in texts if "perl" not in text.partition("\n")[0]]) > 50


@pytest.mark.parametrize("text", ["if a; then b", "echo 'a", "case a in b) c", "a )"])
def test_what_a_shell_refuses_is_refused(text):
    with pytest.raises(ValueError):
        parse(text)


@pytest.mark.parametrize("line", ["(( n = 1 << 2 ))", "if (( (1 << 2) > 3 )); then :; fi"])
def test_a_shift_in_arithmetic_starts_no_here_document(line):
    assert parse(f"{line}\nexec python app.py\n")[-1].words == ["exec", "python", "app.py"]
