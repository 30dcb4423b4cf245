"""Reads /proc/self/mountinfo."""

from __future__ import annotations

import re
from typing import NamedTuple


class Mount(NamedTuple):
    root: str
    point: str
    type: str
    source: str
    options: list[str]


def parse_mountinfo(text: str) -> list[Mount]:
    mounts = []
    for line in text.splitlines():
        # 36 35 98:0 /root /point rw,noatime master:1 - ext3 /dev/root rw,errors=continue
        left, _, right = line.partition(" - ")
        mount, filesystem = left.split(" "), right.split(" ")
        if len(mount) >= 5 and len(filesystem) >= 3:
            root, point = (re.sub(r"\\([0-7]{3})", lambda m: chr(int(m[1], 8)), each) for each in mount[3:5])
            mounts.append(Mount(root, point, filesystem[0], filesystem[1], filesystem[2].split(",")))
    return mounts
