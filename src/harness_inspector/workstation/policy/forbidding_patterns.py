"""The verdict on forbidding every name that fits a pattern."""

import re
from collections.abc import Iterator

from harness_inspector.catalog import libraries
from harness_inspector.catalog.dependencies import providers
from harness_inspector.requirements.verdict import Verdict
from harness_inspector.snapshot.memo import once_per_snapshot
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.workstation.policy import forbidding
from harness_inspector.workstation.policy.name_patterns import matcher
from harness_probes import families
from harness_probes.families import Family
from harness_probes.names import normalise
from harness_probes.python.details import EnvironmentDetails


def forbid_matching(row: Family, pattern: str, snapshot: Snapshot) -> list[tuple[str, Verdict]]:
    """A row for each match."""
    expected, fits = f"no {pattern}", matcher(pattern)
    found = dict.fromkeys(name for spelling, name in _spellings(snapshot, row) if fits(spelling))
    if found:
        return [(expected, Verdict("fail", _in_words(row, name, snapshot))) for name in found]
    # A name that the pattern only nearly fits may well be what was meant.
    nearly = matcher(_loosely(pattern))
    hint = "The pattern may have been meant for this. Write its name, or a pattern that is spelled as it is."
    doubts = [
        (expected, Verdict("unverified", what, hint))
        for what in dict.fromkeys(
            what for spelling, what in _other_meanings(snapshot, row) if nearly(spelling)
        )
    ]
    unseen = next(filter(fits, snapshot.blind_spots(row)), "")
    return doubts or [(expected, forbidding.absence(row, unseen, snapshot))]


def _in_words(row: Family, name: str, snapshot: Snapshot) -> str:
    if row is families.TOOL:
        return name
    copies = forbidding.copies_of(row, name, snapshot)
    return f"{name}: {', '.join(dict.fromkeys(map(forbidding.in_words, copies))):.300}"


def _loosely(name: str) -> str:
    return re.sub("[_ ]", "-", name.casefold())


@once_per_snapshot
def _spellings(snapshot: Snapshot, row: Family) -> list[tuple[str, str]]:
    """Each way to write something that is there, and its name."""
    found = [(name, name) for name in forbidding.present(snapshot, row)]
    if row is families.SYSTEM_PACKAGE:
        found += [(name.partition(":")[0], name) for name, _ in found if ":" in name]
    if row is families.TOOL:
        for path in snapshot.members(families.MCP_TOOL):
            server, _, tool = path.rpartition("/")
            found += [(each, path) for each in (path, tool, f"mcp__{server}__{tool}")]
        for server in snapshot.members(families.MCP_SERVER):
            for name in snapshot.members(row):
                if tool_under := re.fullmatch(rf"(?:mcp_+)?{re.escape(server)}[-_.:]+(.+)", name):
                    tool = tool_under[1]
                    found += [(each, name) for each in (tool, f"{server}/{tool}", f"mcp__{server}__{tool}")]
    return found


@once_per_snapshot
def _other_meanings(snapshot: Snapshot, row: Family) -> list[tuple[str, str]]:
    found = [(each, f"{name}, which is spelled much like it") for each, name in _spellings(snapshot, row)]
    if not row.long and row is not families.PYTHON_PACKAGE:
        found += [(re.split("[/:]|__", each)[-1], what) for each, what in found]
    found += [(alias, f"{name}, {relation}") for alias, name, relation in forbidding.aliases(snapshot, row)]
    if row is families.PYTHON_PACKAGE:
        found += _modules(snapshot)
    return [(_loosely(spelling), what) for spelling, what in found]


def _modules(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    for module, packages in providers(snapshot).items():
        yield from ((module, f"{each}, which is imported as {module}") for each in packages)
    catalogued: dict[str, list[str]] = {}
    for name, library in libraries.load().items():
        for module in library.imports:
            catalogued.setdefault(module.partition(".")[0], []).append(name)
    for kind in (families.PYTHON_MODULES, families.PYTHON_ENVIRONMENT):
        for place in snapshot.families.get(kind, ()):
            for module in place.read(EnvironmentDetails).unpackaged:
                # The folder nvidia is all that is left of nvidia-cublas without its metadata.
                name = normalise(module)
                for spelling in (
                    name,
                    f"{name}-",
                    f"py{name}",
                    f"python-{name}",
                    *catalogued.get(module, ()),
                ):
                    yield spelling, f"a module named {module}, in no package"
