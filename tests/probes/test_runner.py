import re
import sys
import threading
import types
from pathlib import Path

import pytest

import harness_probes
from harness_probes.model import Gap, observed
from harness_probes.registry import PROBES, Probe
from harness_probes.runner import collect
from tests.support.files import look, make_host


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(function, **fields):
        monkeypatch.setitem(sys.modules, "harness_probes.x.trial", types.SimpleNamespace(probe=function))
        trial = Probe("x.trial", ["x.one", "x.two", "x.many:"], "Nothing", **fields)
        user = next(each for each in PROBES if each.id == "runtime.user")
        probes, findings = collect(make_host(tmp_path, user="0"), [trial, user])
        found = {each.id: each for each in findings}
        assert found["runtime.user:root"].value is True, "the next probe still ran"
        return probes[0], found

    return run


def test_a_crash_costs_only_what_the_probe_had_not_yet_seen(run):
    def crashes(host):
        yield observed("x.one", 1)
        raise ValueError("no luck with https://me:CANARY@example.test/")

    record, found = run(crashes)
    assert record.outcome == "failed"
    assert found["x.one"].value == 1
    assert found["x.two"].status == found["x.trial"].status == "unverified"
    assert "ValueError: no luck with https://example.test" in found["x.two"].reason
    assert "CANARY" not in record.reason


def test_a_hang_is_given_up_on(run):
    release = threading.Event()

    def hangs(host):
        release.wait()
        yield observed("x.one", 1)

    record, found = run(hangs, seconds=0.05)
    release.set()
    assert (record.outcome, found["x.one"].status) == ("failed", "unverified")
    assert "No answer within 0.05 s" in record.reason


def test_a_gap_makes_the_probe_partial(run):
    record, found = run(lambda host: iter([observed("x.many:a", 1), Gap("One folder was closed.")]))
    assert (record.outcome, record.reason) == ("partial", "One folder was closed.")
    assert found["x.many:a"].status == "observed"


def test_probes_run_where_no_thread_can_start(run, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    record, _ = run(lambda host: iter([observed("x.one", 1)]))
    assert record.outcome == "complete"


def test_an_active_probe_is_not_called_without_the_flag(run):
    record, found = run(lambda host: pytest.fail("called"), safety="active-safe")
    assert (record.outcome, found["x.one"].reason) == ("skipped", "Run with --active-safe.")


@pytest.mark.parametrize("system", ["Darwin", "Windows"])
def test_linux_facts_are_not_visible_elsewhere(tmp_path, system):
    host = make_host(tmp_path, live=True)
    host.process.system = system
    snapshot = look(host, "runtime", "host")
    assert snapshot.value("runtime.os") == system
    assert snapshot.value("host.cores") >= 1
    for id in ("runtime.libc", "runtime.distribution", "host.limit:memory", "host.isolation:container"):
        assert snapshot.lookup(id).status == "not-visible"
    assert [probe.id for probe in snapshot.probes if probe.outcome == "failed"] == []


def test_files_alone_give_no_active_host(tmp_path):
    host = make_host(tmp_path)
    host.request = host.request._replace(active_safe=True)
    (record,), _ = collect(host, [each for each in PROBES if each.id == "runtime.write"])
    assert record.outcome == "not-visible"


def test_only_the_runner_makes_an_active_host():
    modules = Path(harness_probes.__file__).parent.rglob("*.py")
    makers = [each.name for each in modules if re.search(r"(?<!class )ActiveHost\(", each.read_text("utf-8"))]
    assert makers == ["runner.py"]
