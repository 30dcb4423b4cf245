"""The second line against secrets. The first is that probes collect only allowlisted fields."""

from __future__ import annotations

import re

from harness_probes.encoding import well_formed

REDACTED = "REDACTED"

# Patterns stay strings until a cheap hint says that a text needs them: compiling them all would cost
# more than a whole package inventory. Repeats are bounded, or start once per run, to keep scans linear.
_URL = r"(?<![A-Za-z0-9+.-])[A-Za-z][A-Za-z0-9+.-]{0,30}://(?:[^\s\"'<>`\\]|\\\\|\\(?!\"))+"
_START = r"(?<![A-Za-z0-9])"
# sk-learn-model-trainer-v1 is a name. No issued key is made of words alone.
_ONLY_WORDS = r"(?:[-_](?:[A-Z]?[a-z]{1,15}\d{0,2}|[A-Z]{2,4}|\d{1,4})){2,20}(?![\w-])"
_OF_AN_IMPORT = (
    r":? ?(?:No module named '[\w.]+'|cannot import name '\w+' from '[\w.]+'|it is only a folder with no code"
    r"|\S+\.so[\d.]*: (?:cannot open shared object file|undefined symbol: \w+|version \S+ not found"
    r"|file too short|invalid ELF header|wrong ELF class)|DLL load failed)"
)
_PASSWORD = r"(?![$<{%])[^\s\"'`\\,)\]}]+"
_LOGIN_FLAG = r"(?<![\w-])(?:-[A-Za-z]{0,4}[uU] ?|--(?:proxy-)?(?:user|auth)[ =])\\?[\"']?"
# The first group of each is what stays.
_SHAPES = (
    (("private key",), r"(?s)()-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z)"),
    (
        ("bearer ", "basic "),
        r"(?i)(\b(?:bearer|authorization: ?basic) )(?![a-z]{1,15}\b|your[_-])[\w.~+/=-]{8,}",
    ),
    (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        rf"(){_START}(?:gh[pousr]|github_pat)_\w{{16,}}",
    ),
    (("sk-", "glpat-", "xox"), rf"(){_START}(?:sk(?!{_ONLY_WORDS})|glpat|xox[a-z])-[\w-]{{16,}}"),
    (("pypi-ag", "aiza"), rf"(){_START}(?:pypi-Ag|AIza)[\w-]{{30,}}"),
    (
        ("hf_", "npm_", "k_live_", "k_test_"),
        rf"(){_START}(?:hf|npm|[sr]k_live|[sr]k_test)_[A-Za-z0-9]{{20,}}",
    ),
    (("akia", "asia"), rf"(){_START}A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9])"),
    (("eyj",), r"()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    (
        ("cookie",),
        r"(?i)(\bcookie\\?[\"']?: ?\\?[\"']?[\w.-]{1,80}=)(?![$<{])(?:; (?=[\w.-]{1,80}=)|[^\s\"'`\\,}])+",
    ),
    (("auth",), r"([Aa]uth ?=? ?\([\"'][^\"'\n]{0,100}[\"'], ?[\"'])[^\"'\n]+"),
    (("mysql", "mariadb"), rf"(\b(?:mysql|mariadb)[^\n|;]{{0,200}}? -p[\"']?){_PASSWORD}"),
    (
        ("sshpass", "login ", "mongo"),
        rf"((?:sshpass|\b(?:docker|podman|az|registry) login|\bmongo)[^\n|;]{{0,200}}? -p [\"']?){_PASSWORD}",
    ),
    (("-stdin",), rf"(\b(?:echo|printf)(?: -n)? [\"']?){_PASSWORD}(?=[^\n]{{0,200}}--password-stdin)"),
    (("/bot",), r"(/bot)\d{5,12}:[\w-]{30,}"),
    # ODBC puts braces round a password, where other text puts them round a placeholder.
    (("pwd={",), r"(?i)(; ?pwd=\{)[^{}\n]{1,200}"),
    (("redis-cli",), rf"(redis-cli[^\n|;]{{0,200}}? -a [\"']?){_PASSWORD}"),
)
_ANY_SHAPE_HINT = tuple(hint for hints, _ in _SHAPES for hint in hints)
_LOGINS = (
    # Two numbers are a user and a group, as in docker run -u 1000:1000.
    ("-", rf"({_LOGIN_FLAG}[\w.@${{}}/-]{{0,100}}:)(?!\d{{1,5}}\b|//){_PASSWORD}"),
    # A key may stand in the user's place, with no password.
    ("-", rf"({_LOGIN_FLAG})[\w-]{{6,200}}(?=:(?:[\s\"']|$))"),
    (
        "@",
        r"((?<![\w.:/@-])(?!mailto:|sip:|npm:|jsr:)[\w.-]{1,64}:)(?![$<{])[^\s:/@\"'`]{4,200}(?=@(?:tcp\(|[A-Za-z][\w.-]*[:/](?<!sha256:)))",
    ),
)
_HARMLESS = (
    r"No module named '?[\w.]+'?$"
    r"|(?i:(?:command )?not found|permission denied|operation not permitted|no such file or directory|read-only file system)"
    r"|^(?:[A-Za-z][A-Za-z+-]{0,20}\d? (?:version )?)?v?\d{1,4}(?:\.\d{1,3}){1,2}$"
)
_NAME_HINTS = ("pass", "pw", "secret", "token", "cred", "key", "auth", "_pat", "sig", "jwt", "session")
# Most texts are a package's summary or a variable's name, with none of these.
_VALUE_HINTS = ("=", ":", "--", " -", "</", "|", " is ", "ENV ", "ARG ", "set", '",', "',", *"0123456789")
_SIGNS_IN = (
    r"(?i)passw|passphrase|pwd|log[ -]?[io]n|sign[ -]?in|credential|sudo|sql|redis|mongo|ssh|ftp|connect"
)
# It has what password rules ask for: a capital, a small letter and a digit.
_LIKE_A_PASSWORD = r"(?<![\w!#$%^&*])(?=[\w!#$%^&*]{8})(?=[\w!#$%^&*]{0,60}[A-Z])(?=[\w!#$%^&*]{0,60}[a-z])(?=[\w!#$%^&*]{0,60}\d)[\w!#$%^&*]+"


