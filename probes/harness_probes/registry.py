"""Every probe. A probe is the function `probe` in the named module, which is imported only to run it."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from harness_probes.model import Safety
from harness_probes.request import Request


class Probe(NamedTuple):
    id: str
    module: str
    covers: str  # ids and id prefixes, separated by spaces
    reads: str
    version: int = 1
    safety: Safety = "passive"
    seconds: float = 20
    needs_prove: bool = False

    @property
    def group(self) -> str:
        return self.id.partition(".")[0]

    def held_back(self, request: Request) -> str | None:
        """Why this request does not run it, if it does not."""
        if self.id in request.skipped:
            return f"Left out by --only or --skip. Capture again with {self.id}."
        if self.needs_prove and not request.prove:
            return "Run with --active-safe --prove."
        return "Run with --active-safe." if self.safety == "active-safe" and not request.active_safe else None


# fmt: off
PROBES = (
    Probe("python.interpreter", "python.interpreter", "python.runtime python.implementation", "The running interpreter, or an installation's files"),
    Probe("python.packages", "python.packages", "python.package: python.problem: python.modules", "dist-info and egg-info metadata on the search path", seconds=60),
    Probe("python.proofs", "python.proofs", "python.proof:", "With --prove: has installed libraries make and read back files in a temp folder", safety="active-safe", seconds=240, needs_prove=True),
    Probe("runtime.platform", "runtime.system", "runtime.os runtime.architecture runtime.libc runtime.distribution", "uname, os-release and the C library"),
    Probe("runtime.user", "runtime.user", "runtime.user:root", "The user id and /etc/passwd"),
    Probe("runtime.folders", "runtime.folders", "runtime.filesystem:temp-dir runtime.filesystem:read-only-root", "Permissions of the temp and working folders; mount flags"),
    Probe("runtime.environment", "runtime.environment", "runtime.environment runtime.proxy runtime.locale runtime.timezone", "Names of environment variables; the locale; /etc/localtime"),
    Probe("runtime.write", "runtime.write", "runtime.filesystem:write", "Creates and deletes one temp file", safety="active-safe"),
    Probe("runtime.subprocess", "runtime.spawn", "runtime.subprocess:exec", "Starts one Python process that prints a word", safety="active-safe"),
    Probe("runtime.network", "runtime.network", "runtime.network:https", "Sends one HTTPS HEAD request to --https-target", safety="active-safe"),
    Probe("agent.tools", "agent.tools", "tool: tool.schema: tool.description:", "The list given to --tools"),
    Probe("agent.skills", "agent.skills", "skill: skill.instructions: skill.files:", "Skill folders of known harnesses, --skills-dir and --tools", seconds=60),
    Probe("agent.mcp-servers", "agent.mcp_servers", "mcp.server: mcp.config:", "Allowlisted fields of known harnesses' MCP files, and --tools"),
    Probe("agent.mcp-tools", "agent.mcp_tools", "mcp.tool: mcp.schema: mcp.description:", "The list given to --tools"),
    Probe("agent.harness", "agent.harness", "agent.harness:", "Names of environment variables, and marker folders"),
    Probe("system.packages", "system.packages", "system.package:", "The dpkg, apk and rpm databases", seconds=60),
    Probe("system.npm", "system.npm", "system.npm:", "package.json of each global npm package"),
    Probe("system.binaries", "system.binaries", "system.binary:", "The folders on PATH"),
    Probe("system.fonts", "system.fonts", "system.font:", "File names in the font folders"),
    Probe("system.certificates", "system.certificates", "system.ca-bundle", "The system's CA bundle"),
    Probe("system.ocr", "system.ocr", "system.ocr-language:", "File names in Tesseract's data folders"),
    Probe("system.programs", "system.programs", "system.version:", "Asks each of 20 well-known programs on PATH for its version", safety="active-safe", seconds=90),
    Probe("host.machine", "machine.hardware", "host.kernel host.cores host.memory host.disk", "uname, processor and memory counts, free space"),
    Probe("host.cgroups", "machine.cgroups", "host.limit:memory host.limit:cpu host.limit:pids", "/proc/self/cgroup and the cgroup v1 or v2 files that it names"),
    Probe("host.rlimits", "machine.rlimits", "host.rlimit:", "The process's resource limits"),
    Probe("host.isolation", "machine.isolation", "host.isolation:", "Marker files, /proc and DMI strings"),
    Probe("host.processes", "machine.processes", "host.parents host.ports", "With psutil: names of parent processes, and listening ports"),
)
# fmt: on


def named(names: Sequence[str]) -> set[str]:
    """The ids of the probes that these ids and group names stand for."""
    groups = list(dict.fromkeys(probe.group for probe in PROBES))
    known = groups + [probe.id for probe in PROBES]
    for name in names:
        if name not in known:
            raise LookupError(f"Unknown probe {name!r}. Choose from: {', '.join(known)}.")
    return {probe.id for probe in PROBES if probe.id in names or probe.group in names}


def left_out(only: Sequence[str], skip: Sequence[str]) -> list[str]:
    chosen = named(only or [probe.id for probe in PROBES]) - named(skip)
    return [probe.id for probe in PROBES if probe.id not in chosen]
