"""Damaged input gives an answer or a clear error, and never a crash."""

import gzip
import json
import sqlite3
import struct
from contextlib import suppress

import pytest

from harness_inspector.capture.agent import observations
from harness_inspector.capture.options import CaptureOptions
from harness_inspector.capture.taking import take
from harness_inspector.capture.target import Target
from harness_inspector.catalog import libraries
from harness_inspector.diff.compare import compare
from harness_inspector.document import formats
from harness_inspector.errors import InputError
from harness_inspector.fit import sources, views
from harness_inspector.reports import diff_data, diff_report, recommendation
from harness_inspector.reports.formats import FORMATS, Renditions
from harness_inspector.snapshot import loading
from harness_inspector.snapshot.formats import compact, native
from harness_inspector.workstation.policy import loading as policies
from harness_inspector.workstation.policy import results
from harness_inspector.workstation.policy.starter import starter
from harness_inspector.workstation.targets.root import read_root
from harness_probes.model import observed
from harness_probes.request import Request
from harness_probes.runner import collect
from tests.support import archives, rigs
from tests.support.files import Program, distribution, make_host, write_tree
from tests.support.fitting import fits
from tests.support.mutation import damaged_bytes, damaged_values
from tests.support.snapshots import explorer_file, make

FIXTURES = rigs.ROOT / "tests" / "fixtures"
SITE = "usr/lib/python3.12/site-packages"
SCRIPT = "# /// script\n# dependencies = ['a>=1']\n# ///\nimport os, sys, subprocess\ntry:\n    import a\nexcept ImportError:\n    import b\nif sys.version_info[:2] < (3, 9): os.system(f'x {y}')\nsubprocess.run(['git'] + z)\n"


def rpm_database():
    index = b"".join(struct.pack(">4I", tag, 6, 2 * n, 1) for n, tag in enumerate((1000, 1001, 1002)))
    database = sqlite3.connect(":memory:")
    database.executescript("PRAGMA page_size = 512; CREATE TABLE Packages (n INTEGER PRIMARY KEY, blob)")
    database.executemany(
        "INSERT INTO Packages (blob) VALUES (?)",
        [[struct.pack(">2I", 3, 6) + index + b"a\0001\0002\0" + bytes(n)] for n in (0, 400, 900)],
    )
    return database.serialize()


ROOT = {
    "usr/bin/python3": Program(b"\x7fELF\0003.12.4\0"),
    "usr/pyvenv.cfg": "home = /usr/bin\nversion = 3.12.4\n",
    "usr/lib/python3.12/os.py": "",
    f"{SITE}/a.pth": "../more\n",
    **{
        name[1:]: each
        for name, each in distribution(
            "a",
            "1.0",
            "Summary: s",
            "Requires-Dist: b>1",
            "Project-URL: Docs, https://h.test",
            folder=f"/{SITE}",
        ).items()
    },
    f"{SITE}/a-1.0.dist-info/direct_url.json": '{"url": "file:///src", "dir_info": {"editable": true}}',
    "etc/passwd": "app:x:1000:1000::/home/app:/bin/sh\n",
    "etc/os-release": 'ID=debian\nVERSION_ID="12"\n',
    "var/lib/dpkg/status": "Package: a\nStatus: install ok installed\nVersion: 1\n\nPackage: b\nVersion: 2\n",
    "lib/apk/db/installed": "P:c\nV:1-r0\n",
    "var/lib/rpm/rpmdb.sqlite": rpm_database(),
    "var/lib/rpmmanifest/container-manifest-2": "tz\t1-1\t1\t1\tV\t2\t9\tnoarch\t2\ttz.src.rpm\n",
    "usr/lib/node_modules/n/package.json": '{"version": "1.0.0"}',
    "app/skills/s/SKILL.md": "---\nname: s\ndescription: >\n  Text.\nmetadata: {a: b}\n---\n# One\n```\n# no\n```\n",
    "home/app/.claude.json": '{"mcpServers": {"a": {"command": "x", "env": {"K": "v"}}, /* c */ "b": {"url": "https://h.test"}}}',
    "home/app/.codex/config.toml": '[mcp_servers.a]\ncommand = "x"\n',
}
HOST = {
    "host.cores": 2,
    "host.memory": observed("host.memory", "1 GiB", bytes=2**30),
    "host.limit:cpu": 0.5,
    "host.limit:memory": 2**30,
    "host.isolation:vm": "kvm",
    "python.package:python-docx": "1",
    "python.proof:python-docx": observed("python.proof:python-docx", False, cause="x"),
    "runtime.network:https": observed("runtime.network:https", False, stage="DNS", target="x"),
    "system.version:git": "2.39",
}


def use_in_every_way(snapshot, other):
    for format in FORMATS:
        with suppress(InputError):
            Renditions(snapshot).render(format)
    for diff in (
        compare(snapshot, other),
        compare(other, snapshot),
        compare(compact.reduced(other), snapshot),
    ):
        formats.render(diff_report.report(diff), "html")
        json.dumps(diff_data.data(diff))
    results.apply(policies.load(str(FIXTURES / "policy-1.yaml")), snapshot)
    catalog = libraries.load()
    formats.render(
        recommendation.document("q", recommendation.choices("word", snapshot, catalog), snapshot), "md"
    )
    project = sources.Project("p", ["a.py"], ["a.py"], lambda name: SCRIPT.encode())
    with suppress(InputError):
        formats.render(views.document(fits([project], snapshot, catalog)), "text")
    with suppress(InputError):
        starter(snapshot)


