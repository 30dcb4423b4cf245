"""The limits that cgroups put on this process: the tightest over every visible ancestor."""

from __future__ import annotations

from harness_probes import families
from harness_probes.host.mounts import Mount, parse_mountinfo
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, not_visible, observed

# cgroup v1 writes "no limit" as a number near 2**63 that varies with the page size.
_UNLIMITED_FROM = 2**60


def probe(host: Host) -> Findings:
    host.linux()
    mounts = parse_mountinfo(host.text("/proc/self/mountinfo"))
    memberships = [line.split(":", 2) for line in host.text("/proc/self/cgroup").splitlines()]
    groups = {name: each[2] for each in memberships if len(each) == 3 for name in each[1].split(",")}
    for id, controller, read_limit in (
        (families.MEMORY_LIMIT, "memory", _memory),
        (families.CPU_LIMIT, "cpu", _cpu),
        (families.PROCESS_LIMIT, "pids", _pids),
    ):
        # On a hybrid system a controller belongs to v1 if it is listed there. The v2 line has no name.
        version = 1 if controller in groups else 2
        folders = _folders(host, mounts, controller if version == 1 else "", groups)
        if not folders:
            yield not_visible(id, "The cgroup files are not mounted here. Ask whoever runs the sandbox.")
            continue
        limits = [read_limit(host, folder) for folder in folders]
        tightest = min((limit for limit in limits if limit is not None), default="unlimited")
        yield observed(id, tightest, cgroupVersion=version)


def _folders(host: Host, mounts: list[Mount], controller: str, groups: dict[str, str]) -> list[str]:
    """The process's cgroup folder and those above it, up to the mount point."""
    group = groups.get(controller)
    # A later mount hides an earlier one at the same point.
    for mount in reversed(mounts):
        serves = (
            mount.type == "cgroup" and controller in mount.options if controller else mount.type == "cgroup2"
        )
        if group is None or not serves or not f"{group}/".startswith(mount.root.rstrip("/") + "/"):
            continue
        parts = [part for part in group[len(mount.root) :].split("/") if part]
        folders = ["/".join([mount.point, *parts[:depth]]) for depth in range(len(parts), -1, -1)]
        if ".." not in parts and host.names(folders[0]):
            return folders
    return []


def _number(text: str) -> int | None:
    text = text.strip()
    return int(text) if text.isdecimal() and int(text) < _UNLIMITED_FROM else None


def _memory(host: Host, folder: str) -> float | None:
    return _number(host.text(f"{folder}/memory.max") or host.text(f"{folder}/memory.limit_in_bytes"))


def _pids(host: Host, folder: str) -> float | None:
    return _number(host.text(f"{folder}/pids.max"))


def _cpu(host: Host, folder: str) -> float | None:
    # Kernels with the early burst patch add a third number.
    quota_text, period_text, *_ = [*host.text(f"{folder}/cpu.max").split(), "", ""]
    quota = _number(quota_text or host.text(f"{folder}/cpu.cfs_quota_us"))
    period = _number(period_text or host.text(f"{folder}/cpu.cfs_period_us"))
    return round(quota / period, 3) if quota and period else None
