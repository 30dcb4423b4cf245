"""Reads /etc/passwd."""

from __future__ import annotations

from typing import NamedTuple


class Account(NamedTuple):
    name: str
    uid: int
    home: str


def find_account(passwd: str, user: str) -> Account | None:
    """The entry for a user given as an engine takes it: a name or a uid, with or without `:group`."""
    wanted = user.partition(":")[0]
    for line in passwd.splitlines():
        fields = line.split(":")
        has_uid = len(fields) >= 6 and fields[2].isdecimal() and len(fields[2]) <= 10
        if has_uid and wanted == fields[2 if wanted.isdecimal() else 0]:
            return Account(fields[0], int(fields[2]), fields[5])
    return None
