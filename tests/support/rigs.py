"""Finds the real things that tests run against, and builds the slow ones into `.rigs`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import tomllib
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(sys.executable).with_name("harness-inspector")
SHARED = ROOT.parent / "shared" / "data"
TWIN = ROOT / ".rigs" / "twin"
DEBIAN = ROOT / ".rigs" / "debian"
PARTS = ROOT / ".rigs" / "parts"
WINDOWS = ROOT / ".rigs" / "windows"
WINDOWS_PYTHON = WINDOWS / "drive_c" / "Python312"
WINDOWS_LIBRARIES = WINDOWS / "libraries"
WINE_ENV = {
    "WINEPREFIX": str(WINDOWS),
    "WINEDEBUG": "-all",
    # Wine would fetch .NET and a browser, and add menu entries. Its WMI crashes Python's `platform`.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,wbemprox=",
    "HOME": str(WINDOWS),
    "LANG": "C.UTF-8",
    "PATH": "/usr/bin:/bin",
}
ARE_REQUIRED = bool(os.environ.get("REQUIRE_RIGS"))


def find_python(minor):
    """An interpreter of that version, such as "3.12", from pyenv or PATH."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for candidate in [*sorted(pyenv.glob(f"versions/{minor}.*/bin/python")), shutil.which(f"python{minor}")]:
        if candidate and subprocess.run([candidate, "-V"], capture_output=True).returncode == 0:
            return Path(candidate)
    return None


def make_venv(folder, base=sys.executable):
    """An empty venv. Gives its interpreter."""
    subprocess.run([base, "-m", "venv", "--without-pip", folder], check=True)
    return Path(folder) / "bin" / "python"


def site_packages(python):
    return next(Path(python).parent.parent.glob("lib/python*/site-packages"))


def pip(python, *arguments, check=True):
    command = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--python", python, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 or not check, done.stderr
    return done


class Podman:
    """A real engine with a store of its own, set up to work inside a container."""

    def __init__(self, folder):
        self.folder = folder
        settings = folder / "containers.conf"
        settings.write_text('[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\n')
        self.env = {
            "CONTAINERS_CONF": str(settings),
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
            "HOME": str(folder),
        }
        flags = "--cgroup-manager cgroupfs --events-backend none --runtime runc"
        # vfs copies the whole image for each container, but works on any file system.
        for driver in ("overlay --storage-opt overlay.skip_mount_home=true", "vfs"):
            store = folder / driver.partition(" ")[0]
            self.command = (
                f"podman --root {store}/root --runroot {store}/run --storage-driver {driver} {flags}"
            )
            if (
                subprocess.run(
                    [*self.command.split(), "images"], env=self.env, capture_output=True
                ).returncode
                == 0
            ):
                break

    def __call__(self, *arguments, stdin=None):
        command = [*self.command.split(), *map(str, arguments)]
        return subprocess.check_output(command, env=self.env, stdin=stdin, stderr=subprocess.PIPE, text=True)

    def build(self, base, name, script, *changes, options=()):
        """Runs the script as root in a container of the base, and keeps the result. Gives what it printed."""
        run = ["run", "--name", name, "--network", "none", "--user", "0", "--entrypoint", "", *options]
        try:
            printed = self(*run, base, "sh", "-ec", script)
            self(
                "commit",
                "--quiet",
                "--format",
                "docker",
                *(f"--change={each}" for each in ("CMD []", *changes)),
                name,
                name,
            )
        finally:
            self("rm", name)
        return printed

    def import_root(self, root, name, *changes, exclude=()):
        tar = ["tar", "--create", "--directory", root, *(f"--exclude={each}" for each in exclude), "."]
        with subprocess.Popen(tar, stdout=subprocess.PIPE) as stream:
            self("import", *(f"--change={each}" for each in changes), "-", name, stdin=stream.stdout)


def is_built(rig):
    return rig.with_suffix(".built").exists()


def twin_pins():
    """The reference snapshot's packages, but for the two that are not published."""
    reference = json.loads((ROOT / "src/harness_inspector/catalog/copilot-studio.json").read_bytes())
    return {
        name: each["value"]
        for each in reference["findings"]
        for family, _, name in [each["id"].partition(":")]
        if family == "python.package" and name not in ("dracarys", "noto-cjk-fonts")
    }


def make_conda(prefix, package, *options):
    flags = ["--yes", "--quiet", "--no-rc", "--always-copy", "--channel", "conda-forge"]
    subprocess.run(["micromamba", "create", *flags, "--prefix", prefix, *options, package], check=True)


