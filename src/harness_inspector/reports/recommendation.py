"""What to use for a task: installed choices first, and absent ones marked absent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from harness_inspector.catalog import search, tasks
from harness_inspector.catalog.libraries import Catalog, describe
from harness_inspector.document.model import (
    Bad,
    Badge,
    Block,
    Code,
    Document,
    Good,
    Paragraph,
    Table,
    Unknown,
    joined,
    link,
)
from harness_inspector.reports.wording import identity, provenance
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families

_BADGES = {
    "proven": Good,
    "installed": Good,
    "listed": Good,
    "unknown": Unknown,
    "failed": Bad,
    "incomplete": Bad,
    "absent": Badge,
}


class Choice(NamedTuple):
    name: str
    status: str
    version: str
    imports: Sequence[str]
    docs: str
    description: str
    origin: str
    note: str
    task: str


def choices(query: str, snapshot: Snapshot, catalog: Catalog) -> list[Choice]:
    matched = search.matching_tasks(query, tasks.load())
    packages = snapshot.members(families.PYTHON_PACKAGE)
    libraries = [(name, describe(name, packages.get(name), catalog)) for name in {**catalog, **packages}]
    named = search.matching_libraries(query, libraries, by_description=not matched)
    found: dict[str, Choice] = {}
    # A library that matches by itself is a task with one way.
    for task in (
        *matched,
        *(tasks.Task(name, "", (), (), [name], [name]) for name in named if name.replace("-", "").isalnum()),
    ):
        for way in tasks.assess(task, snapshot).ways:
            main = way.needs[0]
            library = describe(main.label, None if main.kind else packages.get(main.name), catalog)
            is_partly_there = main.status == "installed" or bool(main.why)
            status = way.status if way.status != "missing" else "incomplete" if is_partly_there else "absent"
            others = " and ".join(need.label for need in way.needs[1:])
            also_needs = others and f"also needs {others}"
            note = also_needs if status == "absent" else way.why.removeprefix(f"{main.label}: ")
            if status == "unknown":
                note = way.why_unknown
            elif others and not note and status in tasks.ABLE:
                note = f"with {others}"
            fields = library.imports, library.docs, library.description, library.origin.value
            found.setdefault(main.label, Choice(main.label, status, main.version, *fields, note, task.title))
    return sorted(found.values(), key=lambda choice: list(_BADGES).index(choice.status))


def document(
    query: str, found: Sequence[Choice], snapshot: Snapshot, first: Sequence[Block] = ()
) -> Document:
    lead: list[Block] = [*first, Paragraph(["Snapshot: ", *provenance(snapshot)])]
    if not found and first:
        return Document(f"For: {query}", lead)
    if not found:
        advice = (
            "No task or library matches these words. Ask again with the nearest of these tasks, in English:"
        )
        return Document(f"For: {query}", [*lead, Paragraph(advice), Paragraph("; ".join(_titles()) + ".")])
    titles = [title for title in dict.fromkeys(choice.task for choice in found) if title]
    understood = f"Understood as: {'; '.join(titles)}."
    lead.append(Paragraph(understood if titles else "No task matches. These libraries mention it."))
    if words := not_covered(query):
        caveat = f' The catalog says nothing of "{" ".join(words)}" there, so these may not do what you ask.'
        lead[-1] = Paragraph(understood + caveat)
    rows = [
        (
            _BADGES[each.status](snapshot.absence if each.status == "absent" else each.status),
            f"{each.name} {each.version}".strip(),
            joined([Code(name) for name in each.imports[:2]]),
            link(each.docs, each.docs),
            _about(each, names_task=len(titles) > 1),
        )
        for each in found
    ]
    return Document(f"For: {query}", [*lead, Table(("Status", "Choice", "Import", "Docs", "About"), rows)])


def not_covered(query: str) -> list[str]:
    left = [search.left_over(query, task) for task in search.matching_tasks(query, tasks.load())]
    return [word for word in left[0] if all(word in each for each in left)] if left else []


def _titles() -> list[str]:
    return [task.title for task in tasks.load()]


def _about(choice: Choice, names_task: bool) -> str:
    task = f'For "{choice.task}".' if names_task and choice.task else ""
    parts = (
        task,
        choice.note and f"[{choice.note}]",
        choice.description,
        choice.origin and f"({choice.origin})",
    )
    return " ".join(filter(None, parts))


def data(query: str, found: Sequence[Choice], snapshot: Snapshot) -> dict[str, Any]:
    answer: dict[str, Any] = {
        "query": query,
        "snapshot": identity(snapshot),
        "choices": [each._asdict() for each in found],
    }
    answer["notCovered"] = not_covered(query)
    return answer if found else {**answer, "tasks": _titles()}
