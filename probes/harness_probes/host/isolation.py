"""Isolation, one layer at a time, each with its evidence. A missing marker proves nothing."""

from __future__ import annotations

import re

from harness_probes import families
from harness_probes.encoding import decode
from harness_probes.host.mounts import parse_mountinfo
from harness_probes.hosts.passive import Host
from harness_probes.model import Finding, Findings, not_visible, observed

_NO_SIGN = "No sign of one, but it can be hidden from inside. Ask whoever runs the sandbox."
_NOT_SHOWN = "/proc does not show it here. Capture where /proc is mounted."
_SYS_ADMIN = 1 << 21
_DMI_VENDORS = {
    "Amazon EC2": "amazon",
    "Cloud Hypervisor": "cloud-hypervisor",
    "Google Compute Engine": "google",
    "KVM": "kvm",
    "Parallels": "parallels",
    "QEMU": "qemu",
    "Virtual Machine": "hyper-v",
    "VirtualBox": "virtualbox",
    "VMware": "vmware",
    "Xen": "xen",
}
_CONTAINER_MANAGERS = ("docker", "lxc", "lxc-libvirt", "oci", "podman", "systemd-nspawn")
_CGROUP_HINTS = {"kubepods": "kubernetes", "libpod-": "podman", "/docker/": "docker", "/docker-": "docker"}


def probe(host: Host) -> Findings:
    host.linux()
    yield _virtual_machine(host)
    yield _gvisor(host)
    yield _layer("container", _container_signs(host))
    yield _layer("process-sandbox", _sandbox_signs(host))
    yield from _process_confinement(host)


def _peek(host: Host, path: str) -> str:
    """Evidence that is closed to this user is simply not there to weigh."""
    try:
        return decode(host.head(path, 1 << 18) or b"").strip()
    except OSError:
        return ""


def _layer(name: str, signs: list[tuple[str, str]]) -> Finding:
    """Each sign is what was recognised and how. The most specific comes first."""
    if not signs:
        return not_visible(families.ISOLATION + name, _NO_SIGN)
    return observed(families.ISOLATION + name, signs[0][0], evidence=[evidence for _, evidence in signs])


def _virtual_machine(host: Host) -> Finding:
    signs = []
    command_line = _peek(host, "/proc/cmdline")
    if "kata-containers" in command_line:
        signs.append(("kata", "the kernel command line names kata-containers"))
    if "microsoft-standard" in host.live().release.lower():
        signs.append(("wsl", "the kernel release is WSL 2's"))
    dmi = " ".join(_peek(host, f"/sys/class/dmi/id/{name}") for name in ("sys_vendor", "product_name"))
    if ".metal" not in dmi:
        signs += [(name, f"DMI names {vendor}") for vendor, name in _DMI_VENDORS.items() if vendor in dmi]
    if "FIRECK" in _peek(host, "/sys/firmware/acpi/tables/FACP")[:16]:
        signs.append(("firecracker", "the ACPI tables are Firecracker's"))
    # Only x86 has the flag, and only there does its absence mean bare metal.
    flags = re.search(r"^flags\s*:(.*)", _peek(host, "/proc/cpuinfo"), re.MULTILINE)
    if flags and "hypervisor" in flags[1].split():
        signs.append(("unidentified", "the processor has the hypervisor flag"))
    if flags and not signs:
        return observed(families.ISOLATION + "vm", False, evidence=["the processor has no hypervisor flag"])
    return _layer("vm", signs)


def _gvisor(host: Host) -> Finding:
    version = _peek(host, "/proc/version")
    evidence = []
    if "Sun Jan 10 15:06:54 PST 2016" in version:
        evidence.append("/proc/version has gVisor's fixed build date")
    if "gvisor" in host.live().release or _peek(host, "/proc/cmdline").partition(" ")[0].endswith("-gvisor"):
        evidence.append("the kernel calls itself gvisor")
    if not evidence and not version:
        return not_visible(families.ISOLATION + "gvisor", _NOT_SHOWN)
    return observed(
        families.ISOLATION + "gvisor", bool(evidence), evidence=evidence or ["/proc/version is not gVisor's"]
    )


def _container_signs(host: Host) -> list[tuple[str, str]]:
    signs = []
    if host.is_visible("/var/run/secrets/kubernetes.io"):
        signs.append(("kubernetes", "/var/run/secrets/kubernetes.io exists"))
    # Podman comes first, since an image built by Docker may still hold /.dockerenv.
    for name, path in (("podman", "/run/.containerenv"), ("docker", "/.dockerenv")):
        if host.is_visible(path):
            signs.append((name, f"{path} exists"))
    manager = _peek(host, "/run/systemd/container")
    if manager in _CONTAINER_MANAGERS:
        signs.append((manager, "/run/systemd/container names it"))
    cgroup = _peek(host, "/proc/self/cgroup")
    signs += [(name, f"the cgroup path has {hint}") for hint, name in _CGROUP_HINTS.items() if hint in cgroup]
    # Only the root mount counts: a Docker host has its containers' mounts in this table too.
    roots = [mount for mount in parse_mountinfo(_peek(host, "/proc/self/mountinfo")) if mount.point == "/"]
    if roots and roots[-1].type == "overlay" and re.search("docker|container", ",".join(roots[-1].options)):
        signs.append(("unidentified", "the root is an overlay of a container engine's layers"))
    # Variables are inherited, so they come last.
    if "KUBERNETES_SERVICE_HOST" in host.env:
        signs.append(("kubernetes", "KUBERNETES_SERVICE_HOST is set"))
    if "container" in host.env:
        signs.append(("unidentified", "the variable `container` is set"))
    return signs


def _sandbox_signs(host: Host) -> list[tuple[str, str]]:
    first = _peek(host, "/proc/1/comm")
    name = {"bwrap": "bubblewrap", "firejail": "firejail", "nsjail": "nsjail"}.get(first)
    signs = [(name, f"process 1 is {first}")] if name else []
    return [*signs, ("flatpak", "/.flatpak-info exists")] if host.is_visible("/.flatpak-info") else signs


def _process_confinement(host: Host) -> Findings:
    lines = (line.partition(":") for line in _peek(host, "/proc/self/status").splitlines())
    status = {key: value.strip() for key, _, value in lines}
    uid_map = _peek(host, "/proc/self/uid_map").split()
    capabilities = status.get("CapEff")
    layers = {
        "seccomp": ({"0": "off", "1": "strict", "2": "filter"}.get(status.get("Seccomp", "")), "Seccomp"),
        "no-new-privileges": ({"0": False, "1": True}.get(status.get("NoNewPrivs", "")), "NoNewPrivs"),
        "capabilities": (capabilities, "CapEff"),
    }
    for name, (value, field) in layers.items():
        if value is None:
            yield not_visible(families.ISOLATION + name, _NOT_SHOWN)
            continue
        evidence = [f"{field} is {status[field]} in /proc/self/status"]
        if field == "CapEff" and int(status[field], 16) & _SYS_ADMIN:
            evidence.append("it includes SYS_ADMIN")
        yield observed(families.ISOLATION + name, value, evidence=evidence)
    if uid_map:
        remapped = uid_map != ["0", "0", "4294967295"]
        yield observed(
            families.ISOLATION + "user-namespace", remapped, evidence=[f"uid_map is {' '.join(uid_map[:3])}"]
        )
    else:
        yield not_visible(families.ISOLATION + "user-namespace", _NOT_SHOWN)
