import shutil
import sqlite3
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness_probes.system.sqlite_file import SqliteFile
from tests.support.cli import need, values
from tests.support.files import Program, Symlink, look, make_host, write_tree


def system(root, files=(), **options):
    return look(make_host(write_tree(root, dict(files)), **options), "system")


def stanza(name, status="install ok installed", architecture="amd64", version="1.0"):
    fields = (
        f"Status: {status}\n" * bool(status)
        + f"Architecture: {architecture}\nMulti-Arch: same\nVersion: {version}"
    )
    return f"Package: {name}\n{fields}\nMaintainer: m\nDescription: d\n Version: 9\n\n"


def test_dpkg_states_and_architectures_are_read_as_dpkg_reads_them(tmp_path):
    states = [
        "deinstall ok config-files",
        "purge ok config-files",
        "hold ok installed",
        "deinstall ok installed",
    ]
    status = (
        "".join(stanza(f"p{n}", each) for n, each in enumerate(states))
        + stanza("libx")
        + stanza("libx", architecture="i386")
    )
    snapshot = system(tmp_path, {"var/lib/dpkg/status": status + stanza("half", "install ok unpacked")})
    query = [
        need("dpkg-query"),
        f"--admindir={tmp_path}/var/lib/dpkg",
        "-W",
        "-f=${Package}:${Architecture} ${db:Status-Status}\n",
    ]
    installed = {
        line.split()[0].removesuffix(":amd64")
        for line in subprocess.check_output(query, text=True).splitlines()
        if line.endswith(" installed")
    }
    assert values(snapshot, "system.package:") == dict.fromkeys(installed, "1.0") and installed == {
        "p2",
        "p3",
        "libx",
        "libx:i386",
    }
    assert snapshot.by_id["system.package:half"].status == "unverified"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"var/lib/dpkg/status.d/tiny": stanza("tiny", ""), "var/lib/dpkg/status.d/tiny.md5sums": "0 x"},
            {"tiny": "1.0"},
        ),
        (
            {
                "lib": Symlink("usr/lib"),
                "usr/lib/apk/db/installed": "C:x\nP:curl\nV:8.5.0-r0\nA:x86_64\np:so:x\n\nP:musl\nV:1.2\n",
            },
            {"curl": "8.5.0-r0", "musl": "1.2"},
        ),
        (
            {
                "var/lib/rpmmanifest/container-manifest-2": "tz\t2024a-1.azl3\t1\t1\tV\t2\t9\tnoarch\t2\ttz.src.rpm\n"
            },
            {"tz": "2:2024a-1.azl3"},
        ),
    ],
    ids=["distroless", "apk", "rpm-manifest"],
)
def test_other_databases(tmp_path, files, expected):
    snapshot = system(tmp_path, files)
    assert values(snapshot, "system.package:") == expected and snapshot.gap("system.package:") is None


@pytest.mark.parametrize(
    "files",
    [
        {"etc/": ""},
        {"var/lib/dpkg/status": ""},
        {"var/lib/dpkg/status": stanza("a") + "Package: b\nStatus: install ok inst"},
        {"var/lib/dpkg/status": b"\0\xff garbage"},
        {"var/lib/dpkg/status/": ""},
        {"var/lib/dpkg/status": stanza("a"), "var/lib/dpkg/updates/0001": stanza("b")},
        {"var/lib/rpm/Packages": "Berkeley DB"},
        {"var/lib/dpkg/status": stanza("a"), "var/lib/rpm/rpmdb.sqlite": "garbage"},
    ],
)
def test_an_unreadable_database_is_never_an_empty_list(tmp_path, files):
    assert system(tmp_path, files).lookup("system.package:b").status != "observed"


