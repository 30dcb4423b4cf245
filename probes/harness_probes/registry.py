"""Every probe. A probe is the function `probe` in the module that its id names, which is imported only to run it."""

from __future__ import annotations

from typing import Callable, NamedTuple, Sequence

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import Safety
from harness_probes.request import Request


class Probe(NamedTuple):
    id: str
    covers: Sequence[families.Family]
    reads: str
    version: int = 1
    safety: Safety = "passive"
    seconds: float = 20
    needs_prove: bool = False
    # With --image it reads the files as root, since the image's user may be unable to see all that it looks for.
    sees_more_from_outside: bool = False
    # If it has no bearing on a capture, it leaves no trace in the snapshot.
    applies: Callable[[Host], object] = lambda host: True
    covers_only_what_it_names: bool = False
    answers: Sequence[str] = ()  # the kinds of question, if it runs only to answer a policy

    @property
    def group(self) -> str:
        return self.id.partition(".")[0]

    @property
    def module(self) -> str:
        return "harness_probes." + self.id.replace("-", "_")

    def is_asked(self, request: Request) -> bool:
        return not self.answers or bool(request.asks(*self.answers))

    def held_back(self, request: Request) -> str | None:
        """Why this request does not run it, if it does not."""
        if self.id in request.skipped:
            return f"Left out by --only or --skip. Capture again with {self.id}."
        if self.needs_prove and not request.prove:
            return "Run with --active-safe --prove."
        return "Run with --active-safe." if self.safety == "active-safe" and not request.active_safe else None


