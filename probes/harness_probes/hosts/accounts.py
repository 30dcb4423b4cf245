"""Reads /etc/passwd and /etc/group."""

from __future__ import annotations

from typing import NamedTuple


class Account(NamedTuple):
    name: str
    uid: int
    home: str
    group: str


def find_account(passwd: str, user: str) -> Account | None:
    """The entry for a user given as an engine takes it: a name or a uid, with or without `:group`."""
    wanted = user.partition(":")[0]
    for line in passwd.splitlines():
        fields = line.split(":")
        has_uid = len(fields) >= 6 and fields[2].isdecimal() and len(fields[2]) <= 10
        # podman adds such an entry for a user that the image does not know.
        if has_uid and fields[4] != "container user" and wanted == fields[2 if wanted.isdecimal() else 0]:
            return Account(fields[0], int(fields[2]), fields[5], fields[3])
    return None


def find_groups(group_file: str, user: str, account: Account | None) -> set[str]:
    """The ids of the groups that an engine gives this user. Naming one with `:group` drops the others."""
    entries = [fields for fields in (line.split(":") for line in group_file.splitlines()) if len(fields) >= 4]
    named = user.partition(":")[2]
    if named:
        return {named, *(fields[2] for fields in entries if fields[0] == named)}
    if account is None:
        return {"0"}
    return {account.group, *(fields[2] for fields in entries if account.name in fields[3].split(","))}
