"""Digests of the files that a skill bundles. A file gets one only if it is plainly not a secret."""

from __future__ import annotations

import hashlib
import posixpath
import re
from stat import S_ISDIR, S_ISREG

from harness_probes.agent.skill_text import without_credentials
from harness_probes.encoding import decode, well_formed
from harness_probes.hosts.files import FILE_LIMIT
from harness_probes.hosts.passive import Host

# Using a skill or looking at it leaves these behind.
LITTER = ("__pycache__", ".git", ".DS_Store")
# The skill may run what is in these, but they are too large to read.
DEPENDENCIES = ("node_modules", ".venv")
LINK = "link to "
DIGEST_LENGTH = 12

_MOST_FILES = 5000
# Up to this size, someone may know all of a file but its password, and test guesses against its digest.
_GUESSABLE_BYTES = 4096

# A kind is a file's extension, or its whole name if it has none. These are content under any name.
_CONTENT = (
    "py pyi ipynb sh bash zsh fish ps1 psm1 psd1 bat cmd vbs js mjs cjs jsx ts mts cts tsx vue svelte rb pl"
    " php lua r jl go rs c h cc cpp hpp cs csx java kt scala swift dart sql kql dax m awk applescript bicep"
    " tf proto graphql md mdx mdc markdown rst adoc tex sty cls bib typ html htm css scss less xsd xsl xslt"
    " dtd j2 jinja jinja2 hbs mustache liquid tmpl tpl mmd dot puml drawio excalidraw example sample"
    " template patch diff png jpg jpeg gif webp bmp ico svg tif tiff avif pdf eps ttf otf ttc woff woff2 mp3"
    " mp4 wav ogg webm mov pyc so dll dylib exe wasm jar whl onnx license licence notice copying readme"
    " changelog authors version makefile dockerfile .gitignore .gitattributes .gitkeep .keep .editorconfig"
    " .python-version .nvmrc typed"
).split()
# These are content too, unless a name says otherwise: people keep secrets in them.
_DATA = (
    "txt text json jsonl jsonc json5 ndjson geojson yaml yml toml ini cfg in lock mod sum xml rels csv tsv"
    " parquet docx dotx doc xlsx xlsm xltx xls pptx potx ppt odt ods odp rtf ics vtt srt zip gz tgz tar"
).split()
_SECRET_PATH = (
    r"passw|passphrase|secret|credential|api.?key|private.?key|service.?account|kubeconfig|(?:^|/)id_"
    r"|(?<![a-z])(?:pass|pwd?|pin|keys?|tokens?|creds?|o?auth|logins?|cookies?|env|ssh|aws|gnupg)(?![a-z])"
)
_PROGRAM_STARTS = (b"#!", b"\x7fELF")


class BundledFiles:
    """Raises OSError if a file that should be read cannot be."""

    def __init__(self, host: Host, folder: str, skill_file: str) -> None:
        self._host, self._real = host, host.realpath(folder)
        # By path: a digest, a link's target within the skill, or None for what is there and was not read.
        self.digests: dict[str, str | None] = {}
        # The digest of the very bytes, where line endings make it another.
        self.exact: dict[str, str] = {}
        self.links: list[str] = []
        pending, count = [""], 0
        while pending:
            parent = pending.pop()
            for name in host.names(f"{self._real}/{parent}"):
                relative = parent + name
                count += 1
                if count > _MOST_FILES:
                    raise OSError(0, f"it holds more than the limit of {_MOST_FILES} files", folder)
                if name in LITTER or relative == skill_file:
                    continue
                path, key = f"{self._real}/{relative}", well_formed(relative)
                if name in DEPENDENCIES:
                    self.digests[f"{key}/"] = None
                elif host.is_link(path):
                    self.links.append(key)
                    self.digests[key] = self._link(key, host.realpath(path))
                elif S_ISDIR(host.mode(path)):
                    pending.append(f"{relative}/")
                else:
                    self.digests[key] = self._file(key, path)

    def _link(self, key: str, target: str) -> str | None:
        """A folder outside the skill is not entered, since it could be anything on the machine."""
        if not self._host.is_visible(target):
            return None
        if f"{target}/".startswith(f"{self._real}/"):
            return LINK + well_formed(target[len(self._real) + 1 :] or ".")
        # A harmless name must not vouch for what it leads to.
        shared = posixpath.commonprefix([target.split("/"), self._real.split("/")])
        outside = "/".join(target.split("/")[len(shared) :])
        if _looks_secret(outside) or _kind(target) != _kind(key):
            return None
        return self._file(key, target)

    def _file(self, key: str, path: str) -> str | None:
        if not S_ISREG(self._host.mode(path)) or not self._may_read(key, path):
            return None
        data = self._host.head(path, FILE_LIMIT + 1) or b""
        if len(data) > FILE_LIMIT or _holds_guessable_secret(key, data):
            return None
        # As for git, a file is text if it has no NUL. A PDF may have none, and its offsets count each byte.
        if b"\r\n" in data and b"\0" not in data and _kind(key) != "pdf":
            self.exact[key] = _digest(data)
            data = data.replace(b"\r\n", b"\n")
        return _digest(data)

    def _may_read(self, key: str, path: str) -> bool:
        if _kind(key) in _CONTENT:
            return True
        if _looks_secret(key) or posixpath.basename(key).startswith("."):
            return False
        if _kind(key) in _DATA:
            return True
        has_extension = "." in posixpath.basename(key)
        return not has_extension and (self._host.head(path, 4) or b"").startswith(_PROGRAM_STARTS)


def _kind(path: str) -> str:
    stem, extension = posixpath.splitext(posixpath.basename(path).lower())
    return extension[1:] or stem


def _looks_secret(path: str) -> bool:
    return bool(re.search(_SECRET_PATH, path.lower()))


def _holds_guessable_secret(key: str, data: bytes) -> bool:
    if len(data) > _GUESSABLE_BYTES or not (_kind(key) in _DATA or _looks_secret(key)):
        return False
    text = decode(data)
    is_bare_secret = _looks_secret(key) and len(text.split()) == 1
    return is_bare_secret or without_credentials(text) != text


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGEST_LENGTH]