@pytest.mark.parametrize("kind", ["native", "host", "explorer", "compact"])
def test_snapshots(kind):
    whole = loading.load(FIXTURES / "snapshot-1.json")
    texts = {
        "native": native.dump(whole),
        "host": native.dump(make(HOST)),
        "compact": compact.dump(whole),
        "explorer": explorer_file([("a", "1")], ["tool:a", ("python.runtime", "available", "3.12")]),
    }
    for data in damaged_values(json.loads(texts[kind])):
        if kind == "compact":
            data["check"] = compact._checksum(data)
        try:
            snapshot = loading.parse(json.dumps(data).encode(), "x")
        except InputError:
            continue
        # As if the file had been sealed again, so that no use stops at the edit.
        snapshot.fingerprint, snapshot.host_fingerprint = snapshot.actual_fingerprints
        snapshot.imported.pop("intact", None)
        use_in_every_way(snapshot, whole)


@pytest.mark.parametrize("name", [name for name, content in ROOT.items() if content])
def test_what_the_probes_read(tmp_path, name):
    write_tree(
        tmp_path,
        {each: content for each, content in ROOT.items() if "rpmdb" not in each or "manifest" not in name},
    )
    target = Target({"kind": "root"}, lambda request: collect(make_host(tmp_path, env={}, user="app")))
    original = ROOT[name] if isinstance(ROOT[name], bytes) else ROOT[name].encode()
    for data in damaged_bytes(original, fraction=5):
        (tmp_path / name).write_bytes(data)
        snapshot = take(CaptureOptions(target=target))
        assert "crashed" not in repr(snapshot.probes), data
        assert loading.parse(native.dump(snapshot).encode(), "x").fingerprint == snapshot.fingerprint


@pytest.mark.parametrize(
    "build",
    [
        archives.tar,
        archives.docker_archive,
        archives.oci_archive,
        lambda files: gzip.compress(archives.tar(files)),
    ],
)
def test_archives(tmp_path, build):
    for data in damaged_bytes(build({"usr/bin/" + "x" * 120: Program(b"x"), "etc/passwd": "x"})):
        (tmp_path / "image").write_bytes(data)
        with suppress(InputError):
            assert "crashed" not in repr(read_root(str(tmp_path / "image"), Request(), {}).probes)


def test_tool_lists(tmp_path):
    schema = {"type": "object", "properties": {"a": {"type": ["string"], "enum": ["x"]}}, "required": ["a"]}
    tools = [
        {
            "type": "function",
            "function": {"name": "a", "description": "d", "parameters": schema, "annotations": {"a": True}},
        },
        {"type": "namespace", "name": "n", "tools": ["b"]},
        {"functionDeclarations": [{"name": "c"}]},
    ]
    listed = {
        "result": {
            "tools": tools,
            "skills": [{"name": "s"}],
            "mcpTools": ["a/b", {"server": "s", "tool": {"name": "t"}}],
        }
    }
    cases = [
        *(json.dumps(each).encode() for each in damaged_values(listed)),
        *damaged_bytes(b"tools:\n  - &a {name: a, parameters: {minimum: 1.5}}\n  - <<: *a\n"),
    ]
    for data in cases:
        (tmp_path / "tools").write_bytes(data)
        with suppress(InputError):
            json.dumps(observations.read([str(tmp_path / "tools")]), allow_nan=False)


@pytest.mark.parametrize("name", ["policy-1.yaml", "requirements.txt"])
def test_policies(tmp_path, name):
    snapshot = loading.load(FIXTURES / "snapshot-1.json")
    write_tree(tmp_path, {path.name: path.read_bytes() for path in FIXTURES.iterdir()})
    for data in damaged_bytes((FIXTURES / name).read_bytes()):
        (tmp_path / name).write_bytes(data)
        with suppress(InputError):
            assert results.apply(policies.load(str(tmp_path / "policy-1.yaml")), snapshot)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.py", SCRIPT.encode()),
        (
            "pyproject.toml",
            b'[project]\nrequires-python = ">=3"\ndependencies = ["a[x]>=1; os_name == \'nt\'"]\n',
        ),
        ("a.zip", archives.zipped({"a.py": SCRIPT, "requirements.txt": "-r b.txt", "b.txt": "a"})),
        ("catalog.yaml", b"libraries:\n  - name: a\n    import_name: a\n    tags: [x]\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_fit_reads(tmp_path, name, content):
    snapshot = loading.load(FIXTURES / "snapshot-1.json")
    for data in damaged_bytes(content):
        path = str(write_tree(tmp_path, {name: data}) / name)
        with suppress(InputError):
            assert fits(path, snapshot, libraries.load(path if "catalog" in name else None))


@pytest.mark.parametrize("line", ["alpha==" + "9" * 5000, "a; " + "(" * 5000])
def test_found_by_fuzzing_a_requirement_too_big_to_compare(tmp_path, line):
    project = sources.Project("p", [], ["requirements.txt"], lambda name: line.encode())
    assert fits([project], loading.load(FIXTURES / "snapshot-1.json"))[0].status == "unverified"


def test_found_by_fuzzing_a_uid_with_too_many_digits(tmp_path):
    host = make_host(write_tree(tmp_path, {"etc/passwd": f"app:x:{'9' * 5000}:1::/:/bin/sh"}), user="app")
    assert host.account is None
