"""What a name says about its value, and which text is plainly no secret."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache


class Secrecy(IntEnum):
    NONE = 0
    POSSIBLE = 1  # key, auth, token_value
    LIKELY = 2  # api_key, password, OPENAI_KEY


# Matched at a word's end, for names that are written as one word, such as PGPASSWORD.
_SECRET_ENDINGS = (
    *("password", "passwd", "passphrase", "passcode", "pwd", "secret", "token", "credential", "credentials"),
    *("authorization", "apikey", "accesskey", "accountkey", "privatekey", "secretkey", "authkey"),
)
_AMBIGUOUS = (
    "key keys apikeys tokens secrets passwords creds auth authentication bearer pass pw pin otp pat jwt sas sig"
    " signature cookie cookies session dsn salt"
)
# Flags such as --requirepass, --rootpw and --masterauth, and the ordinary words that end as they do.
_JOINED_ON = ("pass", "pw", "auth", "key", "creds", "phrase")
_ORDINARY = (
    "bypass compass encompass surpass trespass overpass underpass highpass lowpass bandpass multipass oauth noauth"
    " monkey donkey turkey hockey jockey hotkey turnkey whiskey sankey sortkey pubkey publickey paraphrase rephrase keyphrase"
)
_SECRET_KEYS = (
    "api access account app auth client consumer encryption functions licence license master private secret"
    " service shared signing subscription"
)
_HARMLESS_BEFORE = (
    "page pagination next continuation sync max min num total input output stop eos bos pad design cancellation"
    " sort group order partition foreign cache idempotency public project issue"
)
_HARMLESS_AFTER = (
    "type name names file path dir url uri endpoint env var count limit length size budget usage method mode"
    " scheme format field prefix ttl expiry stdin"
)
_LONGEST_PLAIN_TEXT = 300
_WORD = r"(?:[a-z]{1,15}|[A-Z]{1,5}|[A-Z][a-z]{1,14})(?:[A-Z][a-z]{2,14})*|\d{1,8}|\d{2,4}x\d{2,4}"
_WORD_WITH_NUMBER = r"[A-Za-z]{1,5}\d{1,3}|\d{1,4}[A-Za-z]{1,3}"  # sha256, v1, 30s
_TIME = r"\b(?:\d{4}-\d\d-\d\dT)?\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?Z?\b"


@lru_cache(maxsize=4096)  # it is asked about every word of a text
def secrecy(name: str) -> Secrecy:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if not words or words[-1] in _HARMLESS_AFTER.split():
        return Secrecy.NONE
    signs = [
        index
        for index, (before, word) in enumerate(zip(["", *words], words))
        if (word.endswith(_SECRET_ENDINGS) or word in _AMBIGUOUS.split() or _is_joined_on(word))
        and before not in _HARMLESS_BEFORE.split()
    ]
    if not signs:
        return Secrecy.NONE
    before, last = ["", *words][-2:]
    is_variable = name.isupper() and " " not in name
    ends_as_secret = signs[-1] == len(words) - 1 and (
        last.endswith(_SECRET_ENDINGS)
        or (last == "key" and before in _SECRET_KEYS.split())
        or (last in ("pass", "pw", "pat") and before != "" and " " not in name)
    )
    if ends_as_secret or (is_variable and last != "tokens" and (before or last == "key")):
        return Secrecy.LIKELY
    # SECRET_KEY_BASE and password_prod, but not "token bucket".
    if " " not in name and any(word in ("password", "secret", "apikey") for word in words):
        return Secrecy.LIKELY
    return Secrecy.POSSIBLE


def _is_joined_on(word: str) -> bool:
    return word.endswith(_JOINED_ON) and word not in _ORDINARY.split() and word != "phrase"


def is_plain(text: str) -> bool:
    """Whether it is only words, short numbers, dates and the punctuation of paths and sentences."""
    if len(text) > _LONGEST_PLAIN_TEXT:
        return False
    runs = re.findall(r"[A-Za-z0-9]+", re.sub(_TIME, " ", text))
    others = [run for run in runs if not re.fullmatch(_WORD, run)]
    if len(others) > 2 or not all(re.fullmatch(_WORD_WITH_NUMBER, run) for run in others):
        return False
    # These join a name to its value or a login to its password, or make a password strong.
    return not runs or not re.search(r"[=@#$^&]|[;!?]\S|:(?![\s/]|\d{1,5}\b|$)", text)


def looks_random(text: str) -> bool:
    """Whether it has a long run that mixes letters and digits as no word does."""
    return any(
        len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", run)) > 2 for run in re.findall(r"[A-Za-z0-9]{10,}", text)
    )