# fmt: off
PROBES = (
    Probe("python.interpreter", [families.PYTHON, families.PYTHON_IMPLEMENTATION, families.PYTHON_STARTS], "The running interpreter, or the files of the one that an image would run", version=2, seconds=60),
    Probe("python.packages", [families.PYTHON_PACKAGE, families.PYTHON_PROBLEM, families.PYTHON_SOURCE, families.PYTHON_MODULES, families.LEFT_OUT], "dist-info and egg-info metadata on the search path", version=3, seconds=60),
    Probe("python.environments", [families.PYTHON_ENVIRONMENT], "In an image or root: every folder of installed packages, wherever it lies", seconds=120, sees_more_from_outside=True),
    Probe("python.proofs", [families.PYTHON_PROOF], "With --prove: has installed libraries make and read back files in a temp folder", safety="active-safe", seconds=240, needs_prove=True),
    Probe("runtime.platform", [families.OS, families.ARCHITECTURE, families.LIBC, families.DISTRIBUTION], "uname, os-release and the C library"),
    Probe("runtime.user", [families.ROOT_USER], "The user id and /etc/passwd"),
    Probe("runtime.command", [families.COMMAND_STARTS], "In an image: the files that its entrypoint and command would run", sees_more_from_outside=True),
    Probe("runtime.folders", [families.TEMP_FOLDER, families.READ_ONLY_ROOT], "Permissions of the temp and working folders; mount flags"),
    Probe("runtime.environment", [families.VARIABLES, families.PROXY, families.LOCALE, families.TIME_ZONE], "Names of environment variables; the locale; /etc/localtime"),
    Probe("runtime.write", [families.WRITE], "Creates and deletes one temp file", safety="active-safe"),
    Probe("runtime.subprocess", [families.SUBPROCESS], "Starts one Python process that prints a word", safety="active-safe"),
    Probe("runtime.network", [families.HTTPS], "Sends one HTTPS HEAD request to --https-target", safety="active-safe"),
    Probe("image.settings", [families.IMAGE_USER, families.IMAGE_IDS, families.ENTRYPOINT, families.CMD, families.WORKDIR, families.LABELS, families.IMAGE_PORT, families.IMAGE_VOLUME, families.IMAGE_VARIABLE], "In an image: its configuration, without the values of variables", sees_more_from_outside=True, applies=lambda host: host.config is not None),
    Probe("agent.tools", [families.TOOL, families.TOOL_SCHEMA, families.TOOL_DESCRIPTION, families.TOOL_OUTPUT, families.TOOL_ANNOTATIONS, families.TOOL_DISPLAY, families.TOOL_SETTINGS], "The list given to --tools", version=3),
    Probe("agent.skills", [families.SKILL, families.SKILL_INSTRUCTIONS, families.SKILL_DESCRIPTION, families.SKILL_FILES, families.SKILL_LOCATION, families.SKILL_PROBLEM], "Skill folders of known harnesses, --skills-dir and --tools", seconds=60, version=3),
    Probe("agent.skill-search", [families.SKILL_PLACES], "In an image or root: every SKILL.md and the files beside it, wherever they lie", version=2, seconds=120, sees_more_from_outside=True, applies=lambda host: not host.process),
    Probe("agent.mcp-servers", [families.MCP_SERVER, families.MCP_CONFIG, families.MCP_OPTIONS, families.MCP_CONNECTION, families.MCP_PROBLEM], "Allowlisted fields of known harnesses' MCP files, and --tools", version=3),
    Probe("agent.mcp-search", [families.MCP_PLACES], "In an image or root: allowlisted fields of MCP servers in JSON and TOML files, wherever they lie", version=2, seconds=120, sees_more_from_outside=True, applies=lambda host: not host.process),
    Probe("agent.mcp-tools", [families.MCP_TOOL, families.MCP_SCHEMA, families.MCP_DESCRIPTION, families.MCP_OUTPUT, families.MCP_ANNOTATIONS, families.MCP_DISPLAY, families.MCP_SETTINGS], "The list given to --tools", version=3),
    Probe("agent.harness", [families.HARNESS], "Names of environment variables, and marker folders"),
    Probe("system.packages", [families.SYSTEM_PACKAGE], "The dpkg, apk and rpm databases", seconds=60, sees_more_from_outside=True),
    Probe("system.npm", [families.NPM_PACKAGE, families.NPM_PROBLEM], "package.json of each global npm package, and whether its code is there; the prefix in npmrc", version=3, sees_more_from_outside=True),
    Probe("system.npm-folders", [families.NPM_FOLDER], "In an image or root: every folder of global npm packages", seconds=120, sees_more_from_outside=True),
    Probe("system.conda", [families.CONDA_PACKAGE, families.CONDA_BUILD], "The records in conda-meta, and whether their main files are there", seconds=60, sees_more_from_outside=True),
    Probe("system.conda-environments", [families.CONDA_ENVIRONMENT], "In an image or root: every conda-meta folder", seconds=120, sees_more_from_outside=True),
    Probe("system.binaries", [families.PROGRAM, families.PROGRAM_PROBLEM, families.SETUID], "The folders on PATH; each program's permissions, #! line and, in an image, libraries", version=3, seconds=120, sees_more_from_outside=True),
    Probe("system.files", [families.FILE], "With --file: the type, mode and owner of what it names", seconds=120, sees_more_from_outside=True, applies=lambda host: host.request.files, covers_only_what_it_names=True),
    Probe("system.fonts", [families.FONT], "File names in the font folders"),
    Probe("system.certificates", [families.CERTIFICATES], "The system's CA bundle"),
    Probe("system.ocr", [families.OCR_LANGUAGE], "File names in Tesseract's data folders"),
    Probe("system.office", [families.OFFICE_PART], "File names beside LibreOffice's program", sees_more_from_outside=True),
    Probe("system.programs", [families.PROGRAM_VERSION], "Asks each of 20 well-known programs on PATH for its version", safety="active-safe", seconds=90),
    Probe("host.machine", [families.KERNEL, families.CORES, families.MEMORY, families.DISK], "uname, processor and memory counts, free space"),
    Probe("host.cgroups", [families.MEMORY_LIMIT, families.CPU_LIMIT, families.PROCESS_LIMIT], "/proc/self/cgroup and the cgroup v1 or v2 files that it names"),
    Probe("host.rlimits", [families.RLIMIT], "The process's resource limits"),
    Probe("host.isolation", [families.ISOLATION], "Marker files, /proc and DMI strings"),
    Probe("host.processes", [families.PARENTS, families.PORTS], "With psutil: names of parent processes, and listening ports"),
    Probe("policy.files", [families.FILE_ANSWER], "For `check`: the files that the policy names, and their contents if it asks", seconds=240, sees_more_from_outside=True, answers=["file"]),
    Probe("policy.values", [families.VALUE_ANSWER], "For `check`: the values of the variables, labels and settings that the policy names", sees_more_from_outside=True, answers=["variable", "label", "setting"]),
    Probe("policy.runs", [families.RUN_ANSWER], "Imports the modules that are named, and asks the programs that are named for their versions", safety="active-safe", seconds=240, answers=["import", "program"]),
    Probe("policy.modules", [families.MODULE_ANSWER], "For `fit`: the files of the modules that are imported, and the libraries that they link to", seconds=120, answers=["module"]),
    Probe("policy.imports", [families.IMPORT_ANSWER], "For `fit`: imports the installed packages that the code imports, and never the code itself", safety="active-safe", seconds=240, answers=["installed module"]),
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
    chosen, skipped = named(only or [probe.id for probe in PROBES]), named(skip)
    return [each.id for each in PROBES if each.id in skipped or not (each.id in chosen or each.answers)]
