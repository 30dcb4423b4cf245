"""Whether a change can break something that worked before."""

from __future__ import annotations

from harness_inspector.diff.model import Impact
from harness_inspector.snapshot.model import is_digest
from harness_inspector.versions.schemes import leading_numbers, order, scheme_of
from harness_probes import families
from harness_probes.model import Finding, family

# Here it is an arrival, or a turn to true, that takes something away.
_UNWANTED = (families.PYTHON_PROBLEM, families.READ_ONLY_ROOT)
# These describe, and nothing depends on them.
_DESCRIPTIVE = (
    families.HARNESS,
    families.MCP_CONFIG,
    families.TOOL_DESCRIPTION,
    families.MCP_DESCRIPTION,
    families.SKILL_INSTRUCTIONS,
    families.SKILL_FILES,
)
_PLATFORM = (families.OS, families.ARCHITECTURE, families.PYTHON_IMPLEMENTATION)
_NAME_AND_VERSION = (families.LIBC, families.DISTRIBUTION)
_SCHEMAS = (families.TOOL_SCHEMA, families.MCP_SCHEMA)
_FIRST_CALENDAR_YEAR = 1000


def assess(old: Finding | None, new: Finding | None) -> Impact:
    """The impact of a real change. A side is None where the id was absent."""
    finding = new or old
    assert finding
    if finding.id.startswith(_DESCRIPTIVE):
        return Impact()
    if finding.id.startswith(_UNWANTED):
        return Impact(True, "a new problem or restriction") if new and new.value else Impact()
    if old is None or old.value is False:
        return Impact()
    if new is None:
        return Impact(True)
    if new.value is False:
        return Impact(True, "no longer available")
    return _of_new_value(old, new)


def _of_new_value(old: Finding, new: Finding) -> Impact:
    if is_digest(old.value) or is_digest(new.value):
        return Impact(why="only a digest was kept", undecided=True)
    if family(new.id) in _SCHEMAS:
        from harness_inspector.diff.schemas import impact

        return impact(old.value, new.value)
    if new.id in _PLATFORM:
        return Impact(True, "another platform")
    if not isinstance(old.value, str) or not isinstance(new.value, str):
        return Impact()
    if new.id in _NAME_AND_VERSION:
        (old_name, _, before), (new_name, _, after) = old.value.partition(" "), new.value.partition(" ")
        return _of_version("rpm", before, after) if old_name == new_name else Impact(True, "another platform")
    scheme = scheme_of(new)
    if scheme != scheme_of(old):
        return Impact(why="another package manager", undecided=True)
    return _of_version(scheme, old.value, new.value, new.id == families.PYTHON) if scheme else Impact()


def _of_version(scheme: str, old: str, new: str, minor_counts: bool = False) -> Impact:
    try:
        direction = order(scheme, new, old)
    except ValueError:
        return Impact(why="the versions cannot be compared", undecided=True)
    if direction <= 0:
        return Impact(True, "downgrade") if direction else Impact(why="the same version, spelled another way")
    # Each minor release of Python drops modules, and needs its own compiled wheels.
    before, after = (leading_numbers(each)[: 1 + minor_counts] for each in (old, new))
    if before != after and before and before[0] < _FIRST_CALENDAR_YEAR:
        return Impact(True, "another Python series" if minor_counts else "major upgrade")
    return Impact(why="upgrade")