def scrub(text: str) -> str:
    """Free text without credential shapes, and with URLs cut back to what cannot hold one."""
    if "://" in text:
        text = re.sub(_URL, lambda match: public_url(match[0]), text)
    lowered = text.lower()
    for hints, shape in _SHAPES if any(map(lowered.__contains__, _ANY_SHAPE_HINT)) else ():
        if any(map(lowered.__contains__, hints)):
            text = re.sub(shape, rf"\g<1>{REDACTED}", text)
    for sign, login in _LOGINS if ":" in text else ():
        if sign in text:
            text = re.sub(login, rf"\g<1>{REDACTED}", text)
    if any(map(lowered.__contains__, _NAME_HINTS)) and any(map(text.__contains__, _VALUE_HINTS)):
        text = _without_named_values(text)
    return well_formed(text)


def _without_named_values(text: str) -> str:
    from harness_probes.secret_values import spans

    kept, position = [], 0
    for start, end in spans(text):
        kept.append(text[position:start])
        position = end
    return REDACTED.join([*kept, text[position:]])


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


def quotable(line: str) -> str | None:
    """A line that a program printed, unless it has an assignment or anything that looks like a key."""
    from harness_probes.secret_signs import looks_random

    line = line[:300]
    return None if scrub(line) != line or looks_random(line) or re.search(r"\w=[^=\s]", line) else line


def quotable_error(kind: str, message: str) -> str:
    """An exception's message may hold any value that the code handled, unless Python or the loader wrote it."""
    found = (
        re.match(_OF_AN_IMPORT, message) if kind.endswith(("ImportError", "ModuleNotFoundError")) else None
    )
    return kind + ((quotable(found[0]) or "") if found else "")


def harmless_part(line: str) -> str | None:
    """Of a line that a command printed. What was not found or was denied is left out: it may be a word of a secret."""
    found = re.search(_HARMLESS, line[-300:].strip())
    return quotable(found[0]) if found else None


def without_random_words(text: str) -> str:
    """For text that is kept whole. A password need not stand beside a name that gives it away."""

    def kept(word: re.Match[str]) -> str:
        return REDACTED if len(re.findall(r"(?=[A-Za-z]\d|\d[A-Za-z])", word[0])) > 3 else word[0]

    def without_passwords(line: str) -> str:
        return re.sub(_LIKE_A_PASSWORD, REDACTED, line) if re.search(_SIGNS_IN, line) else line

    return re.sub(r"[A-Za-z0-9]{8,}", kept, "".join(map(without_passwords, text.splitlines(keepends=True))))
