"""The needs of SKILL.md and the pages that it links: fences, commands in sentences, and lists of requirements."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from functools import lru_cache

from harness_inspector.fit.need import CALLED_OPTIONAL, Need, surest
from harness_inspector.fit.readers import fences, prose
from harness_probes.agent.skill_text import split_frontmatter, with_line_feeds

_FENCE = re.compile(r"([ \t>]*)(?:[-*] |\d+\. )?(`{3,}|~{3,})\s*\{?\.?([\w+#-]*)[^`]*$")
_MARKS, _BACKTICKS = re.compile("```|~~~"), re.compile("```")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_LISTS_NEEDS = re.compile(
    r"(?i)\W*(?=[spedrl])(?:(?:system|software|python|external|runtime|required) )?(?:requirements?|prerequisites?|dependencies|packages|libraries)\W*$"
)
_ENDING = re.compile(r"\.(?:md|py|sh|bash|[cm]?[jt]s|ps1|ipynb|rb|R|pl)\b")
_PATH = re.compile(rf"(?<![\w./-])[\w./-]{{1,200}}{_ENDING.pattern}")
_SPAN = re.compile(r"`([^`]+)`")
_TO_RUN = re.compile(
    r"(?i)\b(?:runs?|running|execute|invoke|call|compile|convert|render|uses?|using|with)\b[^.`,;(]{0,30}$"
)
_MUST_RUN = re.compile(
    r"(?i)\b(?:runs?|execute|invoke)\b(?: the| it with)?(?: bundled| included| helper)?(?: script)?:? [`*]*$"
)
_MUST_USE = re.compile(r"(?i)\buse(?: the)?(?: bundled| included| helper)?(?: script)?:? [`*]*$")
_LIKE_A_COMMAND = re.compile(r"[a-z][a-z\d-]*[a-z\d] (?![=:(+*/<>|]|-+ )")
_ONE_WORD_COMMAND = re.compile(r"[a-z][a-z\d]*(?:-[a-z\d]+)+$")
_OF_A_PLUGIN = re.compile(r"/?[a-z][a-z\d-]+:[a-z][a-z\d]*-[a-z\d-]+(?: |$)|/[a-z][a-z\d-]+:[a-z]")
_TO_INVOKE = re.compile(r"(?i)\b(?:run|invoke|dispatch|launch|spawn)(?: the)? \**$")
_HAS_AN_OPTION = re.compile(r" --?[a-z]")
_END_OF_A_SENTENCE = re.compile(r"[.!?](?<!e\.g.) ")
_MAY_DESCRIBE = "The sentence may only describe this command."
_INDENTS = ("    ", "\t")
_LONGEST_LINE = 5000


def needs_of_markdown(text: str, file: str) -> Iterator[Need]:
    text = with_line_feeds(text)
    frontmatter, body = split_frontmatter(text)
    at = Need("file", "", file, 1)
    if listed := re.search(r"(?m)^(?:compatibility|dependencies):(.*(?:\n[ \t-].*)*)", frontmatter or ""):
        yield from prose.needs_of_list(listed[1], at._replace(line=text.count("\n", 0, listed.start()) + 2))
    yield from prose.to_supply(text, file)
    yield from prose.needs_in_words(text, file) if file.endswith("SKILL.md") else ()
    number, position = text.count("\n", 0, len(text) - len(body)) + 1, 0
    headings: dict[int, str] = {}  # by level
    is_a_list, is_main_page = False, file.lower().endswith("skill.md")
    held: dict[str, str] = {}  # the shell variables that earlier fences have set
    marks = _MARKS if "~" in body and "~~~" in body else _BACKTICKS  # a fixed text is found much faster
    while position < len(body):
        fence = _next_fence(marks, body, position)
        lines = body[position : fence.start() if fence else None].split("\n")
        for offset, line in enumerate(lines):
            if not line:
                continue
            if line[0] == "#" and (heading := _HEADING.match(line)):
                level = len(heading[1])
                while headings and next(reversed(headings)) >= level:
                    headings.popitem()
                if level > 1:  # the title is of the whole skill, and excuses nothing
                    headings[level] = heading[2][:200]
                is_a_list = bool(_LISTS_NEEDS.match(heading[2][:200]))
                if "." in line:
                    yield from _mentions(line, file, number + offset)
                continue
            if offset > 1 and not lines[offset - 1] and line.startswith(_INDENTS):
                yield from _of_block(
                    "", _indented(lines, offset), file, number + offset, headings, [lines[offset - 2]]
                )
            if is_main_page and prose.TO_WORK_WITH.search(f" {line}"):
                yield from _of_libraries(line[:_LONGEST_LINE], file, number + offset, headings)
            # Most lines have none of these, and a call costs more than looking.
            if is_a_list or (("`" in line or "." in line or "pip" in line) and _is_worth_reading(line)):
                yield from _of_sentence(
                    line[:_LONGEST_LINE], Need("file", "", file, number + offset), headings, is_a_list
                )
        if not fence:
            return
        end = _closing(fence[2]).search(body, fence.end())
        code = body[fence.end() + 1 : end.start() if end else None]
        code = (
            textwrap.dedent(re.sub(r"(?m)^[ \t]*> ?", "", code) if ">" in fence[1] else code)
            if fence[1]
            else code
        )
        language = fence[3].lower()
        code = fences.with_programs_named(language, code, held)
        yield from _of_block(language, code, file, number + len(lines), headings, lines)
        after = end.end() if end else len(body)
        number, position = number + body.count("\n", position, after), after


def _of_block(
    language: str, code: str, file: str, number: int, headings: dict[int, str], before: list[str]
) -> list[Need]:
    needs = [*fences.needs_of_fence(language, code, Need("file", "", file, 1))]
    needs += _mentions(code, file, 1) if language not in ("markdown", "md") else ()
    if needs:
        lead_in = next(filter(str.strip, reversed(before)), "")
        said = prose.as_said(
            Need("file", "", file, number),
            *headings.values(),
            "" if lead_in[:1] == "#" else lead_in[-300:],
        )
        return [each.within(said) for each in needs]
    return []


def _indented(lines: list[str], start: int) -> str:
    """Up to the next blank line. It is empty for a nested list, which is indented just as code is."""
    end = start
    while end < len(lines) and lines[end].startswith(_INDENTS):
        end += 1
    code = textwrap.dedent("\n".join(lines[start:end]))
    return "" if re.match(r"[-*+] |\d+\. ", code) else code


def _of_libraries(line: str, file: str, number: int, headings: dict[int, str]) -> Iterator[Need]:
    spaced = f" {line}"
    for module, start in prose.libraries_to_use(spaced):
        need = Need("import", module, file, number, doubt="Only a sentence names it.")
        yield _as_said(need, headings, spaced[:start], spaced[start:])


def _as_said(at: Need, headings: dict[int, str], before: str, after: str) -> Need:
    sentence = _END_OF_A_SENTENCE.split(before)[-1]
    if prose.is_advised_against(sentence):
        return at._replace(excuse="an example")
    rest = re.split(r"[.!?] ", after)[0].replace(" or ", " ")
    return prose.as_said(at, *headings.values(), sentence, rest)


def _is_told_to_run(path: str, before: str) -> bool:
    is_a_script = path.startswith(("scripts/", "./scripts/")) and not path.endswith(".md")
    return "/" in path and bool(_MUST_RUN.search(before) or (is_a_script and _MUST_USE.search(before)))


def _is_unfamiliar_command(span: str, before: str) -> bool:
    if re.search(r"\bor\W+\w+\W+$", before):  # "or run" is another way
        return False
    if not _LIKE_A_COMMAND.match(span):
        return bool(_ONE_WORD_COMMAND.fullmatch(span) and _MUST_RUN.search(before))
    return bool(_MUST_RUN.search(before) or (_HAS_AN_OPTION.search(span) and _MUST_USE.search(before)))


@lru_cache
def _closing(marks: str) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t>]*{marks}{marks[0]}*[ \t]*(?=\n|\Z)")


def _next_fence(marks: re.Pattern[str], body: str, position: int) -> re.Match[str] | None:
    while found := marks.search(body, position):
        start, end = body.rfind("\n", 0, found.start()) + 1, body.find("\n", found.end())
        position = len(body) if end < 0 else end
        if position - start < _LONGEST_LINE and (fence := _FENCE.fullmatch(body, start, position)):
            return fence
    return None


def _is_worth_reading(line: str) -> bool:
    return bool(
        ("`" in line and any(map(_may_be_a_command, _SPAN.findall(line))))
        or ("." in line and _ENDING.search(line))
        or ("pip" in line and " install" in line)
    )


def _may_be_a_command(span: str) -> bool:
    if span.isidentifier():  # as most are
        return span in prose.PROGRAMS
    return _starts_with_a_program(span) or any(
        each.match(span) for each in (_LIKE_A_COMMAND, _ONE_WORD_COMMAND, _OF_A_PLUGIN)
    )


def _starts_with_a_program(span: str) -> bool:
    words = span.split(None, 1)
    return bool(words) and words[0].rpartition("/")[2] in prose.PROGRAMS


def _of_sentence(line: str, at: Need, headings: dict[int, str], is_a_list: bool) -> Iterator[Need]:
    def said(before: str, after: str = "") -> Need:
        return _as_said(at, headings, before, after)

    for found in _PATH.finditer(line) if _ENDING.search(line) else ():
        before = line[: found.start()]
        is_run = _is_told_to_run(found[0], before[-80:])
        yield said(before, line[found.end() :])._replace(name=found[0], subject=is_run)
    for found in _SPAN.finditer(line):
        rest, before = found[1].split()[1:], line[: found.start()]
        if _starts_with_a_program(found[1]) and (rest or _TO_RUN.search(before[-60:])):
            need = said(before, line[found.end() :])
            if not (
                _TO_RUN.search(before[-60:])
                or re.search(r"(?:^\W*\d*|:)\W*$", before[-200:])
                or "install" in rest
            ):
                need = need._replace(doubt=_MAY_DESCRIBE)
            is_one_of_two = re.search(r"`\)?,? or\b[^`]{0,20}$", before[-40:])
            yield from fences.needs_of_line(
                found[1],
                need._replace(excuse=surest(need.excuse, CALLED_OPTIONAL)) if is_one_of_two else need,
            )
        elif _OF_A_PLUGIN.match(found[1]) and _TO_INVOKE.search(before[-40:]):
            why = "It belongs to a plugin, which a skill by itself does not bring."
            yield said(before, line[found.end() :])._replace(
                kind="unread", name=found[1].split()[0], subject=why
            )
        elif _is_unfamiliar_command(found[1], before[-80:]):
            doubt = "It may be a command of another tool's, and no program."
            yield from fences.needs_of_line(found[1], said(before, line[found.end() :])._replace(doubt=doubt))
    if " install" in line and (
        bare := re.search(
            r"(?<![`\w])pip3? install (?!(?:vs|or|and|to|for|in|is|with|on|from|of)\b)[\w.\[\]=<>-]*[\w\]]",
            re.sub("`[^`]*`", "", line),
        )
    ):
        yield from fences.needs_of_line(bare[0], said(line))
    if is_a_list and re.match(r"\s*(?:[-*+|]|\d+\.)\s", line) and "install" not in line:
        # The thing comes first, and what it is for comes after.
        thing = re.split(r" [-\u2013\u2014] | \(| for | to ", line.strip()[2:], maxsplit=1)[0]
        yield from prose.needs_of_list(thing, said("", line))
    elif is_a_list:
        yield from (each for each in prose.needs_of_list(line, said("", line)) if each.kind == "network")


def _mentions(text: str, file: str, line: int) -> list[Need]:
    if not _ENDING.search(text):
        return []
    paths = (path for each in text.split("\n") if _ENDING.search(each) for path in _PATH.findall(each))
    return [Need("file", name, file, line, False) for name in dict.fromkeys(paths)]
