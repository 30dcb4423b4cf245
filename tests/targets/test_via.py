import sys

import pytest

from tests.support.files import Program, write_tree


def test_findings_survive_banners_and_noise_and_the_command_is_not_recorded(inspector, tmp_path, bare_python):
    login = '#!/bin/sh\necho "Welcome {"; echo noise >&2; printf "no newline"; shift; "$@"; echo bye'
    write_tree(tmp_path, {"bin/login": Program(login.encode())})
    snapshot = inspector.capture("--via", f"login --password=CANARY {bare_python}")
    assert snapshot.fingerprint == inspector.capture("--python", bare_python).fingerprint
    assert snapshot.target == {"kind": "via", "name": "login"} and "CANARY" not in repr(snapshot)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--via", "absent python3"], "Cannot start absent"),
        (["--via", "/bin/sh -c 'echo refused >&2; exit 255'"], "exit code 255 and no findings: refused"),
        (["--via", "/bin/sh -c '/bin/sleep 60'", "--timeout", "0.3"], "no answer within 0.3 s"),
        (["--via", "/usr/bin/yes"], "more than the limit"),
        (["--via", "ssh 'host"], "not a valid command line"),
        (["--image", "x"], "Neither docker nor podman"),
        (["--image", "x", "--engine", "absent"], "Cannot start absent"),
        (["--root", "absent"], "no such folder or file"),
        (["--root", "home"], "does not look like a root"),
        (["--root", ".", "--python", sys.executable], "only one of"),
    ],
)
def test_a_target_that_cannot_be_reached_gives_the_cause(inspector, arguments, cause):
    assert cause in inspector.error("capture", *arguments)
