import gc
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import rigs
from tests.support.cli import Inspector, need
from tests.support.files import write_tree
from tests.support.skips import OptionalIsMissing, pytest_make_collect_report, pytest_runtest_makereport  # noqa: F401

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# By default the collector walks the thousands of collected tests again and again.
gc.set_threshold(50_000)


@pytest.fixture
def inspector(tmp_path):
    return Inspector(tmp_path)


@pytest.fixture(scope="session")
def still_mounts(tmp_path_factory):
    """Options for bwrap that hide what apt-get could change between two captures of this machine."""
    if not os.path.isdir("/var/lib/dpkg"):
        return []
    status = "Package: still\nStatus: install ok installed\nVersion: 1.0\n"
    database = write_tree(tmp_path_factory.mktemp("dpkg"), {"status": status})
    hidden = filter(
        os.path.isdir, ("/usr/share", "/usr/lib/libreoffice", "/usr/lib/node_modules", "/etc/ssl")
    )
    return ["--ro-bind", database, "/var/lib/dpkg", *(word for each in hidden for word in ("--tmpfs", each))]


@pytest.fixture
def still_system(inspector, still_mounts):
    """For a test that compares two whole captures of this machine."""
    if still_mounts:
        inspector.program = (need("bwrap"), "--dev-bind", "/", "/", *still_mounts, *inspector.program)


@pytest.fixture
def bare_python(tmp_path):
    return rigs.make_venv(tmp_path / "bare")


@pytest.fixture(scope="session")
def twin():
    if not rigs.is_built(rigs.TWIN):
        pytest.skip("the sandbox twin is not built: python3 tasks.py rigs")
    return rigs.TWIN / "bin" / "python"


@pytest.fixture(scope="session")
def debian():
    if not rigs.is_built(rigs.DEBIAN):
        pytest.skip("the Debian root is not built: python3 tasks.py rigs")
    return rigs.DEBIAN


@pytest.fixture(scope="session")
def shared():
    if not rigs.SHARED.is_dir():
        raise OptionalIsMissing("the shared data folder is not beside the project")
    return rigs.SHARED


@pytest.fixture(scope="session")
def explorer_scripts():
    if "EXPLORER_DIR" not in os.environ:
        raise OptionalIsMissing("EXPLORER_DIR does not name a copy of agent-harness-explorer")
    return Path(os.environ["EXPLORER_DIR"]) / "scripts"


@pytest.fixture(scope="session")
def parts():
    if not rigs.is_built(rigs.PARTS):
        pytest.skip("the parts for mixed images are not built: python3 tasks.py rigs")
    return rigs.PARTS


@pytest.fixture(scope="session")
def engine(debian):
    """podman, with the Debian root as the image `as-root`."""
    need("podman")
    folder = Path(tempfile.mkdtemp())  # podman refuses a long path
    podman = rigs.Podman(folder)
    podman.import_root(debian, "as-root")
    yield podman
    shutil.rmtree(folder, ignore_errors=True)
