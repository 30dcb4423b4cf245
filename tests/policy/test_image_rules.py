"""Each rule about files, settings and runs passes on a real image, and fails on one that was broken for it."""

import io
import json
import os
import re
import tarfile

import pytest
import yaml

from harness_inspector.workstation.policy import loading, results
from harness_probes import patterns
from harness_probes.hosts.active import ActiveHost
from harness_probes.redact import quotable_error
from harness_probes.request import Request
from harness_probes.system.programs import version_of
from tests.support import archives, roots
from tests.support.archives import docker_archive
from tests.support.files import Program, Symlink, distribution, write_tree
from tests.support.snapshots import make

SECRET = "canary-Zq81mKd7Xw"
SOUND = """
useradd --uid 1000 --create-home agent; mkdir -p /app/data /app/tests; cd /app
printf 'def main():\\n    print("usage: app")\\n\\nif __name__ == "__main__":\\n    main()\\n' > app.py
echo 'version = 1.4' > app.ini; echo 'A PRIVATE KEY' > tests/a.pem; echo 'A CERTIFICATE' > ca.pem
printf '#!/bin/sh\\necho tool 22.4.0\\n' > /usr/bin/tool; chmod 755 /usr/bin/tool
chown agent:agent app.py data; ln -s app.py current; touch run.sh; chmod 755 run.sh
find /usr/bin /usr/sbin -perm /6000 -type f ! -name su -exec chmod ug-s {} +
"""
BROKEN = f"""
useradd --uid 1001 other; cd /app; chown root:root app.py data; chmod 664 app.py; chmod 644 run.sh
echo 'raise SystemExit("no module at all")' > app.py; echo 'version = 2.0 # debug {SECRET}' > app.ini
mkdir -p /srv/a; echo 'KEY={SECRET}' > /srv/a/.env; echo 'A PRIVATE KEY' > /srv/a/b.pem
ln -sf app.ini current; rm ca.pem; ln -s gone ca.pem; rmdir data; touch data
sed -i s/22.4/20.1/ /usr/bin/tool; chmod u+s /usr/bin/env; rm /usr/lib/*/libsqlite3.so.0
"""
SETTINGS = {
    "sound": ['ENTRYPOINT ["python3"]', 'CMD ["-m", "app"]', "WORKDIR /app", "USER agent", "EXPOSE 8080", "VOLUME /data", "LABEL team=agents", "ENV LANG=C.UTF-8", "ENV MODE=prod"],
    "broken": ['ENTRYPOINT ["env"]', f'CMD ["python3", "--token", "{SECRET}"]', "WORKDIR /srv", "USER other", "EXPOSE 22", "VOLUME /srv/v", "LABEL team=web", "LABEL debug=1", f"ENV MODE={SECRET}", f"ENV AWS_KEY={SECRET}"],
}  # fmt: skip
PASSIVE = """
files:
  /app/app.py: {mode: "0644"}
  /app//app.py: {owner: agent, group: 1000}
  /app/app.p?: {contains: def main, writable: true}
  /app/app.ini: {matches: '^version = 1\\.\\d+$'}
  /app/*.ini: {not_contains: debug}
  /app/a*.ini: {not_matches: '(?i)DEBUG'}
  /app/data: {type: directory}
  /app/current: {link: /app/app.py}
  /app/ca.pem: {}
  /app/run.sh: {executable: true, executable_by: owner}
  /app/app.in?: {sha256: DIGEST}
  /**/.env: {exists: false}
  /**/*.pem: {exists: false, contains: PRIVATE KEY, except: /app/tests}
env: {require: [MODE=prod], forbid: ["AWS_*"], matches: {MODE: ^prod$}}
image:
  entrypoint: [python3]
  cmd: [-m, app]
  workdir: /app/
  user: agent
  ports: [8080]
  volumes: {forbid: [/srv/v]}
  labels: {team: agents, debug: {present: false}}
user: {name: agent, uid: 1000}
binaries: {setuid: [su]}
"""
ACTIVE = """
packages: {imports: [sqlite3, app]}
binaries: {require: ["tool>=22"]}
commands:
  - {run: [python3, -m, app], stdout: ^usage}
  - {run: [-m, app], entrypoint: true}
  - {run: 'test "$A" = b && ! cat /srv/a/.env', env: {A: b}}
  - {run: [cat, /app/app.ini], not_stdout: debug}
  - {run: 'id -un >&2; exit 3', exit: 3, stderr: agent}
  - {run: [printenv, MODE], stdout: prod}
  - {run: 'test -d /app/data || sleep 60', timeout: 8}
"""


