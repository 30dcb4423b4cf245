"""Every family of ids, and all that the rest of the product needs to know about it.

A family is a prefix such as `tool:`, or one exact id such as `runtime.os`. Diffs, policies, compact records,
CycloneDX and reports read this table, and no other module spells an id.
"""

from __future__ import annotations

from enum import Enum, auto
from functools import cached_property

from harness_probes import globs, names
from harness_probes.model import family


class Worse(Enum):
    """Which way a change can break something that worked."""

    LOSS = auto()  # it goes, turns false, or its version falls or leaps
    NEW_SERIES = auto()  # as LOSS, and a minor version is a leap too
    OTHER_PLATFORM = auto()  # any other value; with a version order, another name or as LOSS
    ARRIVAL = auto()  # it comes, changes or turns true
    FAULT = auto()  # as ARRIVAL, unless its owner is new as well
    NARROWING = auto()  # a schema that refuses what it took
    WIDENING = auto()  # a schema that allows what it ruled out
    LESS_SAFE = auto()  # a tool withdraws a promise about its effects
    NEVER = auto()  # it only describes


# In place of a version order or a package URL type: that of the manager which the finding names.
BY_MANAGER = "manager"


class Family(str):
    """It is its own prefix, so that `TOOL + name` is an id."""

    noun: str
    spelling: names.Spelling
    order: str | None  # how its values are ordered, if they are versions
    owner: Family | None  # the thing of the same name that it is a part of
    lists: Family | None  # if its value is the names and versions of that family, in one place
    worse: Worse
    purl: str | None  # the type of its package URLs
    optional: bool  # the agent may name the owner and say nothing of this part
    long: bool  # there may be thousands, so a compact record keeps one digest of them all

    @cached_property
    def parts(self) -> list[Family]:
        return [each for each in TABLE.values() if each.owner is self]

    @cached_property
    def fault(self) -> Family | None:
        """The part that says why one of these cannot be used."""
        return next((each for each in self.parts if each.worse is Worse.FAULT), None)

    @cached_property
    def listed_in(self) -> Family | None:
        return next((each for each in TABLE.values() if each.lists is self), None)


def _row(
    prefix: str,
    noun: str,
    worse: Worse = Worse.LOSS,
    spelling: names.Spelling = names.any_text,
    *,
    order: str | None = None,
    owner: Family | None = None,
    lists: Family | None = None,
    purl: str | None = None,
    long: bool = False,
    optional: bool = False,
) -> Family:
    row = Family(prefix)
    row.noun, row.worse, row.spelling = noun, worse, owner.spelling if owner else spelling
    row.order, row.owner, row.lists, row.purl, row.long = order, owner, lists, purl, long
    row.optional = optional
    return row


def of(id: str) -> Family:
    """An id that a later release or another tool wrote gets a row with the defaults."""
    return TABLE.get(id) or TABLE.get(family(id)) or _row(family(id), family(id))


def spelled(id: str) -> str:
    """The id as a snapshot has it. Raises ValueError if it could name nothing."""
    prefix, colon, name = id.partition(":")
    row = TABLE.get(prefix.strip().lower() + colon)
    if row is None or not colon:
        return TABLE.get(id.lower()) or names.any_text(id)
    return row + row.spelling(name.strip())


_HARNESSES = (
    "anthropic-sandbox-runtime chatgpt claude-ai claude-code claude-cowork codex copilot-cli copilot-cloud-agent"
    " copilot-cowork copilot-studio cursor daytona e2b gemini-cli modal opencode unnamed-agent vs-code-copilot"
)
_LAYERS = "vm gvisor container process-sandbox seccomp no-new-privileges capabilities user-namespace"

# fmt: off
PYTHON = _row("python.runtime", "Python version", Worse.NEW_SERIES, order="python")
PYTHON_IMPLEMENTATION = _row("python.implementation", "Python implementation", Worse.OTHER_PLATFORM)
PYTHON_STARTS = _row("python.starts", "Python's start-up")
PYTHON_PACKAGE = _row("python.package:", "Python package", spelling=names.python_package, order="python", purl="pypi")
PYTHON_PROBLEM = _row("python.problem:", "package problem", Worse.ARRIVAL, owner=PYTHON_PACKAGE)
PYTHON_SOURCE = _row("python.source:", "package source", Worse.NEVER, owner=PYTHON_PACKAGE)
PYTHON_PROOF = _row("python.proof:", "library proof", owner=PYTHON_PACKAGE)
PYTHON_MODULES = _row("python.modules", "loose Python modules")
LEFT_OUT = _row("python.left-out:", "missing standard module", Worse.ARRIVAL, long=True)
PYTHON_ENVIRONMENT = _row("python.environment:", "Python environment", spelling=names.folder, lists=PYTHON_PACKAGE, long=True)

