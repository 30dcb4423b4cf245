"""Compressions, standard input, and archives of several images."""

import gzip
import hashlib
import io
import json
import lzma
import random
import struct
import subprocess
from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness_inspector.workstation.targets.archive import compression, opening, sources, spool
from harness_probes.request import Request
from tests.support.archives import docker_archive, tar
from tests.support.cli import need, values
from tests.support.files import Program, write_tree

RUN = Program(b"\x7fELF")
LOWER = {"usr/bin/kept": RUN, "usr/bin/deleted": RUN, "usr/noise": random.Random(1).randbytes(600_000)}
UPPER = {"usr/bin/.wh.deleted": "", "usr/bin/added": RUN}
SKIPPABLE = struct.pack("<II", 0x184D2A50, 3) + b"toc"


def zstd(data, *options):
    return subprocess.check_output([need("zstd"), "-c", *options], input=data)


def framed(data):
    return SKIPPABLE + zstd(data[:700]) + zstd(data[700:]) + SKIPPABLE


def digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def programs(snapshot):
    return set(values(snapshot, "system.binary:"))


@pytest.mark.parametrize("compress", [gzip.compress, zstd, framed, lzma.compress])
def test_a_compression_changes_no_finding(inspector, tmp_path, compress):
    plain = docker_archive(LOWER, UPPER)
    layered = docker_archive(compress(tar(LOWER)), compress(tar(UPPER)))
    write_tree(tmp_path, {"plain": plain, "layers": layered, "whole": compress(plain)})
    expected = inspector.capture("--root", "plain")
    assert programs(expected) == {"kept", "added"}
    for name, piped in (("layers", b""), ("whole", b""), ("-", compress(layered))):
        assert inspector.capture("--root", name, stdin=piped).fingerprint == expected.fingerprint


def opened(data, files):
    return compression.uncompressed(sources.FileSource(io.BytesIO(data), lambda at: None), spool.Spool(files))


@settings(max_examples=15, deadline=None)
@given(
    st.sampled_from([zstd, lambda data: lzma.compress(data, preset=0)]),
    st.lists(st.tuples(st.integers(0, 1_600_000), st.integers(0, 700_000)), min_size=1, max_size=8),
    st.integers(0, 1_500_000) | st.just(sources.CHUNK),
)
def test_zstd_and_xz_read_the_same_at_any_offset(compress, reads, cut):
    data = (random.Random(1).randbytes(150_001) + bytes(600_000)) * 2
    with ExitStack() as files:
        source = opened(compress(data[:cut]) + compress(data[cut:]) + bytes(100), files)
        for offset, count in reads:
            sources._chunk.cache_clear()
            assert source.read_at(offset, count) == data[offset : offset + count]


@pytest.mark.parametrize("compress", [zstd, lzma.compress])
def test_a_cut_or_altered_stream_is_refused(inspector, compress):
    data = compress(tar(LOWER))
    altered = data[:5000] + bytes(8) + data[5008:]
    for damaged, cause in ((data[:-2], "ends too early"), (altered, "is damaged")):
        for archive in (damaged, docker_archive(compress(tar(UPPER)), damaged)):
            assert cause in inspector.error("capture", "--root", "-", stdin=archive)


def test_a_window_past_the_limit_is_refused(inspector):
    assert "128 MiB" in inspector.error("capture", "--root", "-", stdin=zstd(tar(LOWER), "--long=30"))


def test_the_temp_file_is_bounded_and_zeros_take_none_of_it(monkeypatch):
    monkeypatch.setattr(spool, "_ALWAYS_ALLOWED", 1_000_000)
    with ExitStack() as files:
        assert opened(zstd(bytes(5_000_000)), files).read_at(4_999_999, 2) == b"\0"
        with pytest.raises(sources.Corrupt, match="expands past the limit"):
            opened(zstd(b"x" * 5_000_000), files).read_at(4_999_999, 2)


def test_a_temp_file_with_no_room_gives_the_cause(inspector):
    limited = [need("prlimit"), "--fsize=260000"]
    assert "Set TMPDIR" in inspector.error("capture", "--root", "-", stdin=tar(LOWER), wrap=limited)


def test_entries_are_counted_over_all_layers(monkeypatch, tmp_path):
    monkeypatch.setattr(opening, "MOST_ENTRIES", 8)
    (tmp_path / "image").write_bytes(docker_archive(gzip.compress(tar(LOWER)), gzip.compress(tar(UPPER))))
    with ExitStack() as files:
        archive = opening.Archive(str(tmp_path / "image"), Request(), files, lambda at: None)
        with pytest.raises(sources.Corrupt, match="limit of 8 entries"):
            archive.root_of(archive.image({}))


def test_standard_input_serves_one_input_and_is_not_read_again(inspector):
    archive = docker_archive(LOWER)
    for arguments in (["capture", "--tools", "-"], ["diff", "-"], ["check", "-"]):
        assert "all of standard input" in inspector.error(*arguments, "--root", "-", stdin=archive)
    assert "standard input: it is not a tar archive" in inspector.error("capture", "--root", "-")
    inspector("capture", "--root", "-", stdin=archive)
    assert "Give --root again" in inspector.error("diff", "latest", stdin=archive)
    inspector("diff", "latest", "--root", "-", stdin=archive)


