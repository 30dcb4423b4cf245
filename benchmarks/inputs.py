"""What is measured. Each input is built on first use, under `.rigs/bench`."""

import datetime
import io
import json
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import yaml

from harness_inspector.snapshot import loading
from harness_inspector.snapshot.fingerprint import seal
from harness_inspector.snapshot.model import TIME_FORMAT
from tests.support import rigs, snapshots, studio
from tests.support.files import distribution, write_tree

WORK = rigs.ROOT / ".rigs" / "bench"
HOME = WORK / "home"
PYTHON = rigs.find_python("3.12") or Path(sys.executable)


def built(build):
    """Keeps what `build(path, *arguments)` makes, across runs."""

    def get(*arguments):
        path = WORK / "-".join(map(str, (build.__name__, *arguments)))
        if not rigs.is_built(path):
            shutil.rmtree(path, ignore_errors=True)
            HOME.mkdir(parents=True, exist_ok=True)
            build(path, *arguments)
            path.with_suffix(".built").touch()
        return path

    return get


def fresh(build):
    """Like `built`, but made again on each run, for what follows the product's own formats."""

    @cache
    def get(*arguments):
        path = WORK / "-".join(map(str, (build.__name__, *arguments)))
        shutil.rmtree(path, ignore_errors=True)
        build(path, *arguments)
        return path

    return get


@cache
def installed():
    """The product as a user has it: from a wheel, compiled, in an environment of its own."""
    python = rigs.make_venv(WORK / "tool", PYTHON)
    HOME.mkdir(exist_ok=True)
    rigs.pip(python, "install", "--quiet", rigs.ROOT)
    rigs.pip(python, "install", "--quiet", "--force-reinstall", "--no-deps", rigs.ROOT)
    return python.with_name("harness-inspector")


@cache
def bundle():
    _run("skill", "build", "--out", WORK / "bundle.zip")
    with zipfile.ZipFile(WORK / "bundle.zip") as archive:
        archive.extractall(WORK / "bundle")
    return WORK / "bundle" / "scripts" / "run.py"


@built
def packages(path, count):
    """Made up, but with metadata and file lists of a real package's size."""
    site = rigs.site_packages(rigs.make_venv(path, PYTHON))
    for n in range(count):
        headers = [f"Summary: Package number {n}.", f"Project-URL: Documentation, https://example.com/{n}"]
        headers += [f"Classifier: Topic :: Number {each}" for each in range(15)]
        headers += [f"Requires-Dist: package-{each}>=1" for each in range(max(n - 3, 0), n)]
        files = distribution(f"package-{n}", "1.2.3", *headers)
        files[f"/package_{n}-1.2.3.dist-info/METADATA"] += "A line of the long description.\n" * 200
        files[f"/package_{n}-1.2.3.dist-info/RECORD"] += "".join(
            f"package_{n}/m{m}.py,sha256={'0' * 43},1000\n" for m in range(60)
        )
        write_tree(site, files)


def environment(name):
    """The interpreter of "twin", or of a made-up environment with that many packages."""
    return (rigs.TWIN if name == "twin" else packages(name)) / "bin" / "python"


@cache
def installed_beside(name):
    """The tool installed into an environment that also has those packages, which is how both tools then see it."""
    python = rigs.make_venv(WORK / f"beside-{name}", PYTHON)
    sites = [rigs.site_packages(each) for each in (installed(), environment(name))]
    (rigs.site_packages(python) / "both.pth").write_text("".join(f"{each}\n" for each in sites))
    script = python.with_name("harness-inspector")
    script.write_text(f"#!{python}\n" + installed().read_text().partition("\n")[2])
    script.chmod(0o755)
    return script


@built
def skills(path, count):
    studio.write_skills(path, [f"skill-{n}" for n in range(count)])


@built
def tools(path, count):
    listed = [{**studio.TOOLS[n % 11], "name": f"tool_{n}"} for n in range(count)]
    path.write_text(json.dumps({**studio.OBSERVATIONS, "tools": listed}))


def _run(*words):
    env = {"HOME": str(HOME), "PATH": "/usr/bin:/bin"}
    subprocess.run([installed(), *words], env=env, cwd=HOME, check=True, capture_output=True)


@cache
def captured(name, *options):
    path = WORK / f"capture-{name}-{len(options)}.json"
    _run("capture", "--python", environment(name), *options, "--out", path, "--force")
    return path


