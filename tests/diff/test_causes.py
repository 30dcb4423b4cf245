"""Changes fold under what brought them, and none is lost or hidden on the way."""

from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.diff.causes import causes_of
from harness_inspector.diff.compare import compare
from harness_probes.model import observed
from harness_probes.system.package_contents import explain
from harness_probes.system.package_lists import parse_apk
from tests.support.files import Program, Symlink, distribution, write_tree
from tests.support.roots import SYSTEM
from tests.support.snapshots import make

NAMES = "abcdef"
names = st.lists(st.sampled_from(NAMES), max_size=3)
packages = st.dictionaries(
    st.sampled_from(NAMES), st.tuples(st.sampled_from(["1.0", "1.1", "2.0", "?"]), names, names)
)


def snapshot(python, system, programs):
    facts = {f"system.binary:{each}": True for each in programs}
    for name, (version, needs, brings) in python.items():
        facts[f"python.package:{name}"] = observed(
            f"python.package:{name}",
            version,
            requires=needs,
            brings=[f"system.binary:{each}" for each in brings],
        )
    for name, (version, needs, brings) in system.items():
        facts[f"system.package:{name}"] = observed(
            f"system.package:{name}",
            version,
            manager="dpkg",
            needs=needs,
            brings=[f"system.binary:{each}" for each in brings],
        )
    return make({"python.package:z": "1", "system.package:z": "1", "system.binary:z": True, **facts})


sides = st.tuples(packages, packages, st.sets(st.sampled_from(NAMES)))


@given(sides, sides)
def test_folding_loses_no_change_and_hides_no_harm(old, new):
    changes = compare(snapshot(*old), snapshot(*new)).real_changes
    causes = causes_of(changes)
    assert sorted(each.id for cause in causes for each in cause.changes) == sorted(
        each.id for each in changes
    )
    for cause in causes:
        assert cause.lead.impact.breaking or not any(
            each.impact.breaking or each.impact.undecided for each in cause.followers
        )


def dpkg(**packages):
    status = "".join(
        f"Package: {name}\nVersion: 1\nStatus: install ok installed\n{more}\n\n"
        for name, (more, _) in packages.items()
    )
    files = {path: Program(b"") for _, paths in packages.values() for path in paths}
    lists = {
        f"var/lib/dpkg/info/{name}:amd64.list": "".join(f"/{each}\n" for each in paths)
        for name, (_, paths) in packages.items()
    }
    return {"var/lib/dpkg/status": status, **files, **lists}


def test_a_rebuild_reads_as_what_was_done(inspector, tmp_path):
    site = "usr/lib/python3.12/site-packages"
    base = {"libc6": ("Section: libs", [])}
    added = {
        "pandoc": ("Depends: libc6 (>= 1), gone | lua", ["usr/bin/pandoc.real"]),
        "liblua": ("Provides: lua\nRecommends: curl", ["usr/bin/lua", "usr/share/fonts/a/B.ttf"]),
        "curl": ("Section: web", ["usr/bin/curl"]),
    }
    write_tree(tmp_path / "old", {**SYSTEM, **dpkg(**base), **distribution("requests", "2.1", folder=site)})
    new = {
        **SYSTEM,
        **dpkg(**base, **added),
        "usr/bin/pandoc": Symlink("pandoc.real"),
        "var/lib/apt/extended_states": "Package: liblua\nAuto-Installed: 1\n",
    }
    for name, version in (("requests", "2.2"), ("httpx", "1"), ("anyio", "1")):
        new |= distribution(name, version, folder=site)
    new[f"{site}/httpx-1.dist-info/METADATA"] = "Name: httpx\nVersion: 1\nRequires-Dist: AnyIO>=1\n"
    write_tree(tmp_path / "new", new)
    for name in ("old", "new"):
        inspector("capture", "--root", name, "--out", f"{name}.json")
    found = inspector.json("diff", "old.json", "new.json", code=1)
    assert [[id.partition(":")[2] for id in each] for each in found["causes"]] == [
        ["requests"], ["httpx", "anyio"], ["curl", "curl"], ["pandoc", "pandoc.real", "liblua", "pandoc", "lua", "B.ttf"],
    ]  # fmt: skip
    assert len(found["changes"]) == 11 and found["tasks"]["gained"] and not found["tasks"]["lost"]
    assert (
        "11 changes, from 4 causes: 1 changed, 10 added."
        in inspector("diff", "old.json", "new.json", code=1).stdout
    )
    assert "Tasks lost" in inspector("diff", "new.json", "old.json", code=1).stdout
    inspector(
        "check",
        "-",
        "--root",
        "new",
        "--baseline",
        "old.json",
        "--junit",
        "j.xml",
        stdin="python: '3'",
        code=1,
    )
    assert (tmp_path / "j.xml").read_text().count("<failure") == 4


def test_apks_database_says_what_a_package_brought_and_needs(tmp_path):
    from harness_probes.hosts.directory import DirectoryHost
    from harness_probes.request import Request

    database = "P:git\nV:2\nD:so:libz.so.1 musl>=1\nF:usr/bin\nR:git\n\nP:zlib\nV:1\np:so:libz.so.1=1.3\nF:lib\nR:libz.so.1\n"
    found = explain(DirectoryHost(Request(), str(tmp_path)), "apk", list(parse_apk(database)))
    assert (found["git"].brings, found["git"].needs) == (["system.binary:git"], ["zlib"])
