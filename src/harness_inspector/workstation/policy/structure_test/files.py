"""fileExistenceTests, fileContentTests and licenseTests."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any

from harness_inspector.workstation.policy.structure_test import go_syntax
from harness_inspector.workstation.policy.structure_test.draft import Draft
from harness_inspector.workstation.policy.structure_test.go_syntax import Word
from harness_inspector.workstation.policy.structure_test.reading import Part
from harness_probes import globs

_ANY_OWNER = -1
_REFUSED_LICENSES = "(?i)AGPL|WTFPL"
_LINKS = "Where a path is a link, its mode and owner are now those of what it leads to, not of the link."
_JSON_DEFAULTS = "In JSON, that tool reads a missing shouldExist as false and a missing uid or gid as 0."


def existence_test(test: Part, draft: Draft, variables: Mapping[str, Word] | None, from_json: bool) -> None:
    """`variables` is None for schema 1.0.0, which expands nothing and knows no owners."""
    fields = test.fields("name", "path", "shouldExist", "permissions", "uid", "gid", "isExecutableBy")
    path: str | None = fields["path"].text()
    if path and variables is not None:
        path = go_syntax.literal(go_syntax.expanded([path], variables)[0])
    if path is None:
        raise ValueError("has a variable of the image in its path. Write the path out")
    glob = _as_glob(path, test)
    # The tool sets its defaults only when it reads YAML. From JSON it gets Go's zero values.
    owners_default_to_root = from_json and variables is not None
    if from_json:
        test.differs(_JSON_DEFAULTS)
    if not fields["shouldExist"].flag(default=not from_json):
        draft.add_file(glob, {"exists": False})
        return
    draft.add_file(glob, {"exists": True})
    is_link = fields["permissions"].value == "Lrwxrwxrwx"

    def add(traits: dict[str, Any]) -> None:
        draft.add_file(glob, {"exists": True, **traits})
        if not is_link:
            test.differs(_LINKS)

    with fields["permissions"].or_lost():
        if fields["permissions"].given:
            add(go_syntax.file_mode(fields["permissions"].text()))
    with fields["isExecutableBy"].or_lost():
        # A link's own mode lets everyone execute it.
        if fields["isExecutableBy"].given and not is_link:
            add({"executable_by": fields["isExecutableBy"].text()})
    for field, key in ((fields["uid"], "owner"), (fields["gid"], "group")):
        with field.or_lost():
            if (number := field.number(0 if owners_default_to_root else _ANY_OWNER)) != _ANY_OWNER:
                if is_link:
                    raise ValueError("is about a link itself, and a policy reads the owner of its target")
                add({key: number})


def content_test(test: Part, draft: Draft) -> None:
    fields = test.fields("name", "path", "expectedContents", "excludedContents")
    glob = _as_glob(fields["path"].text(), test)

    def add(**traits: list[str]) -> None:
        draft.add_file(glob, {"exists": True, "type": "file", **traits})

    add()
    fields["expectedContents"].each(lambda each: add(matches=[each.pattern()]))
    fields["excludedContents"].each(lambda each: add(not_matches=[each.pattern()]))


def license_test(test: Part, draft: Draft) -> None:
    fields = test.fields("debian", "files")
    rule = {"exists": True, "type": "file", "not_matches": [_REFUSED_LICENSES]}
    fields["files"].each(lambda each: draft.add_file(_as_glob(each.text(), each), rule))
    if fields["debian"].flag():
        exempt = ["/usr/share/doc/libgnutls30/copyright"]
        draft.add_file("/usr/share/doc/*/copyright", {**rule, "except": exempt})
        fields["debian"].lose("in part: a folder in /usr/share/doc that has no copyright file now passes")


def _as_glob(path: str, test: Part) -> str:
    """To the tool a path starts at the root, whatever the working folder, and has no wildcards."""
    if not path:
        raise ValueError("has no path")
    if re.search(r"[*?]", path):
        test.differs(f"{test.place} has * or ? in its path, which that tool takes literally. So does this.")
    try:
        return globs.spelled(re.sub(r"[*?\[]", r"[\g<0>]", posixpath.join("/", path)))
    except ValueError as error:
        raise ValueError(f"has a path that {error}") from None
