"""A forked run, which most tests use, cannot be told from a true start."""

import os

import pytest

from tests.support import forking


@pytest.mark.parametrize(
    ("line", "stdin", "code"),
    [
        ("report copilot-studio --format json", "", 0),
        ("check - --snapshot copilot-studio", "packages: {require: [scipy]}", 1),
        ("report caf\xe9\udcff.json", "unread" * 100_000, 2),
    ],
    ids=["long output", "policy", "bad input"],
)
def test_it_gives_the_same_streams_and_exit_code(inspector, line, stdin, code):
    assert forking.suits(inspector.command(), inspector.env)
    inspector.may_fork = True
    forked = inspector(*line.split(), stdin=stdin, code=code)
    inspector.may_fork = False
    assert vars(forked) == vars(inspector(*line.split(), stdin=stdin, code=code))


def test_it_has_the_same_python_and_variables(inspector):
    inspector.may_fork = True
    forked = inspector.capture("--only", "python", "--only", "runtime")
    inspector.may_fork = False
    assert forked.findings == inspector.capture("--only", "python", "--only", "runtime").findings


def test_a_wrapper_or_another_variable_gets_a_true_start(inspector):
    assert not forking.suits(["/bin/sh", *inspector.command()], inspector.env)
    assert not forking.suits(inspector.command(), {**inspector.env, "PYTHONPROFILEIMPORTTIME": "1"})


def test_a_run_that_hangs_is_ended_and_the_next_one_works(inspector, tmp_path):
    os.mkfifo(tmp_path / "silent")
    with open(tmp_path / "silent", "r+b", buffering=0), pytest.raises(TimeoutError):
        forking.run(inspector.command("report", "silent"), inspector.env, tmp_path, b"", 0.2)
    assert forking.run(inspector.command("--version"), inspector.env, tmp_path, b"", 240).returncode == 0
