"""The installed command and the bundle are built from one declaration, and must mean the same by it."""

import functools
import shlex
import signal
import sys
from typing import Annotated

import pytest

from harness_inspector import notices
from harness_inspector.commands import bundle_front, verbs
from harness_inspector.commands.console import Result
from harness_inspector.declaration import Option
from harness_inspector.workstation.cli import app

FRONTS = (app.run, lambda arguments: bundle_front.main(arguments, "/no/skill"))


@pytest.fixture(autouse=True)
def own_process_state(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(notices, "listeners", [])
    monkeypatch.setattr(bundle_front, "default_store", lambda _: "harness-snapshots")


def exit_code(front, arguments):
    with pytest.raises(SystemExit) as leaving:
        front(arguments)
    return leaving.value.code


def received(monkeypatch, arguments, function=None):
    """What the verb is called with by each front, with its groups of options flattened."""
    name, calls = arguments[0], []
    real = function or verbs.load(name).function

    @functools.wraps(real)
    def record(**given):
        calls.append({})
        for key, value in given.items():
            calls[-1] |= value._asdict() if hasattr(value, "_fields") else {key: value}
        return Result("")

    monkeypatch.setattr(sys.modules[verbs.load(name).function.__module__], name, record)
    assert [exit_code(front, arguments) for front in FRONTS] == [0, 0]
    return [
        {each.name: call.get(each.name, each.default) for each in verbs.declared_by(real)} for call in calls
    ]


@pytest.mark.parametrize("name", verbs.PORTABLE)
def test_every_option_reaches_the_verb_alike_from_both_fronts(monkeypatch, name):
    arguments, expected = [name], {}
    for each in verbs.declared_by(verbs.load(name).function):
        one = (
            each.option.choices[-1] if each.option.choices else {int: 2, bool: True}.get(each.type, each.name)
        )
        values = [one, f"{one}-2"] if each.repeats else [one]
        expected[each.name] = values if each.repeats else one
        for value in values:
            arguments += each.option.flags[-1:] if value is True else [*each.option.flags[-1:], str(value)]
    assert received(monkeypatch, arguments) == [expected, expected]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("diff a --ignore x b --ignore=y", {"old": "a", "new": "b", "ignore": ["x", "y"], "fail_on": "any"}),
        ("diff --out - a", {"old": "a", "new": None, "ignore": (), "out": "-"}),
        ("fit a --snapshot s b", {"paths": ["a", "b"], "snapshot": ["s"]}),
        ("recommend -- -x y", {"words": ["-x", "y"]}),
        ("report a --format md --format html", {"format": "html"}),
        ("capture --out a.md --tools - --tools t", {"out": ["a.md"], "out_dir": None, "tools": ["-", "t"]}),
        ("history", {"id": None, "store": "harness-snapshots"}),
    ],
)
def test_defaults_and_word_order(monkeypatch, line, expected):
    installed, bundled = received(monkeypatch, shlex.split(line))
    assert installed == bundled == bundled | expected


@pytest.mark.parametrize(
    "line", ["diff", "diff a b c", "diff a --ign x", "diff a --fail-on all", "fit", "dif"]
)
def test_both_fronts_refuse_the_same_mistakes(line):
    assert [exit_code(front, line.split()) for front in FRONTS] == [2, 2]


def test_a_new_option_is_one_edit(monkeypatch, capsys):
    def probes(count: Annotated[int, Option("--count N", "How many to list.")] = 1):
        """A verb with an option that nothing else knows of."""

    assert received(monkeypatch, ["probes", "--count", "3"], probes) == [{"count": 3}] * 2
    for front in FRONTS:
        exit_code(front, ["probes", "--help"])
        assert "How many to list." in capsys.readouterr().out


@pytest.mark.parametrize("name", verbs.PORTABLE)
def test_the_bundles_help_describes_every_option(monkeypatch, capsys, name):
    monkeypatch.setenv("COLUMNS", "500")
    assert exit_code(FRONTS[1], [name, "--help"]) == 0
    shown = capsys.readouterr().out
    assert all(each.option.description in shown for each in verbs.declared_by(verbs.load(name).function))
    assert f"examples:\n  run.py {name}" in shown and "--image" not in shown


@pytest.mark.parametrize(
    "line",
    [
        "probes",
        "verify latest",
        "baseline latest",
        "history",
        "diff latest latest",
        "recommend ocr --snapshot latest",
    ],
)
def test_every_report_can_be_written_to_a_file_again_and_again(inspector, tmp_path, line):
    inspector("capture", "--only", "python")
    for name, start in (("r.md", "# "), ("r.html", "<!DOCTYPE"), ("r.json", ("{", "["))):
        for _ in range(2):
            assert inspector(*line.split(), "--out", name).stdout == ""
        assert (tmp_path / name).read_text().startswith(start)
