"""The second line against secrets. The first is that probes collect only allowlisted fields."""

from __future__ import annotations

import re

REDACTED = "REDACTED"

# Patterns stay strings until a cheap hint says that a text needs them: compiling them all would cost
# more than a whole package inventory. Repeats are bounded, or start once per run, to keep scans linear.
_URL = r"(?<![A-Za-z0-9+.-])[A-Za-z][A-Za-z0-9+.-]{0,30}://[^\s\"'<>`]+"
_SECRET_NAME = r"passw(?:or)?d|passphrase|secret|token|credential|(?:api|access|account|private)[_-]?key"
_SHAPES = (
    (("private key",), r"(?s)()-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z)"),
    (("bearer ", "basic "), r"(?i)(\b(?:bearer|authorization: ?basic) )(?![a-z]{1,15}\b)[\w.~+/=-]{8,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"()\b(?:gh[pousr]|github_pat)_\w{16,}"),
    (("sk-", "glpat-", "xox"), r"()\b(?:sk|glpat|xox[a-z])-[\w-]{16,}"),
    (("pypi-ag", "aiza"), r"()\b(?:pypi-Ag|AIza)[\w-]{30,}"),
    (("hf_", "npm_", "k_live_", "k_test_"), r"()\b(?:hf|npm|[sr]k_live|[sr]k_test)_[A-Za-z0-9]{20,}"),
    (("akia", "asia"), r"()\bA[KS]IA[A-Z0-9]{16}\b"),
    (("eyj",), r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
)
_ANY_SHAPE_HINT = tuple(hint for hints, _ in _SHAPES for hint in hints)
_ASSIGNMENT_HINTS = ("passw", "passphrase", "secret", "token", "credential", "key")
# After a colon, prose is as likely as a value ("token: the next word"), so a plain word is left alone.
_ASSIGNMENT = (
    rf"(?i)((?:{_SECRET_NAME})(?:[_-]\w{{1,30}})?[\"']?(?: ?= ?|: ?(?![\"']?(?-i:[A-Z]?[a-z]+)[\s\"'.,;]))[\"']?)"
    r"(?![$<{\[(])[^\s\"'`,;)]{4,}"
)


def well_formed(text: str) -> str:
    """A file name that is not UTF-8 arrives with lone surrogates, which strict JSON readers refuse."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def scrub(text: str) -> str:
    """Free text without credential shapes, and with URLs cut back to what cannot hold one."""
    if "://" in text:
        text = re.sub(_URL, lambda match: public_url(match[0]), text)
    lowered = text.lower()
    for hints, shape in _SHAPES if any(map(lowered.__contains__, _ANY_SHAPE_HINT)) else ():
        if any(map(lowered.__contains__, hints)):
            text = re.sub(shape, rf"\g<1>{REDACTED}", text)
    if ("=" in text or ":" in text) and any(map(lowered.__contains__, _ASSIGNMENT_HINTS)):
        text = re.sub(_ASSIGNMENT, rf"\g<1>{REDACTED}", text + " ")[:-1]
    return well_formed(text)


def is_secret_name(name: str) -> bool:
    return bool(re.search(rf"(?i)(?:{_SECRET_NAME}|authorization)$", name))


def public_url(url: str) -> str:
    """A URL without its query. One that shows a sign of credentials loses its path as well."""
    authority = url.partition("://")[2].partition("/")[0]
    # A password may hold an unescaped slash, which ends the authority early.
    has_login = "@" in authority or (":" in authority and "@" in url)
    if has_login or "/t/" in url or "/hooks." in url or "/webhook" in url:
        return origin(url)
    address, _, fragment = url.partition("#")
    return address.partition("?")[0] + (f"#{fragment}" if fragment and "=" not in fragment else "")


def origin(url: str) -> str:
    """The scheme and host of a URL: all that is kept of one found in configuration."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{hostname(rest)}"


def hostname(url: str) -> str:
    """The host and port of a URL, or nothing when they cannot be told from a credential."""
    rest = url.partition("://")[2] or url
    authority = re.split(r"[/?#\\]", rest, maxsplit=1)[0]
    # An @ further on means that this may be a login, cut short by a slash in its password.
    may_be_login = "@" in rest[len(authority) :] and not re.fullmatch(
        r"(\w+@)?([\w-]+\.[\w.-]+|localhost)(:\d+)?", authority
    )
    if may_be_login:
        return ""
    host = authority.rpartition("@")[2]
    return host if re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d{1,5})?", host) else ""
