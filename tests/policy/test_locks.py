import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.markers import Marker

from harness_inspector.errors import InputError
from harness_inspector.workstation.policy import loading, results
from harness_inspector.workstation.policy.locks.conditions import Setting, holds
from harness_probes.model import observed
from tests.support.files import distribution, write_tree
from tests.support.snapshots import make

UV = """version = 1
requires-python = ">=3.10"
[[package]]
name = "app"
version = "1.0"
source = { editable = "." }
dependencies = [
    { name = "lib", version = "1", marker = "python_full_version < '3.12'" },
    { name = "lib", version = "2", marker = "python_full_version >= '3.12'" },
    { name = "win", marker = "sys_platform == 'win32' and platform_machine == 'x86'" },
]
optional-dependencies = { pdf = [{ name = "pdf" }] }
dev-dependencies = { dev = [{ name = "lint" }] }
""" + "".join(
    f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = {{ registry = "wheels" }}\n'
    for name, version in [("lib", 1), ("lib", 2), ("win", 1), ("pdf", 1), ("lint", 1)]
)
FLAT = [
    ("lib", 1, "python_version < '3.12'"),
    ("lib", 2, "python_version >= '3.12'"),
    ("win", 1, "sys_platform == 'win32' and platform_machine == 'x86'"),
]
POETRY = "".join(
    f'[[package]]\nname = "{name}"\nversion = "{version}"\ngroups = ["main"]\nmarkers = "{marker}"\n'
    for name, version, marker in [*FLAT, ("pdf", 1, "extra == 'pdf'")]
) + (
    '[[package]]\nname = "lint"\nversion = "1"\ngroups = ["dev"]\n[extras]\npdf = ["pdf"]\n'
    '[metadata]\nlock-version = "2.1"\npython-versions = "^3.10"\n'
)
PYLOCK = (
    'lock-version = "1.0"\nrequires-python = ">=3.10"\nextras = ["pdf"]\ndependency-groups = ["dev"]\n'
) + "".join(
    f'[[packages]]\nname = "{name}"\nversion = "{version}"\nmarker = "{marker}"\n'
    for name, version, marker in [
        *FLAT,
        ("pdf", 1, "'pdf' in extras"),
        ("lint", 1, "'dev' in dependency_groups"),
    ]
)
FORMATS = pytest.mark.parametrize("lock", [UV, POETRY, PYLOCK], ids=["uv", "poetry", "pylock"])


def target(python="3.13.0", system="Linux", skipped=(), **packages):
    facts = {"python.runtime": python, "runtime.os": system}
    for name, each in packages.items():
        version, *requires = each.split(" needs ")
        facts[f"python.package:{name}"] = observed(f"python.package:{name}", version, requires=requires)
    return make(facts, covers=["python.package:"], skipped=skipped)


def check(tmp_path, packages, snapshot, lock="", **files):
    write_tree(tmp_path, {"policy.yaml": f"packages: {{{packages}}}", "a.lock": lock, **files})
    return results.apply(loading.load(str(tmp_path / "policy.yaml")), snapshot)


def faults(outcomes):
    return {each.expected: each.status for each in outcomes if each.status in ("fail", "unverified")}


@FORMATS
@pytest.mark.parametrize(
    ("keys", "snapshot", "expected"),
    [
        ("", target(lib="2.0", pip="25"), {}),
        ("", target("3.10.4", lib="1"), {}),
        ("", target("3.10.4", lib="2"), {"lib==1": "fail"}),
        ("", target(lib="2+cpu"), {"lib==2": "fail"}),
        ("", target(), {"lib==2": "fail"}),
        ("", target(lib="2", lint="1"), {"no lint": "fail"}),
        ("", target(system="Windows", lib="2"), {"win==1": "unverified"}),
        ("groups: Dev", target(lib="2"), {"lint==1": "fail"}),
        ("extras: [pdf]", target(lib="2"), {"pdf==1": "fail"}),
        ("groups: dev, extras: pdf", target(lib="2", pdf="1", lint="1"), {}),
    ],
)
def test_a_lock_is_judged_for_the_target(tmp_path, lock, keys, snapshot, expected):
    assert faults(check(tmp_path, f"exact: true, lock: {{file: a.lock, {keys}}}", snapshot, lock)) == expected


@FORMATS
def test_a_row_names_its_line_and_a_python_beyond_the_lock_fails(tmp_path, lock):
    outcomes = check(
        tmp_path, "lock: a.lock", target("3.9.1", lib="1"), lock.replace("\n", "\r\n").encode("utf-16")
    )
    assert (outcomes[0].status, outcomes[0].found) == ("fail", "3.9.1")
    line = int(outcomes[-1].where.rpartition("a.lock:")[2])
    assert lock.splitlines()[line : line + 2] == ['name = "lib"', 'version = "1"']


