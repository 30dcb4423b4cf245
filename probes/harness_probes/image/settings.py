"""An image's configuration. Of its variables only the names are kept."""

from __future__ import annotations

import posixpath
import re

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.accounts import find_account, find_groups
from harness_probes.hosts.directory import command_words
from harness_probes.hosts.passive import Host
from harness_probes.image.details import LabelDetails
from harness_probes.model import Finding, Findings, observed, unverified
from harness_probes.redact import scrub
from harness_probes.secret_signs import is_plain, secrecy

COMMAND_PARTS = {families.ENTRYPOINT: "Entrypoint", families.CMD: "Cmd"}
# Programs take a password or key after these. A number, path or dotted name there is plainly something else.
_SHORT_FOR_A_SECRET = ("-p", "-P", "-w", "-W", "-k", "-K", "-a")


def probe(host: Host) -> Findings:
    config = host.config or {}
    yield observed(families.IMAGE_USER, (config.get("User") or "").strip())
    yield _ids(host, (config.get("User") or "").strip() or "0")
    yield observed(families.WORKDIR, posixpath.normpath(host.working_folder or "/"))
    for id, key in COMMAND_PARTS.items():
        words = recorded(command_words(config, key))
        withheld = [f"word {number}" for number, word in enumerate(words, 1) if word is None]
        yield observed(id, words, details=Details(withheld=withheld))
    for port in config.get("ExposedPorts") or ():
        yield from (observed(families.IMAGE_PORT + each, True) for each in _ports(port))
    for volume in config.get("Volumes") or ():
        yield observed(families.IMAGE_VOLUME + posixpath.normpath(f"/{volume.lstrip('/')}"), True)
    for name in host.env:
        yield observed(families.IMAGE_VARIABLE + scrub(name), True)
    # They often hold the time or the commit of the build, so they are no change.
    labels = {
        scrub(name): recorded([f"--{name}", str(each)])[1]
        for name, each in (config.get("Labels") or {}).items()
    }
    yield observed(families.LABELS, True, details=LabelDetails(labels=labels))


def _ids(host: Host, user: str) -> Finding:
    """A rebuild may give the same name other numbers, and volumes are owned by number."""
    try:
        account = find_account(host.text("/etc/passwd"), user)
        groups = find_groups(host.text("/etc/group"), user, account)
    except OSError as error:
        return unverified(families.IMAGE_IDS, host.unreadable(error).reason)
    uid = str(account.uid) if account else user.partition(":")[0]
    gids = ",".join(sorted(filter(str.isdecimal, groups), key=lambda each: (len(each), each)))
    return observed(families.IMAGE_IDS, f"{uid}:{gids}")


def _ports(written: str) -> list[str]:
    """Some builders leave a range as it was written."""
    numbers, _, protocol = written.lower().partition("/")
    span = re.fullmatch(r"(\d{1,5})-(\d{1,5})", numbers)
    each_one = range(int(span[1]), min(int(span[2]), 65535) + 1) if span else [numbers]
    return [f"{each}/{protocol or 'tcp'}" for each in each_one]


def recorded(words: list[str]) -> list[str | None]:
    """None stands for a word that is not plainly harmless."""
    scrubbed = set(scrub(" ".join(words)).split())
    kept: list[str | None] = []
    may_be_secret, before = False, ""
    for word in words:
        is_harmless = True
        for piece in word.split():
            name, equals, value = piece.partition("=")
            is_harmless &= (
                piece in scrubbed
                and all(map(is_plain, re.split(r"[=:;&$@]|python3", piece)))
                and not (may_be_secret and piece[0] not in "-$")
                and not (before in _SHORT_FOR_A_SECRET and re.fullmatch(r"\w*[A-Za-z][\w-]*", piece))
                and not (equals and secrecy(name) and not value.startswith("$"))
            )
            may_be_secret = piece.startswith("-") and not equals and bool(secrecy(piece))
            before = piece
        kept.append(word if is_harmless else None)
    return kept
