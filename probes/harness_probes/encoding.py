"""How bytes become text and text becomes bytes, in every layer. It is always UTF-8, and never raises."""


def decode(data: bytes) -> str:
    return data.decode("utf-8", "replace")


def decode_file(data: bytes) -> str:
    """Windows editors start a file with a byte order mark, which is no part of its text."""
    return decode(data).lstrip("\ufeff")


def decode_path(data: bytes) -> str:
    """As `os` spells a file name, so that the file can still be opened."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def well_formed(text: str) -> str:
    """A file name that is not UTF-8 arrives with lone surrogates, which strict JSON readers refuse."""
    return text if text.isascii() else decode(encode(text))
