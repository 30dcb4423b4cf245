"""A real Debian image in a real engine."""

import json
import shutil
import signal
import subprocess
import time

import pytest

from tests.support import rigs
from tests.support.cli import values

pytestmark = pytest.mark.xdist_group("engine")

GOOD = """
python: ">=3.11"
packages: {require: [pyyaml>=6], forbid: [pycrypto], consistent: true}
system_packages: {require: [libc6>=2.36]}
binaries: {require: [bash], forbid: [gcc]}
user: {root: false}
"""
USER = ("USER 12345", 'ENTRYPOINT ["/bin/false"]', "ENV TOKEN=CANARY")


@pytest.fixture(scope="module")
def podman(engine, debian):
    engine.import_root(debian, "good", *USER)
    engine.import_root(debian, "no-python", *USER, exclude=["./usr/bin/python3*"])
    return engine


@pytest.fixture
def on(podman, inspector):
    inspector.env = {**podman.env, "HOME": inspector.env["HOME"], "https_proxy": "http://127.0.0.1:9"}
    yield lambda image: ["--engine", podman.command, "--image", image]
    assert podman("ps", "--all", "--quiet") == ""


@pytest.mark.parametrize(
    ("image", "old", "new", "code", "found"),
    [
        ("good", "", "", 0, "Passed"),
        ("good", "pyyaml>=6", "pandas", 1, "absent"),
        ("good", "libc6>=2.36", "libc6>=2.40", 1, "2.36-"),
        ("as-root", "", "", 1, "Add a USER"),
        ("no-python", "", "", 1, "no Python"),
        ("no-python", GOOD[: GOOD.index("system_")], "", 0, "Passed"),
    ],
    ids=["good", "missing-package", "old-version", "root", "python-required", "checked-without-python"],
)
def test_the_gate(inspector, on, image, old, new, code, found):
    assert found in inspector("check", "-", *on(image), stdin=GOOD.replace(old, new), code=code).stdout


def test_every_way_in_agrees_with_the_others_and_with_dpkg_and_pip(inspector, tmp_path, on, podman, debian):
    # A second layer, so that the archives have a whiteout.
    podman(
        "run",
        "--name",
        "edit",
        "--network",
        "none",
        "as-root",
        "sh",
        "-c",
        "rm /usr/bin/tac; ln -s tic /usr/bin/new",
    )
    podman("commit", "--format", "docker", "--change", USER[0], "--change", USER[2], "edit", "layered")
    podman("rm", "edit")
    live = inspector.capture(*on("layered"))
    snapshots = [live]
    for format in ("docker-archive", "oci-archive", "oci-dir"):
        podman("save", "--format", format, "--output", tmp_path / format, "layered")
        snapshots.append(inspector.capture("--root", tmp_path / format))
        assert (
            snapshots[-1].value("runtime.user:root") is False
            and snapshots[-1].value("runtime.proxy") is False
        )
    snapshots.append(inspector.capture("--root", debian))

    query = [
        "dpkg-query",
        f"--admindir={debian}/var/lib/dpkg",
        "--show",
        "--showformat=${Package} ${Version}\n",
    ]
    by_dpkg = dict(map(str.split, subprocess.check_output(query, text=True).splitlines()))
    listed = rigs.pip(
        shutil.which("python3"), "list", "--format=json", "--path", debian / "usr/lib/python3/dist-packages"
    )
    by_pip = {each["name"].lower(): each["version"] for each in json.loads(listed.stdout)}
    programs = set(values(live, "system.binary:"))
    assert "new" in programs and "tac" not in programs and by_pip and len(by_dpkg) > 100
    for snapshot in snapshots:
        assert (
            values(snapshot, "system.package:") == by_dpkg and values(snapshot, "python.package:") == by_pip
        )
        expected = programs ^ {"new", "tac"} if snapshot is snapshots[-1] else programs
        assert set(values(snapshot, "system.binary:")) == expected and "CANARY" not in repr(snapshot)
        for id in ("python.runtime", "runtime.libc", "runtime.distribution", "runtime.architecture"):
            assert snapshot.value(id) == live.value(id)
    assert live.value("runtime.proxy") is False and live.detail("runtime.user:root", "uid") == 12345
    assert not [
        each.id for each in snapshots[1].findings if each.id.startswith("host.") and each.status == "observed"
    ]


def test_via_reaches_a_running_container(inspector, on, podman):
    podman(
        "run",
        "--detach",
        "--name",
        "up",
        "--network",
        "none",
        "--stop-signal",
        "KILL",
        "as-root",
        "sleep",
        "200",
    )
    try:
        assert inspector.capture("--via", f"{podman.command} exec -i up python3").value(
            "python.package:pyyaml"
        )
        assert "docker exec -i" in inspector.error("capture", "--via", f"{podman.command} exec up python3")
        assert podman("diff", "up").split() in ([], ["C", "/etc"])
    finally:
        podman("rm", "--force", "up")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_no_container_outlives_an_interruption(inspector, tmp_path, on, podman, debian, stop):
    podman.import_root(debian, "hangs", "ENV PYTHONINSPECT=", "ENV PYTHONPATH=/slow")
    hang = "mkdir /slow; echo 'import time; time.sleep(200)' > /slow/sitecustomize.py"
    podman("run", "--name", "edit", "--network", "none", "hangs", "sh", "-c", hang)
    podman("commit", "edit", "hangs")
    podman("rm", "edit")
    process = subprocess.Popen(inspector.command("capture", *on("hangs")), env=inspector.env, cwd=tmp_path)
    while not podman("ps", "--quiet"):
        assert process.poll() is None
        time.sleep(0.1)
    process.send_signal(stop)
    assert process.wait(60) == 130


def test_a_missing_image_is_named_and_never_pulled(inspector, on):
    assert "Pull or build the image first" in inspector.error("capture", *on("absent"))
