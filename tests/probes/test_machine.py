import pytest

from tests.support.cli import values
from tests.support.files import look, make_host, write_tree

V2 = "30 1 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
V1 = "".join(
    f"31 1 0:27 /docker/abc /sys/fs/cgroup/{name} rw - cgroup cgroup rw,{name}\n"
    for name in ("memory", "cpu,cpuacct")
)


@pytest.fixture
def machine(tmp_path):
    return lambda files, **options: look(make_host(write_tree(tmp_path, files), live=True, **options), "host")


@pytest.mark.parametrize("cpu_max", ["50000 100000\n", "50000 100000 0\n"])
def test_v2_limits_are_the_tightest_ancestor_and_apart_from_the_machine(machine, cpu_max):
    found = machine(
        {
            "proc/self/mountinfo": V2,
            "proc/self/cgroup": "0::/pod/app\n",
            "sys/fs/cgroup/pod/memory.max": "1073741824\n",
            "sys/fs/cgroup/pod/app/memory.max": "max\n",
            "sys/fs/cgroup/pod/app/cpu.max": cpu_max,
            "sys/fs/cgroup/pod/app/pids.max": "max\n",
        }
    )
    assert values(found, "host.limit:") == {"memory": 1073741824, "cpu": 0.5, "pids": "unlimited"}
    assert found.detail("host.memory", "bytes") != 1073741824


@pytest.mark.parametrize(
    ("memory", "quota", "expected"),
    [
        ("9223372036854771712", "-1", {"memory": "unlimited", "cpu": "unlimited"}),
        ("9223372036854710272", "150000", {"memory": "unlimited", "cpu": 1.5}),
        ("536870912", "-1", {"memory": 536870912, "cpu": "unlimited"}),
    ],
)
def test_v1_limits_in_a_container_that_sees_only_its_own_group(machine, memory, quota, expected):
    found = machine(
        {
            "proc/self/mountinfo": V1,
            "proc/self/cgroup": "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": memory,
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": quota,
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
        }
    )
    assert values(found, "host.limit:") == expected
    assert found.lookup("host.limit:pids").status == "not-visible"


def test_with_no_proc_nothing_is_claimed(machine):
    found = machine({})
    assert values(found, "host.limit:") == values(found, "host.isolation:") == {}


@pytest.mark.parametrize(
    ("files", "layer", "expected"),
    [
        ({"proc/self/cgroup": "0::/\n", ".dockerenv": ""}, "container", "docker"),
        ({"proc/self/cgroup": "0::/\n"}, "container", None),
        ({"run/.containerenv": "", ".dockerenv": ""}, "container", "podman"),
        ({"proc/self/cgroup": "0::/kubepods/burstable/x\n"}, "container", "kubernetes"),
        (
            {
                "proc/self/mountinfo": "1 0 8:1 / / rw - ext4 /dev/sda rw\n"
                "2 1 0:5 / /var/lib/docker/overlay2/x/merged rw - overlay overlay rw,lowerdir=/var/lib/docker/l\n"
            },
            "container",
            None,
        ),
        ({"proc/version": "Linux version 4.4.0 #1 SMP Sun Jan 10 15:06:54 PST 2016"}, "gvisor", True),
        ({"proc/version": "Linux version 4.4.0 #1 SMP Tue Mar 1 2016"}, "gvisor", False),
        ({"proc/cpuinfo": "flags\t: fpu hypervisor", "sys/class/dmi/id/sys_vendor": "QEMU"}, "vm", "qemu"),
        ({"proc/cpuinfo": "flags\t: fpu"}, "vm", False),
        ({"proc/cpuinfo": "Features\t: fp asimd"}, "vm", None),
        ({"proc/1/comm": "bwrap\n"}, "process-sandbox", "bubblewrap"),
        ({"proc/self/status": "Seccomp:\t2\n"}, "seccomp", "filter"),
        ({"proc/self/status": "Name:\tpython\n"}, "seccomp", None),
        ({"proc/self/uid_map": "0 1000 1\n"}, "user-namespace", True),
    ],
)
def test_isolation_is_claimed_only_with_evidence(machine, files, layer, expected):
    finding = machine(files).by_id[f"host.isolation:{layer}"]
    assert finding.value == expected
    assert finding.status == "not-visible" if expected is None else finding.details["evidence"]
