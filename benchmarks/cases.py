"""Each case gives our command, and the peer that it is held against, if any. Only a chosen case builds its inputs."""

from typing import NamedTuple

from benchmarks import inputs
from benchmarks.inputs import bundle, captured, environment, installed, upgraded
from benchmarks.timing import Command
from tests.support import rigs

ANY_VERDICT = (0, 1, 3)
CASES = {}
HEADLINE = (
    "capture: twin",
    "capture --only python,runtime: twin",
    "bundle capture, 12 tools, 8 skills: twin",
    "capture --root: Debian folder",
    "capture --root: Debian docker archive",
    "capture --root: Debian oci archive",
    "capture --root: 2 GB docker archive",
    "capture --root: 2 GB oci archive",
    "diff: twin",
    "show: twin",
    "fit: 10 scripts of 180 lines",
    "matrix: 4 snapshots",
    "history, 3 changes: 300 snapshots",
    "check, with consistent: twin",
)


class Peer(NamedTuple):
    name: str
    command: Command


def tool(*words):
    return Command([installed(), *words], ANY_VERDICT)


def skill(*words, python="twin"):
    return Command([environment(python), bundle(), *words], ANY_VERDICT)


def explorer(peers, python, script, *words):
    return peers.explorer and Peer(
        "explorer", Command([python, "-B", peers.explorer / "scripts" / script, *words])
    )


def explorer_capture(peers, python):
    return explorer(peers, python, "archive_snapshot.py", "--out-dir", "out")


def syft(peers, source):
    catalogers = "--override-default-catalogers=dpkg-db-cataloger,python-installed-package-cataloger"
    options = ["--quiet", catalogers, "--select-catalogers=-file", "--output", "json"]
    return peers.syft and Peer("syft", Command([peers.syft, "scan", source, *options]))


def case(title, *sizes, unit="packages"):
    """Adds one case for each size. A size is a number of units, or a name such as "twin"."""

    def add(make):
        for size in sizes:
            named = size if isinstance(size, str) else f"{size:,} {unit}"
            CASES[f"{title}: {named}"] = lambda peers, size=size: make(peers, size)
        return make

    return add


def verb(title, *sizes, unit="packages", in_bundle=True):
    """For a function that gives a command's words. It is timed through the installed tool and the bundle."""

    def add(words):
        case(title, *sizes, unit=unit)(lambda _, size: (tool(*words(size)), None))
        if in_bundle:
            case(f"bundle {title}", *sizes, unit=unit)(lambda _, size: (skill(*words(size)), None))
        return words

    return add


# Captures


@case("capture", "twin", 0, 1000)
def default_capture(peers, size, *options):
    beside = inputs.installed_beside(size)
    return Command([beside, "capture", *options]), explorer_capture(peers, beside.with_name("python"))


@case("capture --only python,runtime", "twin", 0, 1000, 10_000)
def same_work_capture(peers, size):
    return default_capture(peers, size, "--only", "python,runtime")


@case("bundle capture, 12 tools, 8 skills", "twin", 0, 1000, 10_000)
def bundle_capture(peers, size):
    ours = skill("capture", "--tools", inputs.tools(12), "--skills-dir", inputs.skills(8), python=size)
    return ours, explorer_capture(peers, environment(size))


@verb("capture --python", "twin", 1000, in_bundle=False)
def another_python(size):
    return "capture", "--python", environment(size)


@verb("capture --only agent", 50, 500, unit="skills")
def many_skills(count):
    return "capture", "--only", "agent", "--skills-dir", inputs.skills(count)


@verb("capture --only agent", 100, 1000, unit="tools")
def many_tools(count):
    return "capture", "--only", "agent", "--tools", inputs.tools(count)


@case("capture --root", "Debian folder")
def root_folder(peers, _):
    return tool("capture", "--root", rigs.DEBIAN), syft(peers, f"dir:{rigs.DEBIAN}")


ARCHIVES = {
    f"{size} {kind} archive": (kind, megabytes)
    for megabytes, size in ((0, "Debian"), (1850, "2 GB"))
    for kind in ("docker", "oci")
}


