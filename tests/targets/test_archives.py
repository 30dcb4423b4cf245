import bz2
import gzip
import io
import os
import random
import subprocess
import tarfile

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from harness_inspector.workstation.targets.archive import gunzip, headers, sources
from tests.support.archives import HardLink, docker_archive, oci_archive, tar
from tests.support.cli import need, values
from tests.support.files import Program, Symlink, distribution, write_tree

RUN = Program(b"\x7fELF")
BASE = {
    "etc/passwd": "app:x:1000:1000::/home/app:/bin/sh\n",
    "bin": Symlink("usr/bin"),
    **{f"usr/bin/{name}": RUN for name in ("kept", "deleted", "replaced", "again")},
    "opt/tools/old": RUN,
    "usr/sbin/gone/x": RUN,
}
TOP = {
    "usr/bin/.wh.deleted": "",
    "usr/bin/again": RUN,
    "usr/bin/.wh.again": "",
    "usr/bin/replaced": "now plain text",
    "usr/bin/hard": HardLink("usr/bin/kept"),
    "usr/bin/escapes": Symlink("../../../../../../usr/bin/env"),
    "usr/bin/loop": Symlink("loop"),
    "bin/through-link": RUN,
    "./opt/tools/" + "long" * 40: RUN,
    "opt/tools/.wh..wh..opq": "",
}


@pytest.mark.parametrize(
    "build",
    [docker_archive, oci_archive, lambda *layers, **config: gzip.compress(oci_archive(*layers, **config))],
)
def test_layers_whiteouts_links_and_configuration_are_applied(inspector, tmp_path, build):
    (tmp_path / "image").write_bytes(build(BASE, TOP, User="app", Env=["PATH=/opt/tools:/bin", "KEY=CANARY"]))
    snapshot = inspector.capture("--root", "image", env={"CLAUDECODE": "1", "http_proxy": "x"})
    assert set(values(snapshot, "system.binary:")) == {"kept", "again", "hard", "through-link", "long" * 40}
    assert snapshot.detail("runtime.user:root", "uid") == 1000 and snapshot.value("python.runtime") is False
    assert snapshot.detail("runtime.environment", "names") == ["KEY", "PATH"] and "CANARY" not in repr(
        snapshot
    )
    assert not values(snapshot, "agent.harness:") and snapshot.by_id["host.kernel"].status == "not-visible"


def test_the_images_path_selects_the_python_environment(inspector, tmp_path):
    files = {
        "usr/bin/python3.12": Program(b"\x7fELF\0003.12.4\0"),
        "usr/bin/python3": Symlink("python3.12"),
        "usr/lib/python3.12/os.py": "",
        "venv/bin/python3": Symlink("/usr/bin/python3"),
        "venv/pyvenv.cfg": "home = /usr/bin\ninclude-system-site-packages = false\n",
        **distribution("system", "1", folder="usr/lib/python3.12/site-packages"),
        **distribution("app", "2", folder="venv/lib/python3.12/site-packages"),
    }
    for path, expected in (("/usr/bin", {"system": "1"}), ("/venv/bin:/usr/bin", {"app": "2"})):
        (tmp_path / "image").write_bytes(docker_archive(files, Env=[f"PATH={path}"]))
        snapshot = inspector.capture("--root", "image")
        assert values(snapshot, "python.package:") == expected and snapshot.value("runtime.user:root") is True


def test_a_root_is_read_again_by_diff_with_nothing_run_or_written(inspector, tmp_path):
    (tmp_path / "root.tgz").write_bytes(gzip.compress(tar({**BASE, "manifest.json": "{}"})))
    write_tree(tmp_path / "root", BASE)
    assert (
        inspector.capture("--root", "root").fingerprint == inspector.capture("--root", "root.tgz").fingerprint
    )
    inspector("capture", "--root", "root.tgz")
    (tmp_path / "root.tgz").write_bytes(tar({**BASE, "usr/bin/gcc": RUN}))
    trace = [need("strace"), "-f", "-o", "trace", "-e", "trace=execve,socket,openat,mkdir"]
    (change,) = inspector.json("diff", "latest", code=1, wrap=trace, env={"PYTHONDONTWRITEBYTECODE": 1})[
        "changes"
    ]
    calls = (tmp_path / "trace").read_text()
    assert change["id"] == "system.binary:gcc"
    assert calls.count("execve(") == 1 and not any(each in calls for each in ("socket(", "O_CREAT", "mkdir("))