OS = _row("runtime.os", "operating system", Worse.OTHER_PLATFORM)
ARCHITECTURE = _row("runtime.architecture", "architecture", Worse.OTHER_PLATFORM)
LIBC = _row("runtime.libc", "C library", Worse.OTHER_PLATFORM, order="rpm")
DISTRIBUTION = _row("runtime.distribution", "distribution", Worse.OTHER_PLATFORM, order="rpm")
ROOT_USER = _row("runtime.user:root", "user", Worse.ARRIVAL)
COMMAND_STARTS = _row("runtime.command", "image command")
TEMP_FOLDER = _row("runtime.filesystem:temp-dir", "temp folder")
READ_ONLY_ROOT = _row("runtime.filesystem:read-only-root", "read-only root", Worse.ARRIVAL)
VARIABLES = _row("runtime.environment", "variables")
PROXY = _row("runtime.proxy", "proxy")
LOCALE = _row("runtime.locale", "locale")
TIME_ZONE = _row("runtime.timezone", "time zone")
WRITE = _row("runtime.filesystem:write", "writing")
SUBPROCESS = _row("runtime.subprocess:exec", "running programs")
HTTPS = _row("runtime.network:https", "HTTPS")

# A change of user that is also a turn to root is one change.
IMAGE_USER = _row("image.user", "image user", Worse.NEVER, owner=ROOT_USER)
IMAGE_IDS = _row("image.user-ids", "image user's ids", Worse.NEVER, owner=IMAGE_USER)
ENTRYPOINT = _row("image.entrypoint", "entrypoint", Worse.NEVER)
CMD = _row("image.cmd", "default command", Worse.NEVER)
WORKDIR = _row("image.workdir", "working folder", Worse.NEVER)
LABELS = _row("image.labels", "labels", Worse.NEVER)
IMAGE_PORT = _row("image.port:", "exposed port", spelling=names.port)
IMAGE_VOLUME = _row("image.volume:", "volume", spelling=names.folder)
IMAGE_VARIABLE = _row("image.env:", "declared variable", spelling=names.variable)

TOOL = _row("tool:", "tool")
TOOL_SCHEMA = _row("tool.schema:", "tool schema", Worse.NARROWING, owner=TOOL)
TOOL_DESCRIPTION = _row("tool.description:", "tool description", Worse.NEVER, owner=TOOL)
TOOL_OUTPUT = _row("tool.output:", "tool output schema", Worse.WIDENING, owner=TOOL)
TOOL_ANNOTATIONS = _row("tool.annotations:", "tool annotation", Worse.LESS_SAFE, owner=TOOL)
TOOL_DISPLAY = _row("tool.display:", "tool title", Worse.NEVER, owner=TOOL, optional=True)
TOOL_SETTINGS = _row("tool.settings:", "tool setting", Worse.NEVER, owner=TOOL, optional=True)
SKILL = _row("skill:", "skill")
SKILL_INSTRUCTIONS = _row("skill.instructions:", "skill text", Worse.NEVER, owner=SKILL)
SKILL_DESCRIPTION = _row("skill.description:", "skill description", Worse.NEVER, owner=SKILL, optional=True)
SKILL_FILES = _row("skill.files:", "skill file", Worse.NEVER, owner=SKILL)
SKILL_LOCATION = _row("skill.location:", "skill location", Worse.NEVER, owner=SKILL, long=True)
SKILL_PROBLEM = _row("skill.problem:", "skill problem", Worse.FAULT, owner=SKILL)
SKILL_PLACES = _row("skill.places:", "skill folder", Worse.NEVER, owner=SKILL, long=True)
MCP_SERVER = _row("mcp.server:", "MCP server")
MCP_CONFIG = _row("mcp.config:", "MCP configuration", Worse.NEVER, owner=MCP_SERVER)
MCP_OPTIONS = _row("mcp.options:", "MCP option", Worse.NEVER, owner=MCP_SERVER)
MCP_CONNECTION = _row("mcp.connection:", "MCP connection", Worse.NEVER, owner=MCP_SERVER, optional=True)
MCP_PROBLEM = _row("mcp.problem:", "MCP server problem", Worse.FAULT, owner=MCP_SERVER)
MCP_PLACES = _row("mcp.places:", "MCP settings file", Worse.NEVER, owner=MCP_SERVER, long=True)
# What a search of a whole image finds, wherever a harness would look.
ON_DISK = {SKILL: SKILL_PLACES, MCP_SERVER: MCP_PLACES}
MCP_TOOL = _row("mcp.tool:", "MCP tool", spelling=names.mcp_tool)
MCP_SCHEMA = _row("mcp.schema:", "MCP tool schema", Worse.NARROWING, owner=MCP_TOOL)
MCP_DESCRIPTION = _row("mcp.description:", "MCP tool description", Worse.NEVER, owner=MCP_TOOL)
MCP_OUTPUT = _row("mcp.output:", "MCP tool output schema", Worse.WIDENING, owner=MCP_TOOL)
MCP_ANNOTATIONS = _row("mcp.annotations:", "MCP tool annotation", Worse.LESS_SAFE, owner=MCP_TOOL)
MCP_DISPLAY = _row("mcp.display:", "MCP tool title", Worse.NEVER, owner=MCP_TOOL, optional=True)
MCP_SETTINGS = _row("mcp.settings:", "MCP tool setting", Worse.NEVER, owner=MCP_TOOL, optional=True)
HARNESS = _row("agent.harness:", "harness sign", Worse.NEVER, names.one_of(_HARNESSES))

