"""What pip and uv print, as people save it, opens as a snapshot that claims no more than it shows."""

import json
import os
import subprocess
import sys
from importlib import metadata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.errors import InputError
from harness_inspector.snapshot.formats import compact, package_list
from harness_probes.names import normalise
from tests.support.cli import values

PACKAGE = "python.package:"
NOTICES = "\n[notice] A new release of pip is available: 24.0 -> 25.0\n[notice] To update, run: pip install -U pip\n"


def read(text, encoding="utf-8"):
    return package_list.parse(text.encode(encoding), "list", "2027-01-02T09:30:00Z")


def is_absent(snapshot, name):
    return snapshot.lookup(PACKAGE + name) is None


def printed(packages, form):
    if form == "json":
        return json.dumps([{"name": name, "version": each} for name, each in packages.items()]) + "\n"
    if form == "freeze":
        return "".join(f"{name}=={each}\n" for name, each in packages.items())
    rows = [("Package", "Version"), ("-" * 12, "-------"), *packages.items()]
    return "".join(f"{name:12} {each}\n" for name, each in rows)


packages = st.dictionaries(
    st.from_regex(r"[a-c]{1,4}(-[a-c]{1,4})?", fullmatch=True),
    st.from_regex(r"[0-9]{1,2}(\.[0-9]{1,2}){0,2}(rc1|\+cpu)?", fullmatch=True),
    min_size=1,
).map(lambda each: {**each, "z": "1"})  # names that all share a part look filtered
forms = st.sampled_from(["freeze", "columns", "json"])


@pytest.mark.parametrize("tool", ["pip", "uv pip"])
@pytest.mark.parametrize("verb", ["freeze", "list", "list -v", "list --format=freeze", "list --format=json"])
def test_real_output(tool, verb):
    python = ["--python", sys.executable] if tool != "pip" else []
    command = [sys.executable, "-m", *tool.split(), *verb.split(), *python]
    env = {**os.environ, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "UV_NO_CACHE": "1"}
    snapshot = read(subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout)
    installed = {normalise(each.name): each.version for each in metadata.distributions()}
    found = values(snapshot, PACKAGE)
    assert found.items() <= installed.items() and "pytest" in found
    assert not [name for name in installed if is_absent(snapshot, name)]
    assert verb == "freeze" or (found == installed and is_absent(snapshot, "no-such"))


@given(
    packages,
    forms,
    st.sampled_from(
        ["{}", "```text\n{}```", "PS C:\\a> pip list\n{}PS C:\\a> ", "$ pip freeze\n{}" + NOTICES]
    ),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]),
)
def test_however_it_was_saved(packages, form, frame, ending, encoding):
    snapshot = read(frame.format(printed(packages, form)).replace("\n", ending), encoding)
    assert values(snapshot, PACKAGE) == packages and is_absent(snapshot, "other")
    assert {each.source for each in snapshot.findings} == {"imported"}
    assert snapshot.lookup("python.runtime").status == snapshot.gap("system.binary:").status == "unverified"


@given(packages, forms, st.integers(1, 60))
def test_a_list_cut_within_a_line_claims_nothing_false(packages, form, cut):
    text = printed(packages, form)[:-cut]
    try:
        snapshot = read(text)
    except InputError as error:
        assert "It lists no package" in str(error)
        return
    if snapshot and not text.endswith("\n"):
        assert values(snapshot, PACKAGE).items() <= packages.items()
        assert not any(is_absent(snapshot, name) for name in packages)


def test_freeze_does_not_show_that_the_installers_are_absent():
    for snapshot in (read("a==1\n"), compact.reduced(read("a==1\n"))):
        assert is_absent(snapshot, "b") and not is_absent(snapshot, "setuptools")
    assert is_absent(read("a==1\npip==25.0\n"), "setuptools")