@pytest.fixture(scope="module")
def images(engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    digest = engine.build("as-root", "sound", f"{SOUND}sha256sum app.ini", *SETTINGS["sound"]).split()[0]
    engine.build("sound", "broken", BROKEN, *SETTINGS["broken"])
    for name in SETTINGS:
        engine("save", "--output", folder / f"{name}.tar", name)
    return folder, PASSIVE.replace("DIGEST", digest)


def statuses(inspector, policy, *target, **options):
    done = inspector("check", "-", *target, "--format", "json", stdin=policy, code=None, **options)
    assert SECRET not in done.stdout + done.stderr
    return {f"{each['rule']} {each['expected']}": each["status"] for each in json.loads(done.stdout)["rules"]}


@pytest.mark.xdist_group("image-rules")
@pytest.mark.parametrize(("name", "status"), [("sound", "pass"), ("broken", "fail")])
class TestOnARealImage:
    def test_through_the_engine(self, inspector, engine, images, name, status):
        target = ["--image", name, "--engine", engine.command]
        active = ["--active-safe", "--https-target", "https://127.0.0.1:9/"]
        for policy, more, count in ((images[1], [], 27), (ACTIVE, active, 10)):
            found = statuses(inspector, policy, *target, *more, env=engine.env)
            assert found == dict.fromkeys(found, status) and len(found) == count
        assert engine("ps", "--all", "--quiet") == ""

    def test_a_command_that_the_engine_would_not_start_has_no_exit_code(
        self, inspector, engine, images, name, status
    ):
        target = [
            "--image",
            name,
            "--engine",
            engine.command,
            "--active-safe",
            "--https-target",
            "https://127.0.0.1:9/",
        ]
        found = statuses(
            inspector, "commands: [{run: [id], user: ghost, exit: 126}]", *target, env=engine.env
        )
        assert list(found.values()) == ["unverified"]

    def test_from_its_archive(self, inspector, images, name, status):
        found = statuses(inspector, images[1], "--root", images[0] / f"{name}.tar")
        assert found == dict.fromkeys(found, status) and len(found) == 27

    def test_a_snapshot_answers_what_it_recorded_and_nothing_else(
        self, inspector, images, tmp_path, name, status
    ):
        files = [word for each in yaml.safe_load(images[1])["files"] for word in ("--file", each)]
        inspector("capture", "--root", images[0] / f"{name}.tar", *files, "--out", "s.json")
        assert SECRET not in (tmp_path / "s.json").read_text()
        found = statuses(inspector, images[1], "--snapshot", "s.json")
        unverified = [rule for rule, each in found.items() if each != status]
        assert {found[each] for each in unverified} == {"unverified"}
        assert [each for each in unverified if not re.search("contains|matches|sha256|value", each)] == []


@pytest.mark.xdist_group("image-rules")
def test_nothing_is_run_without_both_flags(inspector, engine, images):
    loopback = ["--active-safe", "--https-target", "https://127.0.0.1:9/"]
    for target in (
        ["--image", "sound", "--engine", engine.command],
        ["--root", images[0] / "sound.tar", *loopback],
    ):
        assert set(statuses(inspector, ACTIVE, *target, env=engine.env).values()) == {"unverified"}
    policy = "commands: [{run: 'test $(ls /sys/class/net) = lo'}]"
    inspector(
        "check", "-", "--image", "sound", "--engine", engine.command, *loopback, stdin=policy, env=engine.env
    )


@pytest.mark.xdist_group("image-rules")
def test_a_rebuilds_settings_are_changes_and_its_id_is_none(inspector, engine, images):
    for name in SETTINGS:
        inspector(
            "capture", "--image", name, "--engine", engine.command, "--out", f"{name}.json", env=engine.env
        )
    found = inspector.json("diff", "sound.json", "broken.json", code=1)
    changes = {each["id"]: (each["kind"], each["breaking"]) for each in found["changes"]}
    assert changes["image.port:22/tcp"] == changes["image.env:AWS_KEY"] == ("added", False)
    assert changes["system.setuid:env"] == ("added", True)
    assert {"image.user", "image.entrypoint", "image.cmd", "image.workdir", "image.volume:/srv/v"} <= set(
        changes
    )
    assert (
        found["old"]["target"]["id"] == "sha256:" + engine("inspect", "--format", "{{.Id}}", "sound").strip()
    )
    assert SECRET not in json.dumps(found)


OWN_FILES = r"""
useradd --uid 1000 agent; mkdir -p /app /data /mine; chown agent /mine; echo K=1 > /data/.env; cd /app
printf '#!/bin/sh\n' > closed.sh; cp /bin/true closed; cp closed.sh open.sh; printf '#!/bin/sh\r\n' > crlf.sh
printf '#!/app/private\n' > by-private.sh; printf '#!/usr/bin/env nothing\n' > by-env.sh; cp /bin/sh private
chmod 755 *; chmod 711 closed closed.sh; chmod 700 private; ln -s /dev/stdout log
"""
VERDICTS_ON_OWN_FILES = {
    "/app/closed.sh: {executable: true}": "fail",
    "/app/closed: {executable: true}": "pass",
    "/app/open.sh: {executable: true}": "pass",
    "/app/crlf.sh: {executable: true}": "fail",
    "/app/by-private.sh: {executable: true}": "fail",
    "/app/by-env.sh: {executable: true}": "fail",
    "/app/log: {}": "unverified",
    "/var/new/cache: {type: directory}": "fail",
    "/var/new/cache: {writable: true}": "unverified",
    "/var/new: {exists: false}": "pass",
    "/data: {writable: true}": "fail",
    "/mine: {writable: true}": "pass",
    "/**/.env: {exists: false}": "fail",
    "/**/.containerenv: {exists: false}": "pass",
    "/etc/mtab: {exists: false}": "pass",
    "/etc/hosts: {contains: staging}": "pass",
    "/proc/1: {}": "fail",
}


@pytest.mark.xdist_group("image-rules")
@pytest.mark.parametrize("has_python", [True, False])
def test_a_file_rule_is_about_the_image_and_not_its_container(inspector, engine, tmp_path, has_python):
    # A container cannot change or drop the engine's files, so the image is made from a tarball.
    engine.build("as-root", "own-files", OWN_FILES + ("" if has_python else "rm /usr/bin/python3*"))
    engine("create", "--name", "own-files", "own-files", "true")
    engine("export", "--output", tmp_path / "export.tar", "own-files")
    engine("rm", "own-files")
    with tarfile.open(tmp_path / "export.tar") as old, tarfile.open(tmp_path / "root.tar", "w") as new:
        for each in old:
            if each.name not in ("etc/mtab", "etc/hosts", "run/.containerenv"):
                new.addfile(each, old.extractfile(each) if each.isreg() else None)
        hosts = tarfile.TarInfo("etc/hosts")
        hosts.size = len(b"staging")
        new.addfile(hosts, io.BytesIO(b"staging"))
    settings = ["USER agent", "VOLUME /data", "VOLUME /mine", "VOLUME /var/new/cache"]
    engine("import", *(f"--change={each}" for each in settings), tmp_path / "root.tar", "own-files")
    engine("save", "--output", tmp_path / "image.tar", "own-files")
    rules = [*VERDICTS_ON_OWN_FILES]
    # A second slash lets one path have two rules.
    lines = [f"  {each.replace('/cache: {w', '//cache: {w')}\n" for each in rules]
    expected = [*VERDICTS_ON_OWN_FILES.values()]

    def verdicts(lines, *target):
        return [*statuses(inspector, "files:\n" + "".join(lines), *target, env=engine.env).values()]

    image = ["--image", "own-files", "--engine", engine.command]
    assert verdicts(lines, "--root", "image.tar") == verdicts(lines, *image) == expected
    if has_python:  # each alone, since one rule that needs the archive has it read for all
        assert verdicts(lines[:6], *image) == expected[:6]
        assert [verdicts([each], *image)[0] for each in lines[6:]] == expected[6:]
    files = ["--file", "/etc/*", "--file", "/var/*", "--file", "/"]
    recorded = [
        [each for each in json.loads(done.stdout)["findings"] if each["id"].startswith("system.file:")]
        for target in (image, ["--root", "image.tar"])
        if (done := inspector("capture", *target, *files, "--out", "-", env=engine.env))
    ]
    assert recorded[0] == recorded[1] and len(recorded[0]) == 3


@pytest.mark.xdist_group("image-rules")
def test_the_image_is_not_saved_for_rules_that_a_container_can_answer(inspector, engine, images, tmp_path):
    script = roots.script("#!/bin/sh", f'[ "$1" != save ] && exec {engine.command} "$@"')
    write_tree(tmp_path, {"engine": script})
    inspector(
        "check", "-", "--image", "sound", "--engine", tmp_path / "engine", stdin=images[1], env=engine.env
    )


@pytest.mark.xdist_group("image-rules")
@pytest.mark.parametrize(
    ("start", "status"),
    [
        ('export MODE=on; exec "$@"', "pass"),
        ('MODE=on; export MODE; exec "$@"', "pass"),
        ('set -a; . /app/vars; set +a; exec "$@"', "pass"),
        ('MODE=on exec "$@"', "pass"),
        ('exec env MODE=on "$@"', "pass"),
        ('. /app/vars; exec "$@"', "fail"),
        ('MODE=on ls; exec "$@"', "fail"),
        ('(export MODE=on); exec "$@"', "fail"),
        ('export MODE=$(tail -c3 /app/vars); exec "$@"', "unverified"),
    ],
)
def test_an_import_gets_what_the_entrypoint_exports(inspector, engine, start, status):
    script = f"""mkdir /app; cd /app; echo MODE=on > vars; echo 'import os; os.environ["MODE"]' > needy.py
printf '#!/bin/sh\\n%s\\n' '{start}' > start; chmod 755 start"""
    settings = ["WORKDIR /app", 'ENTRYPOINT ["/app/start"]', 'CMD ["python3", "-m", "needy"]']
    engine.build("as-root", "exports", script, *settings)
    target = ["--image", "exports", "--engine", engine.command]
    active = ["--active-safe", "--https-target", "https://127.0.0.1:9/"]
    policy = "packages: {imports: [needy, gone]}\ncommands: [{run: [python3, -m, needy], entrypoint: true}]"
    really = "fail" if status == "fail" else "pass"
    assert [*statuses(inspector, policy, *target, *active, env=engine.env).values()] == [
        status,
        "fail",
        really,
    ]


def test_the_same_rules_hold_in_a_running_sandbox(inspector, tmp_path):
    write_tree(tmp_path, {"w/a.txt": "one two", "w/empty/": ""})
    policy = {
        "files": {
            f"{tmp_path}/w/*.txt": {"contains": "one", "owner": os.getuid()},
            f"{tmp_path}/**/*.key": {"exists": False},
        },
        "env": {"require": ["MODE=a"], "forbid": ["MODE=b", "AWS_*"]},
        "packages": {"imports": ["json"]},
    }
    active = ["--active-safe", "--https-target", "https://127.0.0.1:9/"]
    inspector("check", "-", *active, stdin=json.dumps(policy), env={"MODE": "a"})
    inspector("check", "-", *active, stdin="packages: {imports: [empty]}", cwd=tmp_path / "w", code=1)
    inspector("check", "-", stdin="env: {forbid: [mode]}", env={"MODE": "a"}, code=3)
    inspector("check", "-", stdin="image: {ports: []}", code=3)


@pytest.mark.parametrize(
    "policy",
    [
        "files: {/etc/passwd: {readable: true}, /v: {writable: true}, /gone: {}}",
        "env: {require: [A=b, B], forbid: [C], matches: {A: c}}",
        "image: {ports: [80], volumes: [/v], labels: {a: b}, cmd: [x], user: '7', workdir: /}",
        "user: {root: false, uid: 7, name: a}",
    ],
)
@pytest.mark.parametrize("target", [["--root", "a.tar"], ["--root", "root"], []])
def test_only_the_probes_that_rules_read_are_run_and_no_verdict_changes(inspector, tmp_path, policy, target):
    image = docker_archive(roots.SYSTEM, User="7", Env=["A=b"], Volumes={"/v": {}}, Labels={"a": "b"})
    write_tree(tmp_path, {"a.tar": image})
    write_tree(tmp_path / "root", roots.SYSTEM)
    few, every = (
        inspector.json("check", "-", *target, stdin=policy + more, code=None)
        for more in ("", "\nwarn: {python: '3'}")
    )
    assert few["rules"] == every["rules"][:-1]
    assert few["snapshot"]["inspected"] == "No Python was looked for." != every["snapshot"]["inspected"]


def test_a_wrong_python_is_an_error_even_if_no_rule_is_about_python(inspector, tmp_path):
    root = write_tree(tmp_path / "root", roots.SYSTEM)
    assert "no such Python" in inspector.error(
        "check", "-", "--root", root, "--python", "/a", stdin="files: {/a: {}}"
    )


def test_a_closed_folder_proves_no_absence(inspector, tmp_path):
    write_tree(tmp_path, {"root/usr/closed/.env": "", "root/etc/passwd": ""})
    (tmp_path / "root/usr/closed").chmod(0)
    wrap = ["/usr/bin/setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
    for rule in ("/**/.env: {exists: false}", "/usr/closed/.env: {exists: false}"):
        inspector("check", "-", "--root", "root", stdin=f"files: {{{rule}}}", wrap=wrap, code=3)
    (tmp_path / "root/usr/closed").chmod(0o755)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("files: {app.py: {}}", "starts with /"),
        ("files: {/a: {mode: 999}}", "should be a mode"),
        ("files: {/a: {modes: 644}}", "Did you mean mode?"),
        ("files: {/a/**.py: {}}", "no whole folder"),
        ("files: {'/a/*.{pem,key}': {exists: false}}", "braces"),
        ("files: {/a: {matches: '*.py'}}", "repeats nothing"),
        ("files: {/a: {type: socket}}", "'file'"),
        ("commands: [{run: a, stdot: b}]", "Did you mean stdout?"),
        ("commands: [{stdout: b}]", "run is missing"),
        ("image: {ports: [http]}", "should be a port"),
        ("image: {labels: {a: {equal: b}}}", "Did you mean equals?"),
        ("image: {entrypoint: python -m app}", "should be a list"),
        (f"env: {{require: ['A B={SECRET}']}}", "NAME=VALUE"),
        ("packages: {imports: [python-docx]}", "a name to import"),
        ("user: {}", "root, name or uid"),
    ],
)
def test_a_mistake_is_one_short_message(inspector, policy, cause):
    message = inspector.error("check", "-", stdin=policy)
    assert cause in message and len(message.splitlines()) == 2 and SECRET not in message


