"""A verdict for each skill in each sandbox, with its scripts beneath it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from harness_inspector.catalog.libraries import Catalog
from harness_inspector.catalog.programs import BASIC
from harness_inspector.fit.judging import Item, Judge
from harness_inspector.fit.need import BY_WORDING, CALLED_FOREIGN, surest
from harness_inspector.fit.readers.other_languages import JAVASCRIPT
from harness_inspector.fit.reading import Reading
from harness_inspector.fit.unused import with_unused_marked
from harness_inspector.fit.upload import upload_needs
from harness_inspector.requirements.verdict import Status, Verdict, worst
from harness_inspector.snapshot.fingerprint import require_intact
from harness_inspector.snapshot.model import Snapshot

# A whole word: requirements-docker.txt and requirements-latest.txt are needed to run.
_DEVELOPMENT = r"(?<![a-z])(dev(elop(ment)?)?|test(s|ing)?|docs?)(?![a-z])"
_FOR_TESTS = re.compile(
    r"(^|/)((tests?|evals?|__tests__)/|test_[^/]*$|conftest\.py$)|[_.]test\.\w+$"
    rf"|(requirements[^/]*/?{_DEVELOPMENT}|{_DEVELOPMENT}[-_]requirements)[^/]*$"
)
_FOR_THE_USER = re.compile(r"(^|/)(assets|examples?|samples?|templates?)/")
_UNNAMED = "The skill's pages do not say to run this script."
_GUESSED = "Only the words beside it suggest that the skill can do without this."


class Script(NamedTuple):
    file: str
    status: Status
    excuse: str  # why it does not count, if it does not
    items: Sequence[Item]  # its own, and those of the files that it uses


class Fit(NamedTuple):
    """Of one skill or other project, in one sandbox."""

    name: str
    path: str
    status: Status
    sandbox: str  # as the user named it
    snapshot: Snapshot
    items: Sequence[Item]
    scripts: Sequence[Script]
    goes_without: Sequence[str]  # what its code would use, and carries on without


def overall(items: Iterable[Item]) -> Status:
    return worst(each.verdict.status for each in items if not each.excuse)


def assess(
    readings: Sequence[Reading],
    sandbox: str,
    snapshot: Snapshot,
    catalog: Catalog,
    platform: str | None = None,
) -> list[Fit]:
    require_intact(snapshot, "judged")
    judge = Judge(snapshot, catalog)
    # Beside skills there is often a README and nothing else.
    wanted = [each for each in readings if each.sources] or readings[:1]
    return [_assess(with_unused_marked(each, judge.imports), judge, sandbox, platform) for each in wanted]


def _assess(reading: Reading, judge: Judge, sandbox: str, platform: str | None) -> Fit:
    project = reading.project
    by_file = {file: [*map(judge.item, source.needs)] for file, source in reading.sources.items()}
    uses = {
        file: [
            (other, judge.excuse_of(need), need.subject is not False)
            for other, need in source.uses
            if other in by_file
        ]
        for file, source in reading.sources.items()
    }
    excuses = _excuses(reading, uses)
    # Wording alone excuses no script, unless PowerShell is given to Windows.
    guessed = {
        file
        for file, excuse in excuses.items()
        if excuse in BY_WORDING
        and reading.sources[file].is_script
        and not (excuse == CALLED_FOREIGN and file.endswith(".ps1"))
    }
    items = [judge.item(each) for each in upload_needs(project, judge.snapshot, platform)]
    for file, own in by_file.items():
        if file in guessed:
            items += (_doubted(each, _GUESSED) for each in own)
        elif file in excuses:
            items += (
                [each._replace(excuse=surest(each.excuse, excuses[file])) for each in own]
                if excuses[file]
                else own
            )
        else:
            items += (_doubted(each, _UNNAMED) for each in own)
    if not any(map(_is_counted_code, items)):
        items = [
            _doubted(each._replace(excuse=""), _GUESSED) if each.excuse in BY_WORDING else each
            for each in items
        ]
    if not by_file:
        hint = "No skill, script, requirements file or pyproject.toml was found."
        items.append(
            Item("project", project.name, project.name, 0, Verdict("unverified", "nothing to check", hint))
        )
    imported = _only_imported(reading)
    scripts = []
    for file in (
        each for each, source in reading.sources.items() if source.is_script and each not in imported
    ):
        own = [item for each in _reached([file], uses) for item in by_file[each]]
        if own:
            scripts.append(Script(file, overall(own), "" if file in guessed else excuses.get(file, ""), own))
    name = posixpath.basename(posixpath.abspath(project.name))
    items = list(dict.fromkeys(items))
    without = _gone_without(reading, by_file, excuses)
    return Fit(name, project.name, overall(items), sandbox, judge.snapshot, items, scripts, without)


def _only_imported(reading: Reading) -> set[str]:
    """The modules that scripts import, and that nothing runs by itself."""
    imported, run = set(), set()
    for file, source in reading.sources.items():
        for other, need in source.uses:
            if need.kind == "import" or (file.endswith(JAVASCRIPT) and other.endswith(JAVASCRIPT)):
                if source.is_script and other != file:
                    imported.add(other)
            elif need.subject:
                run.add(other)
    return imported - run


def _gone_without(reading: Reading, by_file: dict[str, list[Item]], excuses: dict[str, str]) -> list[str]:
    """Each lack that the code catches, unless what it falls back on is there."""
    if not any(item.excuse == "optional" for each in by_file.values() for item in each):
        return []
    judged = [
        pair
        for file, source in reading.sources.items()
        if excuses.get(file, "") in ("", *BY_WORDING)
        for pair in zip(source.needs, by_file[file], strict=True)
    ]
    replaced = {
        (need.file, each.name)
        for need, item in judged
        if item.verdict.status == "pass" and need.kind == "import"
        for each in need.fallback_for
    }
    return list(
        dict.fromkeys(
            item.name
            for need, item in judged
            if item.excuse == "optional"
            and item.verdict.status != "pass"
            and (need.file, need.name) not in replaced
        )
    )


_Uses = dict[
    str, list[tuple[str, str, bool]]
]  # by file: another, why it may go unused, and whether it is run


def _excuses(reading: Reading, uses: _Uses) -> dict[str, str]:
    """Why each file does not count, or "" if it does. A script that nothing leads to is left out."""
    project, sources = reading.project, reading.sources

    @cache
    def by_its_place(file: str) -> str:
        path = project.path_of(file)
        if project.is_one_file:
            return ""
        return (
            "for tests"
            if _FOR_TESTS.search(path)
            else "an example"
            if project.skill_file and _FOR_THE_USER.search(path)
            else ""
        )

    # A test or a template that a page only mentions is not thereby run.
    kept = {
        file: [
            (other, excuse or ("" if is_run else by_its_place(other)), is_run)
            for other, excuse, is_run in each
        ]
        for file, each in uses.items()
    }
    named = _reached([project.skill_file], kept, with_excused=True) if project.skill_file in sources else []
    if not any(sources[each].is_script and not by_its_place(each) for each in named):
        starts = [
            each
            for each in sources
            if each == project.skill_file or not (by_its_place(each) or each in named)
        ]
    else:
        starts = [
            project.skill_file,
            *(
                each
                for each in sources
                if not (sources[each].is_script or by_its_place(each) or each in named)
            ),
        ]
    excuses = dict.fromkeys(_reached(starts, kept), "")
    pending = list(excuses)
    for file in pending:  # it grows
        for other, excuse, _ in kept[file]:
            if other not in excuses:
                excuses[other] = surest(surest(excuses[file], excuse), by_its_place(other))
                pending.append(other)
    return {**{each: by_its_place(each) for each in sources if by_its_place(each)}, **excuses}


def _reached(starts: list[str], uses: _Uses, with_excused: bool = False) -> list[str]:
    found, seen = list(starts), set(starts)
    for file in found:  # it grows
        fresh = dict.fromkeys(
            other for other, excuse, _ in uses[file] if other not in seen and (with_excused or not excuse)
        )
        found += fresh
        seen.update(fresh)
    return found


def _is_counted_code(item: Item) -> bool:
    return not item.excuse and (
        item.kind in ("import", "syntax") or (item.kind == "program" and item.name not in BASIC)
    )


def _doubted(item: Item, why: str) -> Item:
    if item.verdict.status != "fail":
        return item
    return item._replace(
        verdict=Verdict("unverified", item.verdict.found, f"{why} {item.verdict.hint}".strip())
    )