@fresh
def explorer_file(path):
    same_scope = captured("twin", "--only", "python,runtime")
    _run("report", same_scope, "--format", "explorer", "--out", path, "--force")


def _with_upgrades(name, every):
    old = loading.load(captured(name))
    for finding in old.families["python.package:"][::every]:
        if finding.value.replace(".", "").isdigit():
            finding.value += ".1"
    return seal(old.captured_at, old.tool, old.target, old.probes, old.findings)


@fresh
def upgraded(path, name, every=20):
    """The capture of that environment, with some of its packages upgraded."""
    snapshots.save(path, _with_upgrades(name, every))


@fresh
def findings(path, count, version):
    versions = {f"python.package:p{n}": f"1.{0 if n % 10 else version}" for n in range(count)}
    snapshots.save(path, snapshots.make(versions))


@fresh
def store(path, count, changes):
    """Hourly captures of the twin, with the changes spread evenly among them."""
    path.mkdir()
    states = [_with_upgrades("twin", every) for every in (20, 21, 22)]
    for n in range(count):
        at = (datetime.datetime(2020, 1, 1) + datetime.timedelta(hours=n)).strftime(TIME_FORMAT)
        state = states[n * (changes + 1) // count % len(states)]
        snapshots.save(path / f"{at.replace(':', '')}.json", replace(state, captured_at=at))


def _written(name, text):
    write_tree(WORK, {name: text})
    return WORK / name


def _pins(count, version=0):
    """Version 0 is what `packages` has. Another upgrades a tenth of them."""
    return [f"package-{n}==1.2.{3 if n % 10 else 3 + version}" for n in range(count)]


def pip_freeze(count, version):
    return _written(f"requirements-{count}-{version}.txt", "\n".join(_pins(count, version)))


def pyproject(count):
    listed = json.dumps(_pins(count), indent=4)
    return _written(f"project-{count}/pyproject.toml", f'[project]\nname = "app"\ndependencies = {listed}\n')


def _policy(name, **rules):
    return _written(f"{name}.yaml", yaml.safe_dump(rules))


def consistency_policy():
    return _policy("consistent", python="3.12", packages={"forbid": ["pycrypto"], "consistent": True})


def absent_policy(count):
    return _policy(f"absent-{count}", packages={"require": [f"absent-{n}" for n in range(count)]})


def lock_policy(count):
    locked = "".join(f'[[packages]]\nname = "package-{n}"\nversion = "1.2.3"\n' for n in range(count))
    _written(f"pylock.p{count}.toml", f'lock-version = "1.0"\n{locked}')
    return _policy(f"lock-{count}", packages={"lock": f"pylock.p{count}.toml", "exact": True})


def file_policy(count):
    """For files of the Debian root. One rule in ten is a glob that must search all of it."""
    found = (each for each in sorted((rigs.DEBIAN / "usr/share").rglob("*")) if each.is_file())
    rules = {}
    for n, path in enumerate(islice(found, count)):
        if n % 10:
            rules[f"/{path.relative_to(rigs.DEBIAN)}"] = {"type": "file", "owner": "root"}
        else:
            rules[f"/**/secret-{n}.pem"] = {"exists": False}
    return _policy(f"files-{count}", files=rules)


@built
def scripts(path, count):
    body = "".join(
        f"def step_{n}(rows):\n    import pandas\n    return [json.dumps(row) for row in rows if row]\n"
        for n in range(60)
    )
    write_tree(path, {f"scripts/s{n}.py": f"import json, docx\n{body}" for n in range(count)})


@built
def image(path, kind, extra_megabytes):
    """The Debian root as an image, padded with 20 KB files that compress to about a third."""
    path.mkdir()
    noise = random.Random(0)
    with tarfile.open(path / "root.tar", "w") as archive:
        archive.add(rigs.DEBIAN, ".")
        for n in range(extra_megabytes * 50):
            entry = tarfile.TarInfo(f"opt/data/{n // 100}/{n}.bin")
            entry.size = 20480
            archive.addfile(entry, io.BytesIO(noise.randbytes(6480) + bytes(14000)))
    # A real engine writes the archive, so that every reader gets what users would give it.
    with tempfile.TemporaryDirectory() as folder:
        podman = rigs.Podman(Path(folder))
        podman("import", path / "root.tar", "image")
        podman("save", "--format", f"{kind}-archive", "--output", path / "image.tar", "image")
    (path / "root.tar").unlink()
