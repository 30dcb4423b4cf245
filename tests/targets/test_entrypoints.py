"""What an image's script comes to: the right Python, a proven stop, or doubt."""

import pytest

from tests.support.archives import docker_archive
from tests.support.files import Program, Symlink
from tests.support.roots import SYSTEM, script, venv

FILES = {
    **SYSTEM,
    **venv("venv", "idna==3.7"),
    **{f"usr/bin/{name}": Program(b"\x7fELF") for name in ("dash", "mkdir")},
    "usr/bin/sh": Symlink("dash"),
    "main.py": "",
    "space.env": "PASSWORD=two CANARY\n",
}
BASH, DASH = "#!/bin/bash\nset -e\n", "#!/bin/sh\nset -e\n"
GO = '\n. /venv/bin/activate\nexec "$@"'
SCRIPTS = {
    "eval": (BASH + '. /venv/bin/activate; CMD="python /main.py"; eval "$CMD"', "pass", ""),
    "exec-a": (BASH + "exec -a agent /venv/bin/python", "pass", ""),
    "array": (BASH + 'declare -a c=(/venv/bin/python -u); c+=(/main.py); exec "${c[@]}"', "pass", ""),
    "bare-export": (BASH + "A=1; export A" + GO, "pass", ""),
    "made-folder": (DASH + "mkdir /new; cd /new" + GO, "pass", ""),
    "mounted-folder": (DASH + "cd /mnt/data" + GO, "pass", ""),
    "tolerated": (DASH + "cd /gone || true; A=$(gone) || true; export B=$(gone); A=$(pwd)" + GO, "pass", ""),
    "bash-under-bash": (BASH + 'function f() { :; }; trap f SIGTERM; A="${1:0:1}"' + GO, "pass", ""),
    "xargs": (BASH + 'export $(grep -v "^#" /space.env | xargs); exec "$@"', "unverified", "followed"),
    "read": (BASH + 'read -r P < /name; exec "$P"', "unverified", "followed"),
    "no-fi": (DASH + "if true; then" + GO, "unverified", "followed"),
    "brackets": (DASH + "if [[ -d /venv ]]; then . /venv/bin/activate; fi; exec python3", "fail", "It is in /venv"),
    "array-missing": (BASH + '. /venv/bin/activate; c=(CANARY a); exec "${c[@]}"', "fail", "cannot be found"),
    "one-word": (DASH + '. /venv/bin/activate; exec "$*"', "fail", "cannot be found"),
    "function": (DASH + "function f() { :; }" + GO, "fail", "`function`"),
    "dash-array": (DASH + "A=(-u)" + GO, "fail", "an array"),
    "substring": (DASH + 'if [ "${1:0:1}" = - ]; then :; fi' + GO, "fail", "${...}"),
    "trap": (DASH + "trap : SIGTERM" + GO, "fail", "`trap`"),
    "mark": ("\ufeff" + BASH + GO, "fail", "#!"),
    "no-first-line": (GO, "fail", "#!"),
    "cd": (DASH + "cd /gone" + GO, "fail", "enters /gone"),
    "substitution": (BASH + "A=$(gone -s)" + GO, "fail", "cannot be found"),
    "sourced-word": (BASH + ". /space.env" + GO, "fail", "not shown"),
    "unquoted-value": (BASH + "PASSWORD=two CANARY" + GO, "fail", "not shown"),
    "variable-as-file": (BASH + '. "$KEY"' + GO, "fail", "not shown"),
    "variable-as-script": (BASH + 'exec /venv/bin/python "$KEY"', "fail", "not shown"),
}  # fmt: skip


@pytest.mark.parametrize(("text", "status", "hint"), SCRIPTS.values(), ids=SCRIPTS)
def test_a_script_is_followed_or_doubted(inspector, tmp_path, text, status, hint):
    config = {"Entrypoint": ["/go"], "Cmd": ["python", "/main.py"], "Env": ["KEY=CANARY"]}
    (tmp_path / "image.tar").write_bytes(docker_archive({**FILES, "go": script(text)}, **config))
    inspector("capture", "--root", "image.tar", "--out", "a.json")
    (rule,) = inspector.json(
        "check", "-", "--snapshot", "a.json", stdin="packages: {require: [idna]}", code=None
    )["rules"]
    assert (rule["status"], hint in rule["hint"]) == (status, True), rule
    assert "CANARY" not in (tmp_path / "a.json").read_text()
