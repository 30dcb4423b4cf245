"""The type, mode and owner of the files that were asked for. Nothing of their contents is recorded."""

from __future__ import annotations

import stat
from typing import Any

from harness_probes import families
from harness_probes.encoding import well_formed
from harness_probes.globs import is_glob
from harness_probes.hosts.directory import FileTreeHost
from harness_probes.hosts.files import READ, RUN, WRITE
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import Findings, observed, unverified
from harness_probes.redact import scrub
from harness_probes.system.file_search import search, tree_of

ACCESS = {"readable": READ, "writable": WRITE, "executable": RUN}
NO_MODES = "A folder on Windows shows no Linux modes or owners. Give the archive itself to --root."
_MOST_RECORDED = 10_000


def probe(host: Host) -> Findings:
    tree = tree_of(host)
    matches: dict[str, list[str | OSError]] = {pattern: [] for pattern in host.request.files}
    for pattern, found in search(tree, matches):
        matches[pattern].append(found)
    for pattern, paths in matches.items():
        id = families.FILE + pattern
        try:
            facts = {well_formed(str(path)): facts_of(host, tree, path) for path in paths[:_MOST_RECORDED]}
        except OSError as error:
            yield unverified(id, host.unreadable(error).reason)
            continue
        if len(paths) > _MOST_RECORDED:
            yield unverified(id, f"It matches more than the limit of {_MOST_RECORDED:,} paths. Narrow it.")
        elif paths and not tree.keeps_modes:
            yield unverified(id, NO_MODES)
        else:
            yield observed(
                id, (dict(sorted(facts.items())) if is_glob(pattern) else facts.get(pattern)) or False
            )


def facts_of(host: Host, tree: FileTreeHost, path: str | OSError) -> dict[str, Any]:
    """All but `link` are of what a link leads to. One that leads nowhere has no other facts."""
    if isinstance(path, OSError):
        raise path
    folder, _, name = path.rpartition("/")
    target = tree.link_target(f"{tree.resolve(folder).rstrip('/')}/{name}")
    facts: dict[str, Any] = {} if target is None else {"link": scrub(target)}
    if not tree.exists(path):
        return facts
    if target is not None:
        facts["resolved"] = scrub(tree.resolve(path))
    mode, uid, gid = tree.inode(tree.resolve(path))
    facts["type"] = "file" if stat.S_ISREG(mode) else "directory" if stat.S_ISDIR(mode) else "special file"
    if not tree.keeps_modes:
        return facts
    facts.update(mode=f"{stat.S_IMODE(mode):04o}", uid=uid, gid=gid)
    facts["owner"] = _names(tree, "/etc/passwd").get(str(uid), str(uid))
    facts["group"] = _names(tree, "/etc/group").get(str(gid), str(gid))
    if host.uid is not None:
        facts.update({word: not host.denies(path, access) for word, access in ACCESS.items()})
        # Nothing can be made in a folder that may not be entered.
        facts["writable"] &= not stat.S_ISDIR(mode) or facts["executable"]
        # Not even root can run a file that has no execute bit.
        facts["executable"] &= stat.S_ISDIR(mode) or bool(mode & 0o111)
        if facts["executable"] and stat.S_ISREG(mode) and not facts["readable"]:
            # The kernel loads a compiled program by itself, and a script has to be read.
            try:
                facts["executable"] = tree.head(path, 4) == b"\x7fELF"
            except PermissionError:
                del facts["executable"]
    return facts


@once_per_host
def _names(tree: Host, table: str) -> dict[str, str]:
    rows = [line.split(":") for line in tree.text(table).splitlines()]
    return {"0": "root", **{row[2]: row[0] for row in reversed(rows) if len(row) > 2}}
