import os
import pty
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.support.files import Program, write_tree


@pytest.mark.usefixtures("still_system")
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
        (["--via", "ssh", "--python", sys.executable], "only one of"),
    ],
)
def test_a_target_that_cannot_be_reached_gives_the_cause(inspector, arguments, cause):
    assert cause in inspector.error("capture", *arguments)


def start(inspector, *arguments, terminal=None):
    """In a session of its own, with or without a controlling terminal."""
    take_terminal = (
        "import os, sys; os.close(os.open(sys.argv[1], os.O_RDWR)); os.execv(sys.argv[2], sys.argv[2:])"
    )
    wrap = [sys.executable, "-c", take_terminal, os.ttyname(terminal)] if terminal else []
    command = [*wrap, *inspector.command("capture", "--only", "python", *arguments)]
    return subprocess.Popen(command, env=inspector.env, cwd=inspector.folder, start_new_session=True)


@pytest.fixture
def terminal():
    keyboard, device = pty.openpty()
    yield keyboard, device
    os.close(keyboard)
    os.close(device)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("has_terminal", [False, True])
@pytest.mark.parametrize(("stop", "code"), [(None, 2), (signal.SIGTERM, 130), (signal.SIGINT, 130)])
def test_a_wrappers_child_does_not_outlive_the_run(inspector, tmp_path, terminal, has_terminal, stop, code):
    wrapper = "#!/bin/sh\n(trap '' TERM HUP; exec /bin/sleep 100) &\necho $! > new; /bin/mv new pid; wait"
    write_tree(tmp_path, {"bin/wrap": Program(wrapper.encode())})
    process = start(
        inspector, "--via", "wrap", "--timeout", 100 if stop else 2, terminal=has_terminal and terminal[1]
    )
    while not (tmp_path / "pid").exists():
        assert process.poll() is None
        time.sleep(0.02)
    child = psutil.Process(int((tmp_path / "pid").read_text()))
    if stop:
        process.send_signal(stop)
    assert process.wait(60) == code
    for _ in range(200):
        if has_ended(child):
            return
        time.sleep(0.05)
    child.kill()
    pytest.fail("the child is still running")


def test_a_wrapper_can_ask_for_a_password_on_the_terminal(inspector, tmp_path, terminal, bare_python):
    login = '#!/bin/sh\nread -r answer < /dev/tty && [ "$answer" = yes ] && exec "$@"'
    write_tree(tmp_path, {"bin/login": Program(login.encode())})
    keyboard, device = terminal
    os.write(keyboard, b"yes\n")
    assert start(inspector, "--via", f"login {bare_python}", terminal=device).wait(60) == 0
