"""The machine's own figures. What this sandbox may use of them is the cgroup probe's subject."""

from __future__ import annotations

from contextlib import suppress

from harness_probes.host import MIB, Host
from harness_probes.model import Findings, not_visible, observed


def probe(host: Host) -> Findings:
    process = host.live()
    yield observed("host.kernel", process.release)
    cores = process.cores()
    if cores:
        yield observed("host.cores", cores, usable=process.usable_cores())
    else:
        yield not_visible("host.cores", "The system does not say. Ask whoever runs the machine.")

    disks = []
    for path in dict.fromkeys(("/", host.working_folder or "/")):
        with suppress(OSError):
            total, free = process.disk(path)
            disks.append({"path": host.tilde(path), "totalBytes": total, "freeBytes": free})
    if disks:
        yield observed("host.disk", True, disks=disks)
    else:
        yield not_visible("host.disk", "The file system gives no sizes. Try a write with --active-safe.")

    # The kernel keeps back a little more or less on each boot, which is no change of machine.
    memory = process.memory()
    yield observed("host.memory", f"{round(memory / (1024 * MIB), 1):g} GiB", bytes=memory)
