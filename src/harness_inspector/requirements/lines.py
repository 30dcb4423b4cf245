"""One line of a requirements file, as pip reads it. Errors never quote the line, which may hold a token."""

from __future__ import annotations

import optparse
import re
import shlex
from functools import cache
from typing import NamedTuple, NoReturn
from urllib.parse import unquote

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from harness_inspector.snapshot.requirement_text import parse_requirement

_FLAGS = ("--no-index", "--pre", "--prefer-binary", "--require-hashes", "--no-require-hashes")
_OPTIONS_WITH_VALUE = (
    *("-r --requirement", "-c --constraint", "-e --editable", "-f --find-links", "-C --config-settings"),
    *("-i --index-url --pypi-url", "--extra-index-url", "--trusted-host", "--hash", "--use-feature"),
    *("--no-binary", "--only-binary", "--all-releases", "--only-final"),
    *("--global-option", "--install-option"),  # of older releases
)
_URL = r"(?i)[a-z][a-z+-]*://|file:"
_PATH = r"[.~/\\]|[A-Za-z]:[/\\]|[\w. -]+[/\\]"
_ARCHIVE = r"(?i)[^@]*\.(?:whl|zip|tar|tgz|tbz|txz|tlz|tar\.(?:gz|bz2|xz|lz|lzma))"
_EXTRAS = r"\[[\w\s,.-]*\]"
_LONGEST_QUOTED = 50_000
_INVALID = "not a valid requirement, such as pandas>=2.2"


class Wanted(NamedTuple):
    requirement: Requirement | None  # None for a path or URL that does not say which package it holds
    marker: Marker | None


class Include(NamedTuple):
    path: str
    constrains: bool


class _Options(optparse.OptionParser):
    """pip uses optparse too, so abbreviations such as `--extra-index` work alike."""

    def error(self, msg: str) -> NoReturn:
        raise ValueError("an option is not one of pip's, or lacks its value")


@cache
def _options() -> _Options:
    parser = _Options(add_help_option=False)
    for flag in _FLAGS:
        parser.add_option(flag, action="store_true")
    for spellings in _OPTIONS_WITH_VALUE:
        parser.add_option(*spellings.split(), action="append")
    return parser


def parse_line(line: str) -> Wanted | Include | None:
    """None if it only tells pip where and how to fetch. Raises ValueError with the cause."""
    start = re.search(r"(?:^|\s)-", line)
    text, option_text = (line[: start.start()], line[start.start() :]) if start else (line, "")
    if not option_text:
        return _wanted(text)
    words = _words(option_text)
    options, rest = _options().parse_args(words)
    if options.editable:
        named_url = rest[:2] if rest[:1] == ["@"] else []
        return _wanted(" ".join([options.editable[0], *named_url]), editable=True)
    if text:
        return _wanted(text)
    # pip passes over `- flask` and `--pre flask` in silence, and takes `-flask` for `--find-links lask`.
    if rest or re.fullmatch(r"-[fi][a-z][^\s/\\:]*", words[0], re.IGNORECASE):
        raise ValueError(
            "pip would install nothing for this. Put each package on its own line with no dash before it,"
            " and quote a path that has spaces"
        )
    paths = options.requirement or options.constraint
    return Include(_local_path(paths[0]), not options.requirement) if paths else None


def _words(text: str) -> list[str]:
    if not re.search(r"[\\\"']", text):
        return text.split()  # shlex is slow, and a lock file is mostly hashes
    if len(text) > _LONGEST_QUOTED:  # shlex is quadratic in the length of a word
        raise ValueError(f"options with quotes or backslashes are limited to {_LONGEST_QUOTED:,} characters")
    try:
        # A shell would drop the backslashes of a Windows path.
        return shlex.split(re.sub(r"\\(?![ \"'])", "/", text))
    except ValueError:
        raise ValueError("a quotation mark is not closed") from None


def _local_path(location: str) -> str:
    _refuse_variables(location)
    file_url = re.fullmatch(r"(?i)file:(?://(?:localhost)?)?(/(?!/).*)", location)
    if file_url:
        return unquote(file_url[1])
    if re.match(_URL, location):
        raise ValueError("only local files can be included")
    return location


def _refuse_variables(text: str) -> None:
    if re.search(r"\$\{[A-Z0-9_]+\}", text):
        raise ValueError("it depends on an environment variable. Write the value in its place")


def _wanted(line: str, editable: bool = False) -> Wanted:
    is_url = re.match(_URL, line)
    # A semicolon can be part of a URL, and there only one with a space beside it starts a marker.
    has_spaced_semicolon = "://" in line and re.search(r";\s|\s;", line)
    text, *condition = re.split(r";\s|\s;" if is_url or has_spaced_semicolon else ";", line, maxsplit=1)
    text = text.strip()
    marker = _marker("".join(condition).strip())
    extras = re.search(_EXTRAS + "$", text)
    location = text[: extras.start()] if extras else text
    is_named_url = re.match(rf"[\w.-]+\s*(?:{_EXTRAS}\s*)?@", text)
    if is_url or re.match(_PATH, text) or re.fullmatch(_ARCHIVE, location) or (editable and not is_named_url):
        named = _named_in(location)
        if not named:
            return Wanted(None, marker)
        name, version = named
        text = name + (extras[0] if extras else "") + version
    requirement = parse_requirement(text)
    if requirement is None:
        _refuse_variables(text)
        raise ValueError(_INVALID)
    requirement.marker = marker
    return Wanted(requirement, marker)


def _marker(text: str) -> Marker | None:
    try:
        return Marker(text) if text else None
    except (ValueError, RecursionError):
        raise ValueError(_INVALID) from None


def _named_in(location: str) -> tuple[str, str] | None:
    """The package and version specifier that a wheel's file name or an `#egg=` gives."""
    is_url = re.match(_URL, location)
    path = unquote(re.split("[?#]", location)[0]) if is_url else location
    try:
        name, version, *_ = parse_wheel_filename(re.split(r"[/\\:]", path)[-1])
    except ValueError:
        egg = re.search(rf"[#&]egg=([\w.-]+(?:{_EXTRAS})?)", location)
        return (egg[1], "") if egg else None
    return name, f"=={version}"