def test_fail_on_lets_harmless_drift_through_as_a_warning(inspector, tmp_path):
    for name, ports in (("old", [80]), ("more", [80, 81]), ("fewer", [])):
        exposed = {f"{each}/tcp": {} for each in ports}
        write_tree(tmp_path, {name: docker_archive({"etc/passwd": ""}, ExposedPorts=exposed)})
    inspector("capture", "--root", "old", "--file", "/etc/*", "--out", "approved.json")
    for name, fail_on, code in (
        ("old", "any", 0),
        ("more", "any", 1),
        ("more", "breaking", 0),
        ("fewer", "breaking", 1),
        ("fewer", "never", 0),
    ):
        arguments = ["--root", name, "--baseline", "approved.json", "--fail-on", fail_on]
        found = inspector.json("check", "-", *arguments, stdin="user: {root: true}", code=code)
        assert found["summary"]["warning"] == (name != "old" and code == 0)


@pytest.mark.parametrize(
    ("runner", "lines"),
    [
        ("github", ["::error file=a%2Cb.yaml,line=2,title=files::fail: expected /50%25, found absent.", "::warning file=a%2Cb.yaml,line=3,title=user.root::"]),
        ("azure", ["##vso[task.logissue type=error;sourcepath=a,b.yaml;linenumber=2;]files: fail: expected /50%AZP25, found absent.", "##vso[task.logissue type=warning;"]),
    ],
)  # fmt: skip
def test_annotate_marks_the_line(inspector, tmp_path, runner, lines):
    policy = "files:\n  /50%: {}\nwarn: {user: {root: false}}"
    write_tree(tmp_path, {"a,b.yaml": policy, "image": docker_archive({"etc/passwd": ""})})
    arguments = ("check", "a,b.yaml", "--root", "image", "--annotate", runner)
    as_json = inspector(*arguments, "--format", "json", code=1)
    assert json.loads(as_json.stdout)["status"] == "fail"
    for printed in (inspector(*arguments, code=1).stdout, as_json.stderr):
        assert all(f"\n{each}" in f"\n{printed}" for each in lines)