@case("capture --root", *ARCHIVES)
def archive(peers, name):
    kind, megabytes = ARCHIVES[name]
    path = inputs.image(kind, megabytes) / "image.tar"
    return tool("capture", "--root", path), syft(peers, f"{kind}-archive:{path}")


# Reading snapshots


@verb("diff", "twin", 1000, 10_000)
def diff(size):
    return "diff", captured(size), upgraded(size)


@verb("diff", 5000, 50_000, unit="findings")
def diff_of_findings(count):
    return "diff", inputs.findings(count, 0), inputs.findings(count, 1)


@verb("diff", 100, 1000, unit="lines of pip freeze")
def diff_of_package_lists(count):
    return "diff", inputs.pip_freeze(count, 0), inputs.pip_freeze(count, 1)


@case("diff", "explorer files")
def diff_of_explorer_files(peers, _):
    files = [inputs.explorer_file()] * 2
    return tool("diff", *files), explorer(peers, environment("twin"), "compare_snapshots.py", *files)


@case("report --format html", "explorer file")
def report_of_explorer_file(peers, _):
    file = inputs.explorer_file()
    theirs = explorer(peers, environment("twin"), "generate_html_report.py", file)
    return tool("report", file, "--format", "html"), theirs


@verb("report --format html", "twin", 1000, 10_000)
def report(size):
    return "report", captured(size), "--format", "html"


@verb("show", "twin", 1000, 10_000)
def show(size):
    return "show", "pandas", "package-7", "git", "--snapshot", captured(size)


@verb("show, with no snapshot", "this machine")
def show_here(_):
    return "show", "pandas", "git"


@verb("matrix", 4, 40, unit="snapshots")
def matrix(count):
    return "matrix", *(upgraded("twin", every) for every in range(10, 10 + count))


@verb("recommend", "twin", 1000, 10_000)
def recommend(size):
    return "recommend", "create Word documents", "--snapshot", captured(size)


@verb("verify", "twin", 1000)
def verify(size):
    return "verify", captured(size)


# Stores


@verb("history, 3 changes", 300, 3000, unit="snapshots")
def quiet_history(count):
    return "history", "--store", inputs.store(count, 3)


@verb("history, all changed", 100, 1000, unit="snapshots")
def busy_history(count):
    return "history", "--store", inputs.store(count, count - 1)


@verb("baseline latest", 300, 3000, unit="snapshots")
def baseline(count):
    return "baseline", "latest", "--store", inputs.store(count, 3)


# Verdicts


@verb("fit", 10, 100, unit="scripts of 180 lines")
def fit(count):
    return "fit", inputs.scripts(count), "--snapshot", captured("twin")


@verb("fit", 20, 200, unit="skills in a collection")
def fit_of_collection(count):
    return "fit", inputs.skills(count), "--snapshot", captured("twin")


@verb("fit", 100, 1000, unit="requirements")
def fit_of_requirements(count):
    return "fit", inputs.pip_freeze(count, 0), "--snapshot", captured(count)


@verb("fit", 100, 1000, unit="dependencies in pyproject.toml")
def fit_of_pyproject(count):
    return "fit", inputs.pyproject(count), "--snapshot", captured(count)


@verb("check, with consistent", "twin", 1000, 10_000, in_bundle=False)
def check(size):
    return "check", inputs.consistency_policy(), "--snapshot", captured(size)


@verb("check --root", 200, 2000, unit="file rules", in_bundle=False)
def check_of_files(count):
    return "check", inputs.file_policy(count), "--root", rigs.DEBIAN


@verb("check", 100, 1000, unit="locked packages", in_bundle=False)
def check_of_lock(count):
    return "check", inputs.lock_policy(count), "--snapshot", captured(count)


@verb("check", 300, 3000, unit="absent names", in_bundle=False)
def check_of_absent_names(count):
    return "check", inputs.absent_policy(count), "--snapshot", captured("twin")


@verb("policy init", "twin", 1000, in_bundle=False)
def policy_init(size):
    return "policy", "init", "--snapshot", captured(size)


@verb("no input", "probes", "schema", "skill build", in_bundle=False)
def without_input(words):
    return words.split()
