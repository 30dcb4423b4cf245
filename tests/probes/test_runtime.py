import platform

import pytest

from harness_probes.hosts.accounts import find_account
from tests.support.files import look, make_host, write_tree

PASSWD = {
    "etc/passwd": "root:x:0:0::/root:/bin/sh\napp:x:1000:1000::/home/app:/bin/sh\ntoor:x:0:0::/:/bin/sh\n"
}


def test_the_platform_agrees_with_the_standard_library(inspector):
    snapshot = inspector.capture("--only", "runtime")
    assert snapshot.value("runtime.os") == platform.system()
    assert snapshot.value("runtime.architecture") == platform.machine()
    if platform.libc_ver()[0] == "glibc":
        assert snapshot.value("runtime.libc") == " ".join(platform.libc_ver())


@pytest.mark.parametrize(
    ("user", "is_root", "details"),
    [
        ("app:app", False, {"uid": 1000, "name": "app"}),
        ("12345", False, {"uid": 12345, "name": None}),
        ("0:1000", True, {"uid": 0, "name": "root"}),
        ("toor", True, {"uid": 0, "name": "toor"}),
        ("stranger", None, {}),
        (None, None, {}),
    ],
)
def test_users(tmp_path, user, is_root, details):
    finding = look(make_host(write_tree(tmp_path, PASSWD), user=user), "runtime.user").by_id[
        "runtime.user:root"
    ]
    assert (finding.value, finding.details) == (is_root, details)


def test_the_time_zone_and_proxy_follow_the_environment(inspector):
    snapshot = inspector.capture(
        "--only", "runtime", env={"TZ": "XYZ-5:30", "https_proxy": "http://127.0.0.1:9"}
    )
    assert snapshot.value("runtime.timezone") == "UTC+05:30"
    assert (snapshot.value("runtime.proxy"), snapshot.detail("runtime.proxy", "variables")) == (
        True,
        ["https_proxy"],
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/app/x and /home/app.", "~/x and ~."),
        ("/home/apple /srv/home/app", "/home/apple /srv/home/app"),
    ],
)
def test_only_the_home_folder_reads_as_a_tilde(tmp_path, text, expected):
    assert make_host(tmp_path, env={"HOME": "/home/app/"}).tilde(text) == expected


def test_an_account_that_podman_made_up_is_none():
    assert find_account("1001:*:1001:0:container user:/:/bin/sh\n", "1001") is None
    assert find_account("app:x:1001:0::/:/bin/sh\n", "1001").name == "app"