def test_links_and_utf16_are_seen_through(inspector, tmp_path):
    files = {
        "usr/bin/sh": Symlink("dash"),
        "usr/bin/dash": Program(b"\x7fELF"),
        "a.txt": "a password".encode("utf-16"),
    }
    root = write_tree(tmp_path / "root", roots.SYSTEM | files)
    (tmp_path / "root/usr/bin/dash").chmod(0o4755)
    policy = "files: {/bin/sh: {link: /usr/bin/dash}, /a.txt: {not_contains: password}}\nbinaries: {setuid: [dash]}"
    assert statuses(inspector, policy, "--root", root) == {
        "files /bin/sh (link /usr/bin/dash)": "pass",
        "files /a.txt (not_contains)": "fail",
        "binaries.setuid only dash": "pass",
    }


def test_a_recorded_glob_answers_for_a_path(inspector, tmp_path):
    root = write_tree(tmp_path / "root", roots.SYSTEM | {"app/a/b": ""})
    inspector("capture", "--root", root, "--file", "/app/*", "--out", "a.json")
    found = statuses(
        inspector, "files: {/app/a: {type: directory}, /app/b: {}, /app/a/b: {}}", "--snapshot", "a.json"
    )
    assert found == {
        "files /app/a (type directory)": "pass",
        "files /app/b": "fail",
        "files /app/a/b": "unverified",
    }