def test_the_project_may_be_absent_but_not_stale(tmp_path):
    assert faults(check(tmp_path, "lock: a.lock", target(lib="2", app="0.9"), UV)) == {"app==1.0": "fail"}
    beside = {"pyproject.toml": '[project]\nname = "App"'}
    assert not faults(
        check(tmp_path, "lock: a.lock, exact: true", target(lib="2", app="1"), POETRY, **beside)
    )


@pytest.mark.parametrize(
    ("packages", "lock", "cause"),
    [
        ("lock: a.lock", UV.replace("version = 1\n", "version = 2\n"), "version 2"),
        ("lock: a.lock", POETRY.replace("2.1", "2.0"), "Poetry 2"),
        ("lock: a.lock", POETRY.replace("2.1", "3.0"), "version '3.0'"),
        ("lock: a.lock", PYLOCK.replace("1.0", "2.0"), "version '2.0'"),
        ("lock: a.lock", UV[: UV.rindex("[[")], "needs lint"),
        ("lock: a.lock", POETRY[: POETRY.rindex("[m")], "no whole"),
        ("lock: a.lock", PYLOCK.replace(" and ", " CANARY "), "damaged"),
        ("lock: a.lock", "six==1 CANARY", "not valid TOML at line 1"),
        ("lock: {file: a.lock, groups: test}", UV, "no group named test. It has dev"),
        ("lock: {file: a.lock, group: dev}", UV, "Did you mean groups"),
        ("lock: gone.lock", "", "Cannot read"),
        ("requirements: a.lock", UV, "under `lock`"),
        ("exact: true", "", "exact about"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, packages, lock, cause):
    with pytest.raises(InputError, match=cause) as raised:
        check(tmp_path, packages, target(), lock)
    assert str(raised.value).count("\n") == 1 and "CANARY" not in str(raised.value)


@pytest.mark.parametrize(("member", "needed"), [("api", "own"), ("worker", "shared")])
def test_a_members_group_hides_the_roots(tmp_path, member, needed):
    lock = """version = 1
requires-python = ">=3.10"
manifest = { members = ["api", "worker"], dependency-groups = { dev = [{ name = "shared" }] } }
package = [
    { name = "api", source = { virtual = "api" }, dev-dependencies = { dev = [{ name = "own" }] } },
    { name = "worker", source = { virtual = "worker" } },
    { name = "own", version = "1", source = { registry = "wheels" } },
    { name = "shared", version = "1", source = { registry = "wheels" } },
]"""
    keys = f"lock: {{file: a.lock, members: [{member}], groups: [dev]}}, exact: true"
    assert faults(check(tmp_path, keys, target(**{needed: "1"}), lock)) == {}


def test_a_long_list_of_errors_is_cut(tmp_path):
    with pytest.raises(InputError, match="And 280 more"):
        check(tmp_path, "requirements: a.lock", target(), "not one\n" * 300)


@FORMATS
@given(data=st.data())
def test_a_damaged_lock_never_crashes(tmp_path, lock, data):
    start = data.draw(st.integers(0, len(lock)))
    damaged = (
        lock[:start]
        + data.draw(st.sampled_from(["", "1", "(", "~", " ", "x"]))
        + lock[start + data.draw(st.integers(0, 30)) :]
    )
    try:
        assert check(tmp_path, "lock: a.lock", target(lib="2"), damaged)
    except InputError as error:
        assert str(error).count("\n") == 1


@given(
    st.recursive(
        st.sampled_from(
            [
                "os_name == 'posix'",
                "'3.9' > python_version",
                "extra != 'a'",
                "'o' not in os_name",
                "extra=='a'",
            ]
        ),
        lambda inner: st.tuples(
            inner, st.sampled_from(["{} and {}", "{} or {}", "({}) and ({})"]), inner
        ).map(lambda each: each[1].format(each[0], each[2])),
    )
)
def test_markers_hold_as_for_packaging(marker):
    facts = {"os_name": "posix", "python_version": "3.10"}
    assert holds(marker, Setting(facts, frozenset("a"))) is Marker(marker).evaluate({**facts, "extra": "a"})


@pytest.mark.parametrize(
    ("lines", "snapshot", "expected"),
    [
        ("a", target(a="1 needs b", b="1 needs a", wheel="1 needs packaging", packaging="1"), {}),
        ("a", target(a="1 needs b; extra == 'x'", b="1"), {"no b": "fail"}),
        ("a\n-c pins.txt", target(a="1", b="1"), {"no b": "fail"}),
        ("a", target(a="1 needs b; platform_machine == 'x'", b="1"), {"no b": "unverified"}),
        ("a\n-e .", target(a="1", b="1"), {"no b": "unverified"}),
        ("a", target(skipped=["python.package:"]), {"no other package": "unverified"}),
    ],
)
def test_exact_follows_what_requirements_need(tmp_path, lines, snapshot, expected):
    outcomes = check(tmp_path, "requirements: a.lock, exact: true", snapshot, lines, **{"pins.txt": "b"})
    assert faults(each for each in outcomes if each.rule == "packages.exact") == expected


PROJECT = """[project]
name = "app"
version = "1"
requires-python = ">=3.10"
dependencies = ["lib==1; python_version < '3.11'", "lib==2; python_version >= '3.11'"]
optional-dependencies = {old = ["user", "base==1"], new = ["user", "base==2"]}
[dependency-groups]
dev = ["lint"]
[tool.uv]
conflicts = [[{extra = "old"}, {extra = "new"}]]
no-index = true
find-links = ["wheels"]
"""


@pytest.fixture
def uv(tmp_path):
    """The real uv, in a project whose packages are made here."""
    write_tree(tmp_path, {"pyproject.toml": PROJECT, "wheels/": ""})
    for name, version, *headers in [
        *((name, version) for name in ("lib", "base", "lint") for version in "12"),
        ("user", "1", "Requires-Dist: base"),
    ]:
        with zipfile.ZipFile(tmp_path / f"wheels/{name}-{version}-py3-none-any.whl", "w") as wheel:
            for path, content in distribution(name, version, *headers).items():
                wheel.writestr(path[1:], content)
            wheel.writestr(f"{name}-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
    program = Path(sys.executable).with_name("uv")

    def run(*arguments):
        command = [program, *arguments, "--quiet", "--offline", "--python", sys.executable]
        subprocess.run(command, cwd=tmp_path, env={"HOME": str(tmp_path)}, check=True)

    return run


def test_verdicts_agree_with_what_uv_installs(inspector, uv):
    choices = {
        "--no-dev": "",
        "--extra=old": "groups: dev, extras: old",
        "--extra=new": "groups: dev, extras: new",
    }
    for flag in choices:
        uv("sync", flag)
        uv("export", flag, "-o", "pylock.prod.toml")
        snapshot = inspector.capture("--python", ".venv/bin/python", "--only", "python,runtime")
        assert not faults(check(inspector.folder, "exact: true, lock: pylock.prod.toml", snapshot))
        for other, keys in choices.items():
            outcomes = check(inspector.folder, f"exact: true, lock: {{file: uv.lock, {keys}}}", snapshot)
            assert results.overall(outcomes) == ("pass" if other == flag else "fail"), faults(outcomes)
    with pytest.raises(InputError, match="conflict"):
        check(inspector.folder, "lock: {file: uv.lock, extras: [old, new]}", snapshot)


@pytest.mark.xdist_group("engine")
def test_on_a_real_image(inspector, tmp_path, uv, engine):
    uv("lock")
    policy = "packages: {lock: uv.lock, exact: true, forbid: ['lin*']}\nskills: {forbid: pdf}\nmcp_servers: {forbid: 'sh*'}"
    install = "python3 -m zipfile -e /wheels/{}-py3-none-any.whl /v/lib/python3.11/site-packages;".format
    hidden = """mkdir -p -m 700 /srv/pdf; echo x >/srv/pdf/SKILL.md; echo '{"mcpServers":{"shell":{"command":"sh"}}}' >/srv/pdf/a.json"""
    inspector.env = {**engine.env, "HOME": inspector.env["HOME"]}
    broken = {"lib==2", "no lint", "no lin*", "no pdf", "no sh*"}
    for name, script, expected in (
        ("locked", install("lib-2"), set()),
        ("drifted", install("lib-1") + install("lint-1") + hidden, broken),
    ):
        script = f"python3 -m venv --without-pip /v; {script}"
        mount = ["-v", f"{tmp_path}/wheels:/wheels:ro"]
        engine.build("as-root", name, script, "ENV PATH=/v/bin:/usr/bin:/bin", "USER 1000", options=mount)
        engine("save", "-o", tmp_path / f"{name}.tar", name)
        for way in (["--engine", engine.command, "--image", name], ["--root", f"{name}.tar"]):
            rules = inspector.json("check", "-", *way, stdin=policy, code=None)["rules"]
            assert {
                each["expected"]: each["status"] for each in rules if each["status"] != "pass"
            } == dict.fromkeys(expected, "fail")
        (tmp_path / f"{name}.tar").unlink()


def test_a_quoted_option_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="limited to 50,000"):
        check(tmp_path, "requirements: a.lock", target(), f'-f "{"a" * 50_000}"')


def test_a_bracket_in_a_markers_text_hides_no_alternative(tmp_path):
    line = 'a; platform_version == "(" or platform_version == ")" and extra == "x"'
    assert faults(check(tmp_path, "requirements: a.lock", target(), line)) == {"a": "unverified"}