@pytest.mark.parametrize(
    "line",
    [
        "-e /src/thing",
        "...",
        "and 200 more",
        "$ pip freeze | grep a",
        "$ pip list --not-required",
        "WARNING: Skipping /x due to invalid metadata entry 'name'",
        "Package Version Latest Type",
        "    # via b",
        "```",
    ],
)
def test_after_such_a_line_no_absence_is_known(line):
    snapshot = read(f"a==1\n{line}\nb==2\n")
    assert values(snapshot, PACKAGE) == {"a": "1", "b": "2"} and not is_absent(snapshot, "c")


def test_lines_without_a_pin():
    snapshot = read(
        "a==1\nb>=2\nc @ file:///croot/c_1700/work\nd @ https://example.org/d-2.1%2Bcpu-py3-none-any.whl#sha256=0\n"
        "# Editable install with no version control (e==0.1)\n-e /src/e\n-e git+https://example.org/f@0a#egg=f\n"
    )
    assert values(snapshot, PACKAGE) == {"a": "1", "d": "2.1+cpu", "e": "0.1"}
    assert [*snapshot.members(PACKAGE)] == [*"acdef"]
    assert not is_absent(snapshot, "b") and is_absent(snapshot, "g")


def test_requirements_are_no_snapshot():
    with pytest.raises(InputError, match="It lists requirements"):
        read("a>=1\nb\nc==2\n")
    assert read("hello\n") is None


def test_no_url_is_printed(inspector, tmp_path):
    url = "https://me:hunter2@example.org/hunter2"
    (tmp_path / "a.txt").write_text(f"a==1\nb @ {url}\n-e git+{url}#egg=c\n--index-url {url}\n{url}\n")
    for verb in ("report a.txt --format json", "report a.txt", "diff a.txt a.txt", "matrix a.txt a.txt"):
        done = inspector(*verb.split())
        assert "hunter2" not in done.stdout + done.stderr and "lines 4, 5" in done.stderr


@pytest.mark.parametrize("form", ["freeze", "columns", "json"])
def test_a_list_works_as_a_snapshot_and_is_kept_safe(inspector, tmp_path, form):
    (tmp_path / "store").mkdir()
    saved = tmp_path / "store" / "list.json"
    saved.write_text(printed({"et-xmlfile": "2.0", "openpyxl": "3.1.5"}, form))
    os.utime(saved, (1700000000, 1700000000))
    for name, code in (("openpyxl", 0), ("pandas", 1), ("argparse", 3)):
        inspector("check", "-", "--snapshot", saved, stdin=f"packages: {{require: [{name}]}}", code=code)
    inspector("check", "-", "--snapshot", saved, stdin="python: '>=3'", code=3)
    assert "openpyxl" in inspector("recommend", "edit", "excel", "--snapshot", saved).stdout
    assert "not a report that this tool wrote" in inspector.error("report", "copilot-studio", "--out", saved)
    assert "holds no snapshots" in inspector.error("report", "latest", "--store", "store")
    inspector("capture", "--snapshot", saved, "--out-dir", "filed")
    assert (
        inspector.json("diff", "latest", saved, "--store", "filed")["old"]["capturedAt"][:10] == "2023-11-14"
    )


def test_no_verdict_takes_what_a_list_hides_for_absent(inspector, tmp_path):
    (tmp_path / "list.txt").write_text("pandas==2.2.3\nnumpy==2.0\npython-dateutil==4.0\nopenpyxl>=3\n")
    for name, code in (("setuptools", 3), ("setup*", 3), ("openpyxl", 3), ("flask", 0), ("fl*", 0)):
        inspector(
            "check", "-", "--snapshot", "list.txt", stdin=f"packages: {{forbid: ['{name}']}}", code=code
        )
    (tmp_path / "skill").mkdir()
    for module, code in (("pkg_resources", 3), ("openpyxl", 3), ("docx", 1)):
        (tmp_path / "skill" / "a.py").write_text(f"import {module}")
        inspector("fit", "skill", "--snapshot", "list.txt", code=code)
