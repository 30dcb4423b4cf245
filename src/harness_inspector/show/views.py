"""Answers as a document or as JSON: first the verdicts and what is not known, then the detail."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from harness_inspector.catalog.libraries import Catalog
from harness_inspector.document.model import (
    Bad,
    Badge,
    Block,
    Code,
    Document,
    Good,
    Paragraph,
    Section,
    Unknown,
)
from harness_inspector.reports.advice import explained
from harness_inspector.reports.wording import identity, inspected, provenance
from harness_inspector.show import detail
from harness_inspector.show.answering import FACT, LIBRARY_FONT, LIST, SECTION, TASK, Answer, Thing
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.model import is_prefix

_WORDS = {
    "present": Good("present"),
    "absent": Badge("absent"),
    "unusable": Bad("there, but unusable"),
    "unknown": Unknown("not known"),
}


def document(
    answers: Sequence[Answer], snapshot: Snapshot, catalog: Catalog, reading: detail.Reading
) -> Document:
    lead = [block for each in answers for block in verdict(each, snapshot)]
    lead.append(Paragraph(["Snapshot: ", *provenance(snapshot), f". {inspected(snapshot)}"]))
    sections = [
        Section(f"{thing.name} ({thing.kind})", blocks)
        for each in answers
        for thing in each.things
        if (blocks := detail.blocks(thing, snapshot, catalog, reading))
    ]
    return Document(f"Show: {', '.join(each.asked for each in answers)}", lead, sections)


def verdict(answer: Answer, snapshot: Snapshot) -> list[Block]:
    # A fact such as the user is neither present nor absent. It has a value.
    has_value = any(thing.kind == FACT and thing.value for thing in answer.things[:1])
    is_told = has_value and answer.status != "unusable" and not answer.versions
    line = [Code(answer.asked), ":"] if is_told else [Code(answer.asked), ": ", _WORDS[answer.status], "."]
    kinds = {thing.kind for thing in answer.things}
    if kinds == {TASK}:
        line.insert(1, ", read as a task")
    elif kinds == {LIBRARY_FONT} and answer.status == "present":
        line.insert(-1, ", but only inside a library" if answer.searched else " inside a library")
    elif SECTION in kinds:
        line.insert(1, ", the section asked for")
    for thing in answer.things:
        line += [" ", *_said(thing)]
    if answer.searched and snapshot.is_package_list:
        line.append(" It is not in the list.")
    elif answer.searched:
        *others, last = (
            f"{each.noun}s{' on PATH' if each is families.PROGRAM else ''}" for each in answer.searched
        )
        line.append(f" It is not among the {', '.join(others)}{' or ' if others else ''}{last}.")
    line += [f" {answer.hint}"] if answer.hint else []
    return [Paragraph([*line, *_not_known(answer, snapshot)])]


def _said(thing: Thing) -> list[str]:
    status = [" is ", _WORDS[thing.status]]
    if thing.kind == LIST:
        said = [f"{thing.note[:1].upper()}{thing.note[1:]}"]
    elif thing.kind == FACT:
        said = [
            f"{thing.name[:1].upper()}{thing.name[1:]}",
            *([f": {thing.value}"] if thing.value else status),
        ]
    else:
        name = f'"{thing.name}"' if thing.kind in (TASK, SECTION) else f"{thing.name} {thing.value}".strip()
        said = [f"The {thing.kind} {name}", *status]
    note = "" if thing.kind == LIST else thing.note.removesuffix(".")
    return [*said, f". {note[:1].upper()}{note[1:]}." if note else "."]


def _not_known(answer: Answer, snapshot: Snapshot) -> list[str]:
    by_advice: dict[tuple[str, ...], list[str]] = {}
    for id in answer.unseen:
        if advice := explained(snapshot, id):
            row = families.of(id)
            # Advice about an unlikely kind would make a sure answer sound doubtful.
            by_advice.setdefault(tuple(advice if answer.status == "unknown" else ()), []).append(
                f"{row.noun}s" if is_prefix(row) else row.noun
            )
    return [
        part
        for advice, nouns in by_advice.items()
        for part in (f" Not looked at: {', '.join(dict.fromkeys(nouns))}.", " " if advice else "", *advice)
    ]


def data(answers: Sequence[Answer], snapshot: Snapshot, reading: detail.Reading) -> dict[str, Any]:
    return {
        "query": [each.asked for each in answers],
        "snapshot": identity(snapshot),
        "answers": [
            {
                "name": each.asked,
                "status": each.status,
                "matches": [
                    {**thing._asdict(), **detail.data(thing, snapshot, reading)} for thing in each.things
                ],
                "searched": each.searched,
                "notKnown": {id: "".join(explained(snapshot, id)) for id in each.unseen},
                "hint": each.hint,
            }
            for each in answers
        ],
    }