def build_twin():
    """Python 3.12 with the packages of Copilot Studio's sandbox."""
    base = find_python("3.12")
    if not base:
        if not shutil.which("micromamba"):
            return "it needs Python 3.12, or micromamba to install that"
        make_conda(TWIN / "base", "python=3.12")
        base = TWIN / "base/bin/python"
    pins = [f"{name}=={version}" for name, version in twin_pins().items()]
    pip(make_venv(TWIN, base), "install", "--no-deps", *pins)
    return None


def build_debian():
    if not shutil.which("debootstrap") or os.geteuid() != 0:
        return "it needs debootstrap, and root"
    listed = subprocess.check_output(
        ["apt-get", "indextargets", "--format", "$(REPO_URI)"], text=True
    ).split()
    mirror = [uri for uri in listed if uri.rstrip("/").endswith("debian")][:1]
    command = [
        "debootstrap",
        "--variant=minbase",
        "--include=python3,python3-yaml",
        "bookworm",
        DEBIAN,
        *mirror,
    ]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    shutil.rmtree(DEBIAN / "var/cache/apt")
    return None


def build_parts():
    """What the mixed images are made of, so that building them needs no network."""
    micromamba = shutil.which("micromamba")
    if not micromamba or not shutil.which("npm"):
        return "it needs micromamba and npm"
    wheels = ["pip", "six==1.16.0", "idna==3.7", "iniconfig==2.0.0", "tomli-w==1.0.0"]
    pip(sys.executable, "download", "--no-deps", "--dest", PARTS, *wheels)
    shutil.unpack_archive(next(PARTS.glob("pip-*.whl")), PARTS / "pip", "zip")
    subprocess.run([sys.executable, "-m", "compileall", "-q", PARTS / "pip"], check=True)
    subprocess.run(
        ["npm", "pack", "--silent", "is-number@7.0.0", "ms@2.1.3"], cwd=PARTS, check=True, capture_output=True
    )
    for name, package in (("conda", "python=3.12"), ("node", "nodejs=20")):
        make_conda(PARTS / name, package, "--relocate-prefix", f"/opt/{name}")
    shutil.rmtree(PARTS / "node/conda-meta")
    shutil.copy(micromamba, PARTS)
    return None


def wine(*arguments):
    """Wine's own services outlive the command, and would hold a pipe open."""
    quiet = subprocess.DEVNULL
    command = [shutil.which("wine"), *arguments]
    subprocess.run(command, env=WINE_ENV, stdin=quiet, stdout=quiet, stderr=quiet, check=True)


def build_windows():
    """A Wine prefix with a Windows Python, and the Windows builds of the product's dependencies."""
    if not all(map(shutil.which, ("wine", "micromamba", "ld"))):
        return "it needs wine, micromamba and binutils"
    WINDOWS.mkdir()
    wine("winecfg", "-v", "win10")
    # Rust code, such as pydantic's, gets random bytes from a library that Wine 8 lacks. An older one does the same.
    exports = WINDOWS / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = WINDOWS / "drive_c/windows/system32/bcryptprimitives.dll"
    subprocess.run(["ld", "-m", "i386pep", "--shared", "--entry", "0", "-o", library, exports], check=True)
    make_conda(WINDOWS_PYTHON, "python=3.12", "--platform", "win-64")
    # On Linux, micromamba puts pure Python packages where Linux would have them.
    misplaced = WINDOWS_PYTHON / "lib"
    shutil.copytree(
        misplaced / "python3.12/site-packages", WINDOWS_PYTHON / "Lib/site-packages", dirs_exist_ok=True
    )
    shutil.rmtree(misplaced)
    # pip judges markers by this machine, whatever --platform says, so it would leave colorama out.
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    wanted = ["colorama", *(f"{each.name}{each.specifier}" for each in map(Requirement, declared))]
    for_windows = "--platform win_amd64 --python-version 3.12 --only-binary :all: --no-compile"
    pip(sys.executable, "install", "--target", WINDOWS_LIBRARIES, *for_windows.split(), *wanted)
    wine(WINDOWS_PYTHON / "python.exe", "-m", "compileall", "-q", WINDOWS_LIBRARIES, WINDOWS_PYTHON / "Lib")
    return None


if __name__ == "__main__":
    builders = {TWIN: build_twin, DEBIAN: build_debian, PARTS: build_parts, WINDOWS: build_windows}
    for rig, build in builders.items():
        if not is_built(rig):
            shutil.rmtree(rig, ignore_errors=True)
            rig.parent.mkdir(exist_ok=True)
            obstacle = build()
            print(f"{rig.name}: " + (f"not built: {obstacle}" if obstacle else "built"))
            if not obstacle:
                rig.with_suffix(".built").touch()
            elif ARE_REQUIRED:
                sys.exit(1)
