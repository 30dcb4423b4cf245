"""Files that release 0.1.0 made of an image, against today's capture of it. They are never edited."""

import shutil
from pathlib import Path

import pytest

from tests.support.archives import docker_archive
from tests.support.files import distribution
from tests.support.roots import SYSTEM, conda, installed, script, venv

SAVED = Path(__file__).with_name("first_release")
FILES = {
    **SYSTEM,
    **installed("usr", "system-only"),
    **installed("usr", "both", "1.0"),
    **venv("app/.venv", "both==2.0", "venv-only"),
    **conda("opt/conda", "openssl-3.5.4-h1_0"),
    **distribution("relative", "1", folder="app/deps"),
    "usr/share/nodejs/npm/package.json": '{"version": "8.5.1"}',
    "usr/bin/broken": script("#!/absent"),
    "var/lib/dpkg/status": "Package: a\nVersion: 1\n",
}
SETTINGS = {"User": "agent", "WorkingDir": "/app", "Env": ["PATH=/usr/bin", "PYTHONPATH=deps"]}
COMMANDS = {"path": [], "entrypoint": ["/app/.venv/bin/python"]}


def image(command, files=FILES):
    return docker_archive(files, Entrypoint=COMMANDS[command], **SETTINGS)


@pytest.mark.parametrize("command", COMMANDS)
def test_an_unchanged_image_shows_no_change_and_a_changed_one_does(inspector, tmp_path, command):
    # 0.1.0 paid no heed to the entrypoint, so it made the same files of both images.
    shutil.copytree(SAVED / "store", tmp_path / "harness-snapshots")
    changed = {name: each for name, each in FILES.items() if "system_only" not in name}
    for files, code in ((FILES, 0), (changed, 1)):
        (tmp_path / "image.tar").write_bytes(image(command, files))
        inspector("capture", "--root", "image.tar")
        for old in ("baseline", SAVED / "record.json"):
            changes = inspector.json("diff", old, "latest", code=code)["changes"]
            real = [each["id"] for each in changes if each["kind"] != "newly-observed"]
            assert real == (["python.package:system-only"] if code else [])


@pytest.mark.parametrize("command", COMMANDS)
def test_its_starter_policy_passes_on_the_python_that_it_was_made_of(inspector, tmp_path, command):
    (tmp_path / "image.tar").write_bytes(image(command))
    picked = ["--python", "/usr/bin/python3"] if COMMANDS[command] else []
    inspector("check", SAVED / "policy.yaml", "--root", "image.tar", *picked)
