"""Seeded damage to files, for fuzzing the parsers. FUZZ_ROUNDS asks for a longer run."""

import copy
import os
import random

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))

_VALUES = [
    None,
    True,
    False,
    0,
    -1,
    1.5,
    10**400,
    float("nan"),
    "",
    " ",
    "#12345678",
    "a:b\n\ud800\0",
    "1.0",
    [],
    [None],
    [[]],
    ["x"],
    [{}],
    {},
    {"a": None},
    {"type": 1},
]
_BYTES = [
    b"\0",
    b"\xff",
    b"\n",
    b"\r\n",
    b"\n\n",
    b'"',
    b"{",
    b"[",
    b":",
    b"/",
    b"..",
    b"\\",
    b"-1",
    b"9" * 5000,
    b"\xef\xbb\xbf",
    b"*a",
    b"&a ",
    b"---\n",
    "\xb2".encode(),
]


def damaged_values(data):
    """Copies of a JSON value, each with one part replaced or left out."""

    def paths(value, path):
        items = (
            value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        )
        return [found for key, each in items for found in [(*path, key), *paths(each, (*path, key))]]

    chance, everywhere = random.Random(0), paths(data, ())
    for _ in range(ROUNDS):
        holder = damaged = copy.deepcopy(data)
        *parents, last = chance.choice(everywhere)
        for key in parents:
            holder = holder[key]
        holder[last] = chance.choice(_VALUES)
        if chance.random() < 0.1:
            del holder[last]
        yield damaged


def damaged_bytes(data, fraction=1):
    chance = random.Random(0)
    # Archives and databases are mostly padding, which is not worth damaging.
    spots = [at for at, byte in enumerate(data) if byte] or [0]
    for _ in range(ROUNDS // fraction):
        damaged = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            at = chance.choice(spots)
            piece = chance.choice(_BYTES) if chance.random() < 0.5 else chance.randbytes(1)
            damaged[at : at + chance.choice([0, len(piece), len(piece), 40, len(data)])] = piece
        yield bytes(damaged)
