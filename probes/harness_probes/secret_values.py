"""Finds the values that free text gives to secret names: in assignments, headers, flags and calls.

Quotes and brackets are never part of a value, so that YAML and JSON still parse once it is replaced.
"""

from __future__ import annotations

import re
from typing import Iterator, Match

from harness_probes.secret_signs import Secrecy, is_plain, looks_random, secrecy

_QUOTE = r"\\?[\"']"
_NAME = r"(?<![\w.-])(?P<name>[\w.-]+)"
_JOINERS = (
    rf"(?:{_QUOTE}|`)?\]?\**(?:: ?(?:str|string))?[ \t]{{0,40}}(?P<equals>:=|=>|\?=|=(?!=))",
    rf"(?:{_QUOTE}|`)?\**(?: \(\w{{1,20}}\))? ?(?P<colon>:(?![:/]))(?:\*\*)?",
    rf"{_QUOTE}(?P<comma>,)(?= ?{_QUOTE})",
    r"(?P<tag>>)(?=[^<\s]{1,200}</)",
    r"`?(?P<phrase> is:?(?= )| {0,40}\|)",
    r"(?P<space>[ \t])",
)
# The value may be all of the next line: in a YAML block, or after a shell's backslash.
_NEXT_LINE = r"(?:[>|][-+]?|\\)?\n[ \t]{1,40}(?=[^\s:]{4,2000}(?:\n|$| \\))"
_LEAD = rf"{_NAME}(?:{'|'.join(_JOINERS)})[ \t]*(?:{_NEXT_LINE})?"
_SCHEME = r"(?i:(?:bearer|basic|token|bot|apikey|api-key|key|digest|ssws) +)?"
# A quote that a space or a comma follows is more likely the end of another string.
_OPENING = rf"(?![\s,;:)]){_SCHEME}"
_VALUES = (
    rf'[bfr]?"{_OPENING}((?:[^"\\\n]|\\.)+)"',
    rf"[bfr]?'{_OPENING}((?:[^'\n]|'')+)'",
    rf'\\"{_OPENING}([^"\n]+)\\"',
    rf"`{_OPENING}([^`\n]+)`",
    rf"(?:{_QUOTE}|`)?{_SCHEME}(?P<bare>(?:[^\s\"'`,;)\]}}<\\]|\\\\|\\(?![\"n]))+)",
)
_STANDS_FOR_A_VALUE = (
    r"(?i)[<{\[(|>]|\$[{(]|\$(?-i:[A-Z_]+\d?|[a-z_:]+)(?!\w)|\$env:|%[\w(]+[%)]|(?:[a-z]{2,4}[_-])?your[ _-]"
    r"|(?:[a-z0-9]{1,6}[_-]){0,3}(?:\.\.\.|…|\*\*\*+|xxx+)$"
)
_CODE = (
    r"(?:os|process|self|this|args|env|config|settings|secrets|request|response)\.[A-Za-z_.]+!?(?:$|[(\[])"
    r"|(?:[a-z_]+|[A-Z][a-z]+\.)[A-Za-z_.]*[(\[]|&[a-z]+\.[A-Za-z]+\{"
    r"|[a-z]+(?:_(?:key|token)|Key|Token)$"  # a variable
)
_NO_VALUES = (
    "true false null none nil undefined string str text number integer boolean object required optional include"
    " omit same-origin read write await bearer basic oauth oauth2"
)
_AFTER_A_FLAG = "flag option argument parameter value with when from instead only must should will that then"
_SETTERS = ("ENV", "ARG", "setx", "setenv")


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each such value starts and ends, in order."""
    value_pattern, done = re.compile("|".join(_VALUES)), 0
    for lead in re.finditer(_LEAD, text):
        if lead.start() < done or not _may_name_a_secret(lead["name"]):
            continue
        # A bound keeps the search linear. A longer value is removed to its end, below.
        value = value_pattern.match(text, lead.end(), lead.end() + 2100)
        if value and _is_secret(lead, value):
            value = value_pattern.match(text, lead.end()) or value
            start, done = value.span(value.lastindex or 0)
            yield start, done


def _may_name_a_secret(name: str) -> bool:
    return len(name) < 200 and secrecy(name) > Secrecy.NONE


def _is_secret(lead: Match[str], found: Match[str]) -> bool:
    name, value = lead["name"], found[found.lastindex or 0]
    if len(value) < 4 or value.lower().rstrip(".") in _NO_VALUES.split():
        return False
    if re.match(_STANDS_FOR_A_VALUE, value) or (value.startswith(("/", "./", "~/")) and is_plain(value)):
        return False
    if found["bare"] and (re.match(_CODE, value) or _letters(value) == _letters(name)):
        return False
    before = lead.string[max(0, lead.start() - 20) : lead.start()]
    word_before = before[:-1].rpartition(" ")[2] if before.endswith(" ") else ""
    is_flag = name.startswith("-")
    # "API key" is one name, and so is "page token".
    rating = secrecy(f"{word_before} {name}" if name.lower() in ("key", "token") and word_before else name)
    if rating is Secrecy.NONE:
        return False
    gives_a_value = (
        lead["equals"]
        or lead["colon"]
        or lead["tag"]
        or (lead["comma"] and (is_flag or before.endswith(('("', "('"))))
        or (lead["space"] and (is_flag or word_before in _SETTERS or ("_" in name and word_before == "set")))
    )
    if (is_flag and rating is Secrecy.POSSIBLE) or (lead["phrase"] and rating is Secrecy.LIKELY):
        return not is_plain(value) and not re.match(r"[A-Z]+_[A-Z_]+\b|https?://", value)
    if rating is Secrecy.POSSIBLE or not gives_a_value:
        return looks_random(value) and "://" not in value
    if lead["equals"] or lead["tag"]:
        return True
    return not _is_prose(found, is_flag)


def _is_prose(found: Match[str], after_flag: bool) -> bool:
    """After a colon or a flag, the sentence may simply go on: "token: the next word"."""
    value = found[found.lastindex or 0]
    if re.match(r"https?://|--?[a-z]+(?:-|$)", value):
        return True
    if not found["bare"]:
        return False
    word = re.fullmatch(
        r"[*_]*(?:[A-Z]?[a-z]+|[A-Z]{2,5}|\d|[A-Z][a-z]+[A-Z][a-z]+)(?:[-/][a-z]+)?([.:*_?]*)", value
    )
    if not word:
        return not value[0].isascii()
    if after_flag:
        return bool(word[1]) or value in _AFTER_A_FLAG.split() or value.endswith("s")
    goes_on = re.match(r"[,;']? ?[\w(`]", found.string[found.end() : found.end() + 3])
    return bool(word[1] or goes_on)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()
