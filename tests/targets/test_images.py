"""A real Debian image in a real engine."""

import json
import shutil
import signal
import subprocess
import time

import pytest

from tests.support import rigs
from tests.support.cli import need, values
from tests.support.files import write_tree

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


def test_a_python_that_dies_at_start_fails_with_the_loaders_message(inspector, tmp_path, on, podman):
    podman.build("as-root", "no-expat", "rm /usr/lib/*/libexpat.so*")
    inspector(
        "check", "-", *on("no-expat"), "--junit", "r.xml", "--out", "r.md", stdin="python: '>=3.11'", code=1
    )
    for name in ("r.xml", "r.md"):
        assert "error while loading shared libraries: libexpat.so.1" in (tmp_path / name).read_text()


def test_fit_knows_what_debian_leaves_out_of_the_standard_library(inspector, tmp_path, on, podman, debian):
    modules = [
        "tkinter",
        "turtle",
        "ensurepip",
        "lib2to3",
        "distutils.core",
        "ssl",
        "sqlite3",
        "venv",
        "zlib",
    ]
    trial = 'for each; do python3 -c "import $each" 2>/dev/null && echo pass || echo fail; done'
    really = podman("run", "--rm", "--network", "none", "as-root", "sh", "-c", trial, "sh", *modules).split()
    (tmp_path / "a.py").write_text("".join(f"import {each}\n" for each in modules))
    for target in (on("as-root"), ["--root", debian]):
        needs = inspector.json("fit", "a.py", *target, code=1)["needs"]
        assert [each["status"] for each in needs if each["kind"] == "import"] == really


def test_a_running_sandbox_has_a_required_programs_libraries_looked_for(inspector, on, podman):
    podman.build("as-root", "no-tic", "rm /usr/lib/*/libtic.so*")
    via = ["--via", f"{podman.command} run --rm -i --network none no-tic python3"]
    assert "libtic.so.6" in inspector("check", "-", *via, stdin="binaries: {require: [tic]}", code=1).stdout


def test_dockers_client_puts_no_proxy_of_its_own_into_the_image(inspector, tmp_path, on, podman):
    socket = podman.folder / "api.sock"
    settings = {"proxies": {"default": {"httpsProxy": "http://127.0.0.1:9"}}}
    write_tree(inspector.home, {".docker/config.json": json.dumps(settings)})
    docker = f"{need('docker')} --host unix://{socket}"
    with subprocess.Popen(
        [*podman.command.split(), "system", "service", f"unix://{socket}", "--time=0"], env=podman.env
    ) as service:
        try:
            while not socket.exists():
                assert service.poll() is None
                time.sleep(0.1)
            run = [*docker.split(), "run", "--rm", "--network", "none", "as-root", "env"]
            assert b"HTTPS_PROXY" in subprocess.check_output(run, env=inspector.env)
            assert inspector.capture("--engine", docker, "--image", "as-root").value("runtime.proxy") is False
        finally:
            service.terminate()


def test_a_standard_module_that_loses_its_library_is_a_breaking_change(inspector, on, podman):
    podman.build("as-root", "no-ssl", "rm /usr/lib/*/libssl.so*")
    for image in ("as-root", "no-ssl"):
        inspector("capture", *on(image), "--only", "python")
    (change,) = inspector.json("diff", "previous", "latest", "--fail-on", "breaking", code=1)["changes"]
    assert change["id"] == "python.left-out:ssl"