def containerd_save(build="1"):
    """Its manifest.json has one platform alone. Each image has one program, which tells it from the rest."""
    files, ids = {"oci-layout": "{}"}, {}

    def blob(content):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        files[f"blobs/{digest(data).replace(':', '/')}"] = data
        return {"digest": digest(data)}

    def image(program, architecture, system="linux", **variant):
        config = blob({"os": system, "architecture": architecture, "created": build, "comment": program})
        layer = blob(tar({f"usr/bin/{program}": RUN}))
        ids[program] = config["digest"], layer["digest"]
        platform = {"os": system, "architecture": architecture, **variant}
        return {**blob({"config": config, "layers": [layer]}), "platform": platform}

    def named(entry, name):
        tag = name.rpartition(":")[2]
        annotations = {"io.containerd.image.name": name, "org.opencontainers.image.ref.name": tag}
        return {**entry, "annotations": annotations}

    attestation = {
        **image("no", "amd64"),
        "annotations": {"vnd.docker.reference.type": "attestation-manifest"},
    }
    unlabelled = {"digest": image("none", "unknown", "unknown")["digest"]}
    not_pulled = blob({"config": {"digest": "sha256:00"}, "layers": []})
    arm = [image("arm6", "arm", variant="v6"), image("arm7", "arm", variant="v7")]
    platforms = [image("intel", "amd64"), image("arm8", "arm64", variant="v8"), blob({"manifests": arm})]
    index = blob({"manifests": [attestation, unlabelled, not_pulled, *platforms]})
    names = [named(index, f"docker.io/library/agent:{tag}") for tag in ("1", "latest")]
    names.append(named(image("other", "amd64"), "localhost/other:2"))
    config, layer = (f"blobs/{each.replace(':', '/')}" for each in ids["intel"])
    files["manifest.json"] = json.dumps([{"Config": config, "RepoTags": ["agent:1"], "Layers": [layer]}])
    return tar({**files, "index.json": json.dumps({"manifests": names})}), {k: v[0] for k, v in ids.items()}


SEVERAL, IDS = containerd_save()


@pytest.mark.parametrize(
    ("options", "program"),
    [
        ("--platform linux/arm64", "arm8"),
        ("--platform aarch64", "arm8"),
        ("--platform linux/arm", "arm7"),
        ("--platform linux/arm/v6", "arm6"),
        ("--platform linux/amd64 --tag agent", "intel"),
        ("--platform linux/arm64/v8 --tag docker.io/agent:1", "arm8"),
        ("--tag other:2", "other"),
        ("--tag 2", "other"),
        (f"--tag {IDS['arm6'][7:19]}", "arm6"),
    ],
)
def test_selectors_pick_one_image(inspector, options, program):
    snapshot = inspector.capture("--root", "-", *options.split(), stdin=gzip.compress(SEVERAL))
    assert programs(snapshot) == {program} and snapshot.target["id"] == IDS[program]


@pytest.mark.parametrize(
    ("archive", "options", "cause"),
    [
        (SEVERAL, "", "it holds 5 images: agent:1 or agent:latest (linux/amd64), "),
        (SEVERAL, "--tag agent:1", "Choose with --platform."),
        (SEVERAL, "--platform linux/amd64", "Choose with --tag."),
        (SEVERAL, "--platform linux/arm/v5", "no image in it matches --platform linux/arm/v5"),
        (SEVERAL, "--platform unknown/unknown", "no image in it matches"),
        (SEVERAL, "--platform linux/arm64 --tag other:2", "no image in it matches"),
        (SEVERAL, "--tag other", "no image in it matches"),
        (docker_archive(UPPER), "--tag image1", "It holds image0."),
        (docker_archive(UPPER), "--platform linux/arm64", "no image in it matches"),
        (tar(UPPER), "--tag agent", "is not an image archive"),
        (tar({"oci-layout": "{}", "index.json": '{"manifests": []}'}), "", "holds no image"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_anything_but_one_match_is_an_error(inspector, archive, options, cause):
    (line,) = inspector.error("capture", "--root", "-", *options.split(), stdin=archive).splitlines()
    assert cause in line


def test_a_selector_is_never_ignored(inspector, tmp_path):
    write_tree(tmp_path / "root", UPPER)
    assert "is not an image archive" in inspector.error("capture", "--root", "root", "--tag", "agent")
    assert "need --root" in inspector.error("capture", "--platform", "linux/arm64")


def test_diff_reads_the_same_image_again_and_a_new_id_is_no_change(inspector, tmp_path):
    (tmp_path / "images").write_bytes(SEVERAL)
    inspector("capture", "--root", "images", "--platform", "linux/arm64", "--tag", "agent:1")
    rebuilt, ids = containerd_save(build="2")
    (tmp_path / "images").write_bytes(rebuilt)
    report = inspector("diff", "latest", "--format", "json").stdout
    assert IDS["arm8"] in report and ids["arm8"] in report and "different targets" not in report