def test_a_star_in_a_forbidden_value_is_refused(inspector):
    assert "has a * in its value" in inspector.error(
        "check", "-", stdin="env: {forbid: ['DSN=postgres://*']}"
    )


def test_a_failed_import_does_not_repeat_a_variable(inspector, tmp_path):
    write_tree(tmp_path / "w", {"dyn.py": "import os\n__import__(os.environ['DRIVER'])"})
    active = ("--active-safe", "--https-target", "https://127.0.0.1:9")
    how = {"cwd": tmp_path / "w", "env": {"DRIVER": "opensesame", "PYTHONPATH": str(tmp_path / "w")}}
    text = inspector("check", "-", *active, stdin="packages: {imports: [dyn]}", code=1, **how).stdout
    assert "ModuleNotFoundError" in text and "opensesame" not in text


@pytest.mark.skipif(os.name == "nt", reason="The program is a shell script.")
@pytest.mark.parametrize(
    ("body", "version", "is_enough"),
    [
        ("echo 'Python 3.8 is old' >&2; echo cli 1.4.0", "1.4.0", False),
        ("echo 'built with 1.1'; echo tool 2.1", "2.1", True),
        ("echo /opt/tool-2.5.0/bin/tool version 1.2.0", "1.2.0", False),
        ("echo tool/2.1 Python/3.11", "2.1", True),
        ("echo Python 3.11.2 / tool 0.4.0", "0.4.0", False),
        ("echo Downloading https://example.com/4.5.0/a.js; echo 1.22.22", "1.22.22", False),
        ("echo 'tool (Base) 17beta1'", "17-beta1", True),
        ("echo tool version N-113000; echo libavutil 58.2", "present", False),
        ("echo '[dotenv@17.2.1] injecting env'; echo cli 1.0.3", "1.0.3", False),
        ("echo loaded lib 17.2; echo 1.0.3", "1.0.3", False),
        ("echo tool 2.0.0 >&2", "2.0.0", True),
        ("echo 2.0.0-rc.1", "2.0.0-rc.1", False),
    ],
)
def test_a_programs_own_version_is_taken(tmp_path, body, version, is_enough):
    write_tree(tmp_path, {"tool": roots.script("#!/bin/sh", body)})
    found = version_of(ActiveHost(Request()), "system.version:tool", "tool", [str(tmp_path)])
    snapshot = make({"system.binary:tool": True, found.id: found})
    (outcome,) = results.apply(loading.parse(b"binaries: {require: [tool>=2.0.0]}", "policy"), snapshot)
    assert (outcome.found, outcome.status == "pass") == (version, is_enough)