SYSTEM_PACKAGE = _row("system.package:", "system package", spelling=names.system_package, order=BY_MANAGER, purl=BY_MANAGER, long=True)
CONDA_PACKAGE = _row("system.conda:", "conda package", spelling=names.conda_package, order="conda", purl="conda", long=True)
CONDA_BUILD = _row("system.conda-build:", "conda build", Worse.NEVER, owner=CONDA_PACKAGE, long=True)
CONDA_ENVIRONMENT = _row("system.conda-environment:", "conda environment", spelling=names.folder, lists=CONDA_PACKAGE, long=True)
NPM_PACKAGE = _row("system.npm:", "global npm package", spelling=names.npm_package, order="npm", purl="npm", long=True)
NPM_PROBLEM = _row("system.npm-problem:", "npm package problem", Worse.FAULT, owner=NPM_PACKAGE, long=True)
NPM_FOLDER = _row("system.npm-folder:", "global npm folder", spelling=names.folder, lists=NPM_PACKAGE, long=True)
PROGRAM = _row("system.binary:", "program", spelling=names.program, long=True)
PROGRAM_PROBLEM = _row("system.problem:", "program problem", Worse.FAULT, owner=PROGRAM, long=True)
# Programs follow no standard, and rpm's rule takes the most spellings.
PROGRAM_VERSION = _row("system.version:", "program version", order="rpm", owner=PROGRAM)
SETUID = _row("system.setuid:", "setuid program", Worse.ARRIVAL, owner=PROGRAM, long=True)
FILE = _row("system.file:", "file", spelling=globs.spelled)
FONT = _row("system.font:", "font file", long=True)
OFFICE_PART = _row("system.office:", "LibreOffice part", spelling=names.one_of("writer calc impress"))
OCR_LANGUAGE = _row("system.ocr-language:", "OCR language")
CERTIFICATES = _row("system.ca-bundle", "CA bundle")

KERNEL = _row("host.kernel", "kernel")
CORES = _row("host.cores", "cores")
MEMORY = _row("host.memory", "memory")
DISK = _row("host.disk", "disk")
MEMORY_LIMIT = _row("host.limit:memory", "memory limit")
CPU_LIMIT = _row("host.limit:cpu", "processor limit")
PROCESS_LIMIT = _row("host.limit:pids", "process limit")
RLIMIT = _row("host.rlimit:", "resource limit", spelling=names.one_of("as core cpu data fsize nofile nproc stack"))
ISOLATION = _row("host.isolation:", "isolation layer", spelling=names.one_of(_LAYERS))
PARENTS = _row("host.parents", "parent processes")
PORTS = _row("host.ports", "listening ports")

FILE_ANSWER = _row("policy.file:", "answer about files")
VALUE_ANSWER = _row("policy.value:", "answer about a value")
RUN_ANSWER = _row("policy.run:", "answer from a run")
MODULE_ANSWER = _row("policy.module:", "answer about a module")
IMPORT_ANSWER = _row("policy.import:", "answer from an import")
# fmt: on

TABLE: dict[str, Family] = {row: row for row in list(globals().values()) if isinstance(row, Family)}
