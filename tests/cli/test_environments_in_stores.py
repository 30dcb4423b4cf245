"""One store folder per environment, `capture --if-changed`, and the history of both kinds of store."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.commands.opening import open_snapshot
from harness_inspector.errors import InputError
from harness_inspector.snapshot import loading
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.formats import native
from harness_inspector.store import folder, news, reading, timeline
from harness_probes.model import observed
from tests.support.files import write_tree
from tests.support.snapshots import make, save

PACKAGE = "python.package:"


def having(*names, release="0.2.0", target="app", free=0, partial=False, label=None):
    values = {"runtime.os": "Linux", "host.disk": observed("host.disk", True, free=free)}
    values |= {PACKAGE + name: "1.0" for name in names}
    snapshot = make(values, covers=[PACKAGE], skipped=[PACKAGE] if partial else [], label=label)
    return replace(snapshot, tool={"version": release}, target={"kind": "image", "name": target})


def at(n):
    return f"2020-01-01T{n // 60:02}:{n % 60:02}:00Z"


def fill(store, *snapshots):
    store.mkdir(exist_ok=True)
    return [
        save(store / f"{at(n).replace(':', '')}.json", replace(each, captured_at=at(n)))
        for n, each in enumerate(snapshots)
    ]


def counts(inspector, *arguments):
    return [step["counts"] for step in inspector.json("history", *arguments)]


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda reference: open_snapshot(reference, folder.DEFAULT_STORE).captured_at


def test_a_folder_is_a_reference(inspector, tmp_path, opened):
    for name in ("prod", "us@east"):
        fill(tmp_path / name, having(label="app@1"), having(label="x/y"), having("a"))
        inspector("baseline", "app@1", "--store", name)
        endings = {
            "": 2,
            "/": 2,
            "@previous": 1,
            "/@previous": 1,
            "@7d": 2,
            "@baseline": 0,
            "@app@1": 0,
            "@x/y": 1,
        }
        assert {each: opened(name + each) for each in endings} == {each: at(n) for each, n in endings.items()}
    save(tmp_path / "prod@previous", replace(having(), captured_at=at(9)))
    assert opened("prod@previous") == at(9)
    assert "add --store prod" in inspector("baseline", "prod").stderr
    assert counts(inspector, "prod") == counts(inspector, "prod/") == [None, {}, {"added": 1}]


def test_a_folder_with_the_name_of_something_else(inspector, tmp_path, opened):
    fill(
        tmp_path / "harness-snapshots",
        having("a", label="prod"),
        having(label="docs"),
        having(label="docs@2"),
    )
    write_tree(tmp_path, {"docs/package.json": "{}", "a/__init__.py": ""})
    assert (opened("docs"), opened("docs@2")) == (at(1), at(2))
    assert inspector.json("history", "a")[0]["id"] == f"{PACKAGE}a"
    for name in ("prod", "copilot-studio", "latest"):
        fill(tmp_path / name, having(), having())
        assert opened(f"{name}/") == at(1)
    assert "Write prod/ for the folder, or harness-snapshots@prod" in inspector.error("report", "prod")
    assert (opened("harness-snapshots@prod"), opened("latest")) == (at(0), at(2))
    assert opened("copilot-studio") != at(1) and opened("copilot-studio@previous") == at(0)
    assert "write copilot-studio/" in inspector("verify", "copilot-studio").stderr


@pytest.mark.parametrize(
    "line",
    ["history", "history empty", "history gone/", "history a --store empty", "report empty", "report empty@7d", "report gone@7d", "report latest"],
)  # fmt: skip
def test_an_empty_store_says_to_capture_first(inspector, tmp_path, line):
    (tmp_path / "empty").mkdir()
    assert "Capture first" in inspector.error(*line.split())


def test_a_login_given_as_a_reference_is_not_quoted_back(inspector):
    assert "hunter2" not in inspector.error("report", "me:hunter2@host")


@pytest.mark.parametrize("key", ["label", "target"])
def test_environments_that_share_a_store_are_followed_apart(inspector, tmp_path, key):
    round = [having(name, **{key: name}) for name in ("dev", "test", "prod")]
    fill(tmp_path / "harness-snapshots", *round, *round, having(**{key: "dev"}))
    assert counts(inspector) == [None, None, None, {}, {}, {}, {"removed": 1}]
    assert [each["status"] for each in inspector.json("history", "prod")] == ["absent", "observed", "absent"]
    for text in (inspector("history").stdout, inspector("diff", "previous", "latest", code=1).stderr):
        assert f"mixes {key}s" in text and "one folder per environment" in text
    if key == "label":
        assert inspector("diff", "prod", "dev", code=1).stderr == ""


def test_labels_and_versions_that_mark_moments_make_one_history(inspector, tmp_path):
    fill(tmp_path / "labels", having(), having("a", label="before"), having())
    fill(tmp_path / "tags", having(target="app:1"), having("a", target="app:2"), having(target="app:3"))
    assert counts(inspector, "labels") == counts(inspector, "tags") == [None, {"added": 1}, {"removed": 1}]
    assert "mixes" not in inspector("history", "labels").stdout


@given(st.lists(st.none() | st.frozensets(st.sampled_from("abc")), max_size=8))
def test_partial_captures_hide_no_change_and_repeat_none(rounds):
    snapshots = [having(*(each or ()), partial=each is None) for each in rounds]
    captures = [reading.Capture(str(n), "", each, False, str(rounds[n])) for n, each in enumerate(snapshots)]
    last = None
    for names, step in zip(rounds, timeline.steps(captures, ""), strict=True):
        expected = (0, 0) if names is None or last is None else (len(names - last), len(last - names))
        assert tuple((step.counts or {}).get(kind, 0) for kind in ("added", "removed")) == expected
        last = last if names is None else names


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_repeated_body_is_judged_as_the_full_reader_would_whichever_byte_is_edited(tmp_path, release):
    _, path = fill(tmp_path, *[having("a", release=release)] * 2)
    entries, sound = folder.listing(str(tmp_path)).entries, path.read_bytes()
    for n in range(len(sound)):
        path.write_bytes(sound[:n] + bytes([sound[n] ^ 1]) + sound[n + 1 :])
        try:
            whole = loading.load(str(path))
            expected = [(whole, bool(tampering(whole)))]
        except InputError:
            expected = []
        found = [(each.snapshot, each.edited) for each in reading.captures(entries, lambda _: None)]
        assert found[1:] == expected, n


def test_captures_that_differ_in_free_disk_space_are_parsed_once(tmp_path):
    fill(tmp_path, *(having("ab"[n % 2], free=n) for n in range(10)))
    captures = list(reading.captures(folder.listing(str(tmp_path)).entries, pytest.fail))
    assert len({id(each.snapshot.findings) for each in captures}) == 2
    assert [(each.snapshot.captured_at, each.edited) for each in captures] == [
        (at(n), False) for n in range(10)
    ]


def test_only_the_same_findings_and_coverage_of_the_same_label_and_target_are_no_news(tmp_path):
    _, newest, _ = fill(tmp_path, having("a"), having(), having("b", label="other"))
    assert news.unchanged_since(str(tmp_path), having(free=1)) == str(newest)
    for each in (having("a"), having(partial=True), having(label="other"), having(target="other")):
        assert news.unchanged_since(str(tmp_path), each) is None


@pytest.mark.parametrize(
    "damage", [lambda text: "", lambda text: text[:-90], lambda text: text.replace('"free": 0', '"free": 1')]
)
def test_a_damaged_newest_capture_is_no_reason_to_skip(tmp_path, damage):
    _, newest = fill(tmp_path, having(), having())
    newest.write_text(damage(newest.read_text()))
    assert news.unchanged_since(str(tmp_path), having()) is None


def test_if_changed_leaves_the_store_alone_and_still_writes_out(inspector, tmp_path):
    line = ["capture", "--only", "python,host", "--if-changed"]
    inspector(*line, "--store", "prod")
    before = {each: each.read_bytes() for each in (tmp_path / "prod").iterdir()}
    assert "nothing was filed" in inspector(*line, "--store", "prod").stdout
    done = inspector(*line, "--store", "prod", "--out", "-")
    assert "nothing was filed" in done.stderr and native.END_OF_HEADER in done.stdout
    assert {each: each.read_bytes() for each in (tmp_path / "prod").iterdir()} == before
    assert "Add --store" in inspector.error(*line, "--out", "x.json")
    assert "Add json" in inspector.error(*line, "--formats", "md")


def test_the_page_folds_each_diff_and_collapses_quiet_runs(inspector, tmp_path):
    fill(tmp_path / "prod", *[having("gone", label="<i>")] * 6, having(partial=True), having())
    page = inspector("history", "prod", "--format", "html").stdout
    newest, _ = re.findall(r"<summary>(<code>2020.*)</summary>", page)
    assert at(7) in newest and "1 removed" in newest and f"{PACKAGE}gone" in newest
    assert "no change in 5 captures" in page and "<i>" not in page
    assert "1 breaking change" in page


def test_the_page_of_a_long_history_stays_small_and_its_commands_work(inspector, tmp_path):
    fill(tmp_path / "prod", *(having(*(f"p{n % 2}-{k}" for k in range(40))) for n in range(1000)))
    page = inspector("history", "prod", "--format", "html").stdout
    assert page.count("<details") == 999 and len(page) < 2_500_000
    assert "p0-0" in inspector(*re.findall(r"<code>(diff .*?)</code>", page)[-1].split(), code=1).stdout
