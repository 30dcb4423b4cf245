"""What is measured. Each input is built on first use, under `.rigs/bench`."""

import io
import json
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from functools import cache
from pathlib import Path

from harness_inspector.snapshot import loading
from harness_inspector.snapshot.fingerprint import seal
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
    subprocess.run(
        [installed(), "skill", "build", "--out", WORK / "bundle.zip"], check=True, capture_output=True
    )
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


@cache
def captured(name, *options):
    path = WORK / f"capture-{name}-{len(options)}.json"
    command = [installed(), "capture", "--python", environment(name), *options, "--out", path, "--force"]
    subprocess.run(
        command, env={"HOME": str(HOME), "PATH": "/usr/bin:/bin"}, cwd=HOME, check=True, capture_output=True
    )
    return path


def changed(source, path, every=20, at="2027-02-01T00:00:00Z"):
    """The same snapshot with some of its packages upgraded."""
    old = loading.load(source)
    for finding in old.families["python.package:"][::every]:
        finding.value += ".1" * finding.value.replace(".", "").isdigit()
    return snapshots.save(path, seal(at, old.tool, old.target, old.probes, old.findings))


@built
def findings(path, count, version):
    snapshots.save(
        path, snapshots.make({f"python.package:p{n}": f"1.{version * (n % 10 == 0)}" for n in range(count)})
    )


@built
def store(path, count):
    path.mkdir()
    for n in range(count):
        at = f"2020-{n // 600 + 1:02}-{n // 24 % 25 + 1:02}T{n % 24:02}:00:00Z"
        changed(captured("twin"), path / f"{at.replace(':', '')}.json", 20 + n % 3, at)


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