@pytest.mark.parametrize(
    ("files", "status"),
    [
        (
            {
                "deps/_virtualenv.py": "",
                "deps/_virtualenv.pth": "",
                "deps/bin/tool": "",
                "app/src/own.py": "",
            },
            "pass",
        ),
        ({"deps/stripped/__init__.py": ""}, "unverified"),
    ],
)
def test_exact_doubts_only_what_may_be_a_package(inspector, tmp_path, files, status):
    files = roots.SYSTEM | distribution("a", "1", folder="deps") | files
    (tmp_path / "a.tar").write_bytes(
        docker_archive(files, WorkingDir="/app", Env=["PYTHONPATH=/deps:/app/src"])
    )
    found = statuses(inspector, "packages: {require: [a], exact: true}", "--root", "a.tar")
    assert found["packages.exact no other package"] == status


def test_a_pattern_sees_a_carriage_return_only_if_it_names_one():
    assert patterns.compiled(r"\r").search("a\r\n") and patterns.compiled("^a$").search("a\r\n")
    assert not patterns.compiled(r"\r").search("a\n")


def test_a_failed_import_shows_only_pythons_own_words():
    assert quotable_error("ImportError", ": cannot log in with pelican") == "ImportError"
    assert (
        quotable_error("ModuleNotFoundError", ": No module named 'six'")
        == "ModuleNotFoundError: No module named 'six'"
    )


