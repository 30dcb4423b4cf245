import hashlib
import json
import re
import sys

import jsonschema
import pytest

from harness_inspector.store import folder
from tests.support import rigs
from tests.support.cli import need
from tests.support.files import distribution, write_tree


def test_a_capture_writes_dated_files_and_a_summary(inspector, tmp_path):
    summary = inspector("capture").stdout
    (snapshot,) = (tmp_path / "harness-snapshots").glob("*.json")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d{6}Z", snapshot.stem)
    report = snapshot.with_suffix(".md").read_text()
    assert sys.executable in summary and sys.executable in report
    assert re.findall("^## (.*)", report, re.MULTILINE)[-1] == "What this snapshot does not show"
    assert inspector("report", snapshot, "--format", "md").stdout == report
    assert inspector("report", snapshot, "--format", "json").stdout == snapshot.read_text()
    assert "intact" in inspector("verify", snapshot).stdout


def test_the_file_follows_the_contract_and_the_schema(inspector):
    data = json.loads(inspector("capture", "--out", "-").stdout)
    jsonschema.validate(data, json.loads(inspector("schema").stdout))
    ids = [each["id"] for each in data["findings"]]
    assert ids == sorted(set(ids))
    assert all(each["reason"] for each in data["findings"] if each["status"] != "observed")
    for key, is_host in (("fingerprint", False), ("hostFingerprint", True)):
        seen = [each for each in data["findings"] if each["status"] == "observed"]
        pairs = [[each["id"], each["value"]] for each in seen if each["id"].startswith("host.") == is_host]
        text = json.dumps(pairs, sort_keys=True, separators=(",", ":"))
        assert data[key] == "sha256:" + hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.usefixtures("still_system")
def test_the_fingerprint_ignores_the_working_folder_and_follows_the_packages(
    inspector, bare_python, tmp_path
):
    def fingerprint(number):
        cwd = write_tree(tmp_path / f"cwd{number}", distribution(f"local{number}", "1.0"))
        snapshot = inspector.capture("--python", bare_python, cwd=cwd, env={f"RUN_{number}": "1"})
        return snapshot.fingerprint, snapshot.host_fingerprint

    (before,) = {fingerprint(number) for number in range(10)}
    write_tree(rigs.site_packages(bare_python), distribution("new", "1.0"))
    after = fingerprint(0)
    assert after[0] != before[0] and after[1] == before[1]


def test_what_is_skipped_is_unverified_not_absent(inspector):
    snapshot = inspector.capture("--only", "python,runtime", "--skip", "python.packages")
    assert snapshot.value("python.runtime")
    assert (
        snapshot.lookup("python.package:pytest").status
        == snapshot.by_id["host.kernel"].status
        == "unverified"
    )


def test_a_passive_capture_spawns_connects_and_writes_nothing_else(inspector, tmp_path):
    trace = tmp_path / "trace"
    calls = "trace=%process,%network,%file"
    inspector("capture", "--out-dir", "out", wrap=(need("strace"), "-f", "-e", calls, "-o", trace))
    lines = trace.read_text().splitlines()
    assert len([line for line in lines if " execve(" in line]) == 1
    assert [
        line for line in lines if re.search(r" (v?fork|clone3?)\(", line) and "CLONE_THREAD" not in line
    ] == []
    assert [line for line in lines if re.search(r" (socket|socketpair|connect)\(", line)] == []
    writing = r"O_WRONLY|O_RDWR|O_CREAT| (mkdir|rename|unlink|link|symlink)(at2?)?\("
    writes = [line for line in lines if re.search(writing, line) and "__pycache__" not in line]
    assert writes and all(re.search(rf'"({tmp_path}/)?out[/"]', line) for line in writes)