NOISE = {**BASE, "usr/noise": random.Random(1).randbytes(5000), "usr/last": "x"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a tar archive"),
        (b"plain text" * 100, "not a tar archive"),
        (tar(NOISE)[:8000], "truncated"),
        (tar(NOISE)[:1024], "truncated"),
        (tar(NOISE)[:1024] + b"x" + tar(NOISE)[1025:], "damaged"),
        (gzip.compress(tar(NOISE))[:-6], "truncated"),
        (gzip.compress(tar(NOISE))[:-8] + bytes(8), "damaged"),
        (bz2.compress(tar(BASE)), "bzip2"),
        (docker_archive(b"\x28\xb5\x2f\xfd...."), "zstd"),
        (docker_archive(tar(NOISE)[:8000]), "truncated"),
        (docker_archive(BASE, copies=2), "2 images: image0, image1. Choose with --tag"),
        (docker_archive(BASE, Env=3), "configuration is malformed"),
        (
            tar({"c": "{}", "manifest.json": '[{"Config": "c", "Layers": ["gone"]}]'}),
            "layer /gone is missing",
        ),
        (tar({"oci-layout": "{}", "index.json": "[]"}), "manifest is malformed"),
        (tar({"a/" * 3000 + "b": ""}), "deeper than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_corrupt_archive_gives_the_cause(inspector, tmp_path, content, cause):
    (tmp_path / "image").write_bytes(content)
    (line,) = inspector.error("capture", "--root", "image").splitlines()
    assert cause in line


def listed(data):
    source = sources.FileSource(io.BytesIO(data), lambda offset: None)
    return [
        (each.name.rstrip("/"), each.link, each.mode, each.start, each.size)
        for each in headers.entries(source, True)
    ]


paths = st.lists(st.sampled_from(["a", "\xe9", "\udcff", "x y=\n", "long" * 20]), min_size=1, max_size=4).map(
    "/".join
)


@given(
    st.dictionaries(
        paths | paths.map("{}/".format),
        st.binary(max_size=600) | paths.map(Symlink) | paths.map(HardLink),
        max_size=5,
    ),
    st.sampled_from([tarfile.PAX_FORMAT, tarfile.GNU_FORMAT, tarfile.USTAR_FORMAT]),
)
def test_entries_are_those_that_tarfile_finds(files, format):
    try:
        data = tar(files, format)
    except ValueError:
        reject()  # too long a name for ustar
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        assert listed(data) == [
            (each.name, each.linkname, each.mode, each.offset_data, each.size) for each in archive
        ]


@pytest.mark.parametrize("format", ["gnu", "posix"])
def test_what_follows_a_sparse_file_from_gnu_tar_is_found(tmp_path, format):
    with open(write_tree(tmp_path, {"after": "x"}) / "sparse", "wb") as file:
        for n in range(40):
            os.pwrite(file.fileno(), b"x", n * 65536)
    data = subprocess.check_output(
        [need("tar"), "--create", "--sparse", f"--format={format}", "sparse", "after"], cwd=tmp_path
    )
    sparse, (name, _, _, start, size) = listed(data)
    assert sparse[0] == "sparse" and (name, data[start : start + size]) == ("after", b"x")


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 9_500_000), st.integers(0, 700_000)), max_size=8),
    st.integers(0, 9_000_000),
)
def test_gzip_reads_the_same_at_any_offset(reads, cut):
    data = (random.Random(1).randbytes(3001) + bytes(6000)) * 1000
    members = gzip.compress(data[:cut], 1) + gzip.compress(data[cut:], 1) + bytes(100)
    source = gunzip.Gunzipped(sources.FileSource(io.BytesIO(members), lambda offset: None), 2)
    for offset, count in reads:
        sources._chunk.cache_clear()
        assert source.read_at(offset, count) == data[offset : offset + count]


def test_an_entry_goes_where_its_folder_leads_at_that_moment(inspector, tmp_path):
    layer = {
        **BASE,
        "usr/bin/here": Symlink("."),
        "usr/bin/here/first": RUN,
        "usr/bin/here/here": Symlink("/opt"),
        "usr/bin/here/second": RUN,
    }
    (tmp_path / "image").write_bytes(docker_archive(layer, Env=["PATH=/usr/bin:/opt"]))
    snapshot = inspector.capture("--root", "image")
    folders = [snapshot.detail(f"system.binary:{name}", "folder") for name in ("first", "second")]
    assert folders == ["/usr/bin", "/opt"]