@pytest.fixture(scope="module")
def rpm_root(tmp_path_factory):
    work = tmp_path_factory.mktemp("rpm")
    for name, extra in (
        ("plain", ""),
        ("epoch", "Epoch: 2"),
        ("big", "\n".join(f"Provides: p{n}" for n in range(3000))),
    ):
        (work / "spec").write_text(
            f"Name: {name}\nVersion: 1.0~rc1\nRelease: 3.el9\nSummary: s\nLicense: MIT\n{extra}\n%description\nd\n%files\n"
        )
        subprocess.run(
            [need("rpmbuild"), "-bb", "--quiet", "--define", f"_topdir {work}", work / "spec"], check=True
        )
    rpm = ["rpm", "--dbpath", work / "root/usr/lib/sysimage/rpm"]
    subprocess.run([*rpm, "--install", "--justdb", "--nodeps", *work.glob("RPMS/*/*.rpm")], check=True)
    listed = subprocess.check_output([*rpm, "-qa", "--queryformat", "%{NAME} %{EVR}\n"], text=True)
    return write_tree(work / "root", {"var/lib/rpm": Symlink("../../usr/lib/sysimage/rpm")}), dict(
        map(str.split, listed.splitlines())
    )


def test_a_database_that_rpm_wrote(rpm_root, tmp_path):
    root, by_rpm = rpm_root
    assert values(system(root), "system.package:") == by_rpm and by_rpm["epoch"] == "2:1.0~rc1-3.el9"
    database = shutil.copytree(root, tmp_path / "cut", symlinks=True) / "var/lib/rpm/rpmdb.sqlite"
    database.write_bytes(database.read_bytes()[:20_000])
    assert "damaged" in system(tmp_path / "cut").gap("system.package:").reason


@settings(max_examples=40)
@given(
    st.sampled_from([512, 4096, 65536]),
    st.lists(st.integers(0, 9000) | st.sampled_from([473, 474, 4057, 4058]), max_size=120),
)
def test_rows_are_read_as_sqlite_wrote_them(page_size, sizes):
    blobs = [(bytes(range(251)) * 40)[:size] for size in sizes]
    database = sqlite3.connect(":memory:")
    database.executescript(
        f"PRAGMA page_size = {page_size}; CREATE TABLE Packages (n INTEGER PRIMARY KEY, blob)"
    )
    database.executemany("INSERT INTO Packages (blob) VALUES (?)", zip(blobs))
    assert [row[1] for row in SqliteFile(database.serialize()).rows("Packages")] == blobs


def test_npm_programs_fonts_certificates_and_ocr(tmp_path):
    files = {
        "node/lib/node_modules/@scope/a/package.json": '{"version": "1.2.3"}',
        "node/lib/node_modules/.bin/": "",
        "usr/lib/node_modules/bad/package.json": "{",
        "node/bin/node": Program(b""),
        "node/bin/plain": "",
        "node/bin/folder/": "",
        "node/bin/dangling": Symlink("/bin/sh"),
        "usr/share/fonts/truetype/Noto.TTF": "",
        "usr/share/fonts/truetype/loop": Symlink(".."),
        "usr/share/tesseract-ocr/5/tessdata/eng.traineddata": "",
        "etc/ssl/cert.pem": "-----BEGIN CERTIFICATE-----\n" * 2,
    }
    snapshot = system(tmp_path, files, env={"PATH": "/node/bin:.:/absent"})
    assert {each.id.removeprefix("system."): each.value for each in snapshot.findings if each.status == "observed"} == {
        "npm:@scope/a": "1.2.3", "binary:node": True, "font:Noto.TTF": True, "ocr-language:eng": True, "ca-bundle": 2,
        "npm-folder:/node/lib/node_modules": {"@scope/a": "1.2.3"}, "npm-folder:/usr/lib/node_modules": {"bad": ""},
    }  # fmt: skip
    assert snapshot.by_id["system.npm:bad"].status == "unverified"


def test_only_listed_programs_are_asked_for_their_version_and_only_when_active(inspector, tmp_path):
    scripts = {"git": "echo git version 2.39.5", "node": "exit 1", "other": "exit 0"}
    write_tree(
        tmp_path,
        {f"bin/{name}": Program(f"#!/bin/sh\n: >$0.ran\n{line}".encode()) for name, line in scripts.items()},
    )
    inspector.capture("--only", "system")
    assert not list(tmp_path.glob("bin/*.ran"))
    snapshot = inspector.capture(
        "--only", "system", "--active-safe", "--https-target", "https://127.0.0.1:9/"
    )
    assert (
        values(snapshot, "system.version:") == {"git": "2.39.5"}
        and snapshot.by_id["system.version:node"].status == "unverified"
    )
    assert {path.stem for path in tmp_path.glob("bin/*.ran")} == {"git", "node"}