def test_a_read_only_root_with_no_network_proc_or_passwd_entry(inspector, tmp_path):
    sandbox = (need("bwrap"), "--ro-bind", "/", "/", "--unshare-net", "--unshare-user", "--uid", "12345")
    snapshot = inspector.capture(wrap=(*sandbox, "--tmpfs", "/proc", "--unsetenv", "HOME"))
    assert snapshot.by_id["runtime.user:root"].details == {"uid": 12345, "name": None}
    assert snapshot.value("runtime.filesystem:read-only-root") is True
    assert snapshot.value("runtime.filesystem:temp-dir") is False
    assert snapshot.value("python.package:pytest") == pytest.__version__
    assert snapshot.lookup("host.limit:memory").status == "not-visible"
    assert [each.reason for each in snapshot.probes if "crashed" in (each.reason or "")] == []


@pytest.mark.parametrize("as_module", [False, True])
def test_nothing_inspected_is_imported(inspector, bare_python, tmp_path, as_module):
    traps = {
        f"{name}.py": "raise SystemExit(9)" for name in ("yaml", "typer", "psutil", "json", "dataclasses")
    }
    path = write_tree(tmp_path / "path", {**traps, **distribution("extra", "1.0")})
    if as_module:
        inspector.program = (sys.executable, "-m", "harness_inspector")
    for target in ((), ("--python", bare_python)):
        snapshot = inspector.capture(*target, env={"PYTHONPATH": path}, cwd=path)
        assert snapshot.value("python.package:extra") == "1.0"
        assert [each.reason for each in snapshot.probes if each.outcome == "failed"] == []


def test_canaries_reach_no_output(inspector, tmp_path):
    url = "https://u:CANARY@example.test/t/CANARY/"
    headers = (
        f"Home-page: {url}",
        f"Summary: From {url}",
        f"Requires-Dist: x @ git+{url}@CANARY ; os_name == 'nt'",
    )
    files = {
        **distribution("leaky", "1.0", *headers),
        "leaky-1.0.dist-info/direct_url.json": json.dumps({"url": url}),
    }
    variables = dict.fromkeys(("SUDO_PASSWORD", "TZ", "LANG", "TMPDIR", "USER", "container"), "CANARY")
    variables.update(HTTPS_PROXY="http://u:CANARY@127.0.0.1:9", PIP_INDEX_URL=url)
    variables.update(PYTHONPATH=f"{write_tree(tmp_path / 'path', files)}:/CANARY", PATH="/CANARY")
    done = inspector(
        "capture", "--out-dir", "out", "--active-safe", "--https-target", "https://127.0.0.1:9", env=variables
    )
    everything = (
        done.stdout + done.stderr + "".join(path.read_text() for path in (tmp_path / "out").iterdir())
    )
    assert "leaky" in everything and "SUDO_PASSWORD" in everything
    assert "CANARY" not in everything


def test_captures_in_one_second_all_survive(tmp_path):
    for number in range(3):
        folder.add(str(tmp_path), "2027-01-02T09:30:00Z", {"md": "report", "json": str(number)})
    assert sorted(path.read_text() for path in tmp_path.glob("*.json")) == ["0", "1", "2"]
    assert len(list(tmp_path.iterdir())) == 6


def test_an_earlier_snapshot_is_replaced_only_when_asked(inspector, tmp_path):
    inspector("capture", "--only", "python", "--out", "a.json", "--out", "a.md")
    first = (tmp_path / "a.json").read_text()
    assert "--force" in inspector.error("capture", "--out", "a.json")
    assert "--force" in inspector.error("report", "a.json", "--format", "md", "--out", "a.json")
    assert (tmp_path / "a.json").read_text() == first
    inspector("report", "a.json", "--out", "a.md")
    inspector("capture", "--only", "runtime", "--out", "a.json", "--force")
    assert (tmp_path / "a.json").read_text() != first


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--only", "pyhton"], "Unknown probe 'pyhton'. Choose from: python, runtime"),
        (["--formats", "pdf"], "Unknown format 'pdf'"),
        (["--out", "snapshot.xyz"], "Cannot tell the format of snapshot.xyz"),
        (["--out", "/dev/null/a.json"], "Cannot write /dev/null"),
        (["--out-dir", "/proc/none"], "Cannot write /proc/none"),
        (["--python", "nowhere"], "there is no such program"),
    ],
)
def test_bad_usage_gets_one_line(inspector, arguments, cause):
    (line,) = inspector.error("capture", *arguments).splitlines()
    assert cause in line
