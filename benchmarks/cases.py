"""Each case is a title, our command, and the command that it is held against, if any."""

import subprocess

from benchmarks import inputs
from benchmarks.inputs import WORK, bundle, captured, environment, installed
from benchmarks.timing import Command
from tests.support import rigs

ANY_VERDICT = (0, 1, 3)


def tool(*words):
    return Command([installed(), *words], ANY_VERDICT)


def skill(*words, python="twin"):
    return Command([environment(python), bundle(), *words], ANY_VERDICT)


def capture(peers):
    def archive(python):
        return peers.explorer and Command(
            [python, "-B", peers.explorer / "scripts/archive_snapshot.py", "--out-dir", "out"]
        )

    for name in ("twin", 0, 1000, 5000, 10_000):
        beside, size = inputs.installed_beside(name), name if name == "twin" else f"{name:,} packages"
        explorer = archive(beside.with_name("python"))
        yield (
            f"capture --only python,runtime: {size}",
            Command([beside, "capture", "--only", "python,runtime"]),
            "explorer",
            explorer,
        )
        if name in ("twin", 0):
            yield f"capture: {size}", Command([beside, "capture"]), "explorer", explorer
    yield "capture --python: twin", tool("capture", "--python", environment("twin")), "", None
    agent = ["--tools", inputs.tools(12), "--skills-dir", inputs.skills(8)]
    for name, size in (("twin", "twin"), (0, "0 packages"), (10_000, "10,000 packages")):
        yield (
            f"bundle capture, 12 tools, 8 skills: {size}",
            skill("capture", *agent, python=name),
            "explorer",
            archive(environment(name)),
        )
    for count in (50, 500):
        yield (
            f"capture --only agent: {count} skills",
            tool("capture", "--only", "agent", "--skills-dir", inputs.skills(count)),
            "",
            None,
        )
    for count in (100, 1000):
        yield (
            f"capture --only agent: {count:,} tools",
            tool("capture", "--only", "agent", "--tools", inputs.tools(count)),
            "",
            None,
        )
    yield (
        "bundle capture: 500 skills, 1,000 tools",
        skill("capture", "--tools", inputs.tools(1000), "--skills-dir", inputs.skills(500)),
        "",
        None,
    )


def reading(peers):
    typer = Command([installed().with_name("python"), "-c", "import typer"])
    same_scope = captured("twin", "--only", "python,runtime")
    for scope, old in (("twin, python and runtime", same_scope), ("twin", captured("twin"))):
        new = inputs.changed(old, WORK / f"changed-{old.name}")
        yield f"diff: {scope}", tool("diff", old, new), "import typer", typer
        yield f"report --format md: {scope}", tool("report", old, "--format", "md"), "import typer", typer
    if peers.explorer:
        python, scripts, theirs = environment("twin"), peers.explorer / "scripts", WORK / "explorer.json"
        subprocess.run(
            [installed(), "report", same_scope, "--format", "explorer", "--out", theirs, "--force"],
            check=True,
            capture_output=True,
        )
        yield (
            "diff: explorer files",
            tool("diff", theirs, theirs),
            "explorer",
            Command([python, "-B", scripts / "compare_snapshots.py", theirs, theirs]),
        )
        yield (
            "report --format html: explorer file",
            tool("report", theirs, "--format", "html"),
            "explorer",
            Command([python, "-B", scripts / "generate_html_report.py", theirs]),
        )
    for count in (5000, 50_000):
        yield (
            f"diff: {count:,} findings",
            tool("diff", inputs.findings(count, 0), inputs.findings(count, 1)),
            "",
            None,
        )
    for count in (1000, 10_000):
        yield (
            f"report --format html: {count:,} packages",
            tool("report", captured(count), "--format", "html"),
            "",
            None,
        )
    yield "bundle diff: twin", skill("diff", old, new), "", None
    yield "bundle report --format md: twin", skill("report", old, "--format", "md"), "", None


def other_verbs(peers):
    twin, policy = captured("twin"), WORK / "policy.yaml"
    policy.write_text("python: 3.12\npackages: {forbid: [pycrypto], consistent: true}\n")
    for name, size in (("twin", "twin"), (1000, "1,000 packages"), (10_000, "10,000 packages")):
        yield f"check, with consistent: {size}", tool("check", policy, "--snapshot", captured(name)), "", None
    yield "policy init: twin", tool("policy", "init", "--snapshot", twin), "", None
    for prefix, run in (("", tool), ("bundle ", skill)):
        for count in (10, 100):
            yield (
                f"{prefix}fit: {count} scripts of 180 lines",
                run("fit", inputs.scripts(count), "--snapshot", twin),
                "",
                None,
            )
        for name, size in (("twin", "twin"), (10_000, "10,000 packages")):
            yield (
                f"{prefix}recommend: {size}",
                run("recommend", "create Word documents", "--snapshot", captured(name)),
                "",
                None,
            )
        yield f"{prefix}verify: twin", run("verify", twin), "", None
        for count in (100, 1000):
            yield (
                f"{prefix}history: {count:,} snapshots",
                run("history", "--store", inputs.store(count)),
                "",
                None,
            )
        yield (
            f"{prefix}baseline latest: 1,000 snapshots",
            run("baseline", "latest", "--store", inputs.store(1000)),
            "",
            None,
        )
    for verb in ("probes", "schema", "skill build"):
        yield verb, tool(*verb.split()), "", None


def images(peers):
    def syft(source):
        catalogers = "dpkg-db-cataloger,python-installed-package-cataloger"
        return peers.syft and Command(
            [
                peers.syft,
                "scan",
                source,
                "--quiet",
                "--override-default-catalogers",
                catalogers,
                "--select-catalogers=-file",
                "--output",
                "json",
            ]
        )

    yield (
        "capture --root: Debian folder",
        tool("capture", "--root", rigs.DEBIAN),
        "syft",
        syft(f"dir:{rigs.DEBIAN}"),
    )
    for megabytes, size in ((0, "Debian"), (1850, "2 GB")):
        for kind in ("docker", "oci"):
            archive = inputs.image(kind, megabytes) / "image.tar"
            yield (
                f"capture --root: {size} {kind} archive",
                tool("capture", "--root", archive),
                "syft",
                syft(f"{kind}-archive:{archive}"),
            )


GROUPS = {each.__name__: each for each in (capture, reading, other_verbs, images)}