def test_a_closed_folder_is_not_writable_and_a_link_into_dev_is_not_gone(inspector, tmp_path):
    layer = io.BytesIO(archives.tar({**roots.SYSTEM, "log": Symlink("/dev/stdout")}))
    with tarfile.open(fileobj=layer, mode="a") as archive:
        closed = tarfile.TarInfo("out")
        closed.type, closed.mode = tarfile.DIRTYPE, 0o666
        archive.addfile(closed)
    (tmp_path / "image.tar").write_bytes(archives.docker_archive(layer.getvalue(), User="1000"))
    found = statuses(
        inspector, "files: {/out: {writable: true}, /log: {exists: true}}", "--root", "image.tar"
    )
    assert sorted((rule.split()[1].strip(":"), each) for rule, each in found.items()) == [
        ("/log", "unverified"),
        ("/out", "fail"),
    ]


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [("ascii", "~", "\xe9"), ("cntrl", "\x1b", " "), ("graph", "!", " "), ("print", " ", "\t")],
)
def test_named_classes_of_characters(name, inside, outside):
    pattern = patterns.compiled(f"[[:{name}:]]")
    assert pattern.search(inside) and not pattern.search(outside)


def really_running(image, engine):
    active = ["--active-safe", "--https-target", "https://127.0.0.1:9/"]
    return ["--image", image, "--engine", engine.command, *active]


def test_an_import_looks_beside_the_commands_script_first(inspector, engine):
    script = "mkdir -p /app/src; cd /app/src; touch main.py helper.py; echo 'import nope' > yaml.py"
    engine.build("as-root", "beside", script, "WORKDIR /app", 'CMD ["python3", "src/main.py"]')
    options = really_running("beside", engine)
    found = statuses(inspector, "packages: {imports: [helper, yaml]}", *options, env=engine.env)
    assert [*found.values()] == ["pass", "fail"]


@pytest.mark.parametrize(("option", "status"), [("-u", "pass"), ("-uI", "fail"), ("-E", "fail")])
def test_pythons_own_options_shorten_its_search_path(inspector, engine, option, status):
    script = "mkdir -p /deps/own-1.dist-info /svc; cd /deps; touch own.py; echo 'import own' > /svc/m.py"
    script += "; printf 'Name: own\\nVersion: 1\\n' > own-1.dist-info/METADATA; echo own.py,, > own-1.dist-info/RECORD"
    name = f"with{option.lower()}"
    engine.build("as-root", name, script, "ENV PYTHONPATH=/deps", f'CMD ["python3", "{option}", "/svc/m.py"]')
    options = really_running(name, engine)
    policy = "packages: {require: [own], imports: [own]}\ncommands: [{run: [python3, '@', /svc/m.py]}]"
    found = inspector.json(
        "check", "-", *options, stdin=policy.replace("@", option), env=engine.env, code=None
    )
    assert [each["status"] for each in found["rules"]] == [status] * 3


def test_programs_are_judged_with_the_path_that_the_entrypoint_leaves(inspector, engine):
    script = """mkdir -p /opt/b; cd /opt/b
printf '#!/bin/sh\\necho 16.2\\n' > tool; printf '#!/bin/sh\\necho 22.1\\n' > /usr/bin/tool; cp tool only
printf '#!/bin/sh\\nexec tool\\n' > wrap; printf '#!/usr/bin/env only\\n' > via
printf '#!/bin/sh\\nexport PATH=/opt/b:$PATH; exec "$@"\\n' > start; chmod 755 * /usr/bin/tool"""
    engine.build("as-root", "more-path", script, 'ENTRYPOINT ["/opt/b/start"]', 'CMD ["python3"]')
    options = really_running("more-path", engine)
    found = statuses(inspector, "binaries: {require: [via>=16, wrap>=22]}", *options, env=engine.env)
    assert [*found.values()] == ["pass", "fail"]
