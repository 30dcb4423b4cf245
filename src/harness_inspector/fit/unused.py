"""The packages in a skill's requirements files that none of its code imports or runs."""

from __future__ import annotations

import re
import sys

from harness_inspector.catalog.programs import BASIC
from harness_inspector.fit.imports import Imports
from harness_inspector.fit.judging import LOCAL
from harness_inspector.fit.need import Need
from harness_inspector.fit.reading import Reading, is_markdown
from harness_probes.encoding import decode_file
from harness_probes.names import normalise

_UNUSED = "not used by the skill"
_MAY_BE_UNUSED = "Nothing in the skill imports or runs it, but a library or the agent may."


def with_unused_marked(reading: Reading, imports: Imports) -> Reading:
    """A library may load a package that no script names, so that a lack of it is most often only doubtful."""
    if not reading.project.skill_file or not any(map(_is_list, reading.sources)):
        return reading
    outside = [each for each in reading.needs if _reaches_outside(each)]
    used = {normalise(name) for each in outside for name in _packages_behind(each, imports)}
    # With no library to load it and no line to install it, only the agent could use it, on a page's word.
    is_closed = not outside and _has_scripts_and_installs_nothing(reading)
    pages = _words_of_pages(reading) if is_closed else set()

    def marked(need: Need) -> Need:
        if not _is_listed(need) or (name := normalise(need.subject.requirement.name)) in used:
            return need
        if is_closed and name not in pages:
            return need._replace(excuse=_UNUSED)
        return need._replace(doubt=_MAY_BE_UNUSED)

    return reading._replace(
        sources={
            file: each._replace(needs=[*map(marked, each.needs)]) for file, each in reading.sources.items()
        }
    )


def _is_list(file: str) -> bool:
    return file.endswith((".txt", ".in"))


def _is_listed(need: Need) -> bool:
    return need.kind == "requirement" and _is_list(need.file) and need.subject.requirement is not None


def _reaches_outside(need: Need) -> bool:
    if need.kind == "import":
        return need.subject is not LOCAL and need.name.partition(".")[0] not in sys.stdlib_module_names
    return need.kind in ("unread", "pip") or (need.kind == "program" and need.name not in BASIC)


def _packages_behind(need: Need, imports: Imports) -> list[str]:
    module = need.name.partition(":")[0]
    return [module.partition(".")[0], *imports.packages_of(module)]


def _has_scripts_and_installs_nothing(reading: Reading) -> bool:
    sources = reading.sources.values()
    return any(each.is_script for each in sources) and not any(
        _is_list(file) for each in sources for file, _ in each.uses
    )


def _words_of_pages(reading: Reading) -> set[str]:
    pages = (reading.project.read(each) for each in reading.sources if is_markdown(each))
    return {normalise(word) for page in pages for word in re.findall(r"\w+(?:-\w+)*", decode_file(page))}
