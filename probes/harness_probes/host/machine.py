"""The machine's own figures. What this sandbox may use of them is the cgroup probe's subject."""

from __future__ import annotations

from contextlib import suppress

from harness_probes import families
from harness_probes.hosts.files import MIB
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, not_visible, observed


def probe(host: Host) -> Findings:
    process = host.live()
    yield observed(families.KERNEL, process.release)
    cores = process.cores()
    if cores:
        yield observed(families.CORES, cores, usable=process.usable_cores())
    else:
        yield not_visible(families.CORES, "The system does not say. Ask whoever runs the machine.")

    disks = []
    for path in dict.fromkeys(("/", host.working_folder or "/")):
        with suppress(OSError):
            total, free = process.disk(path)
            closed = {"readOnly": True} if process.is_read_only(path) else {}
            disks.append({"path": host.tilde(path), "totalBytes": total, "freeBytes": free, **closed})
    if disks:
        yield observed(families.DISK, True, disks=disks)
    else:
        yield not_visible(families.DISK, "The file system gives no sizes. Try a write with --active-safe.")

    # The kernel keeps back a little more or less on each boot, which is no change of machine.
    memory = process.memory()
    yield observed(families.MEMORY, f"{round(memory / (1024 * MIB), 1):g} GiB", bytes=memory)
