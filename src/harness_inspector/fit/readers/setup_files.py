"""What a project says that it needs in setup.cfg, setup.py or conda's environment.yml."""

from __future__ import annotations

import configparser
import re
from collections.abc import Iterator

from harness_inspector.errors import InputError
from harness_inspector.fit.need import Need
from harness_inspector.fit.readers.declared import python_range, requirement
from harness_inspector.fit.readers.outline import Outline, argument
from harness_inspector.fit.readers.python import SOURCE_LIMIT, needs_of_python, parsed
from harness_inspector.fit.readers.values import Values, is_computed, text_of
from harness_probes.encoding import decode_file

_NOT_LITERAL = "They are not written out here. Export them as a requirements file."


def needs_of_setup_file(data: bytes, file: str) -> Iterator[Need]:
    if file.lower().endswith(".py"):
        return _of_setup_script(data, file)
    if len(data) > SOURCE_LIMIT:
        return iter([Need("unread", "too large", file, 1, f"It is read up to {SOURCE_LIMIT // 1024} KiB.")])
    return _of_setup_cfg(decode_file(data), file) if file.lower().endswith(".cfg") else _of_conda(data, file)


def _of_setup_script(data: bytes, file: str) -> Iterator[Need]:
    tree = parsed(data, file)
    outline = Outline([] if isinstance(tree, Need) else tree.body)
    if not (outline.imported & {"setuptools", "distutils"} and "setup" in outline.calls):
        yield from needs_of_python(data, file)  # a script that happens to have this name
        return
    values = Values(outline, file)
    for call, place in outline.calls["setup"]:
        if any(each.arg is None for each in call.keywords):
            yield Need("unread", "dependencies", file, call.lineno, _NOT_LITERAL)
        for keyword, read in (("python_requires", python_range), ("install_requires", requirement)):
            node = argument(call, -1, keyword)
            for value in values.of(node, place, {}) if node else ():
                texts = value.data.splitlines() if isinstance(value.data, str) else map(text_of, value.data)
                for text in filter(None, map(str.strip, texts)):
                    unread = Need("unread", "dependencies", file, call.lineno, _NOT_LITERAL)
                    yield unread if is_computed(text) else read(text, file, call.lineno)


def _of_setup_cfg(text: str, file: str) -> Iterator[Need]:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except configparser.Error:
        yield Need("unread", "setup.cfg", file, 1, "It is not a valid configuration file.")
        return
    lines = {each.strip(): number for number, each in enumerate(text.splitlines(), 1)}
    if versions := parser.get("options", "python_requires", fallback=""):
        yield python_range(versions, file, lines.get(f"python_requires = {versions}", 1))
    listed = parser.get("options", "install_requires", fallback="")
    if listed.startswith("file:"):
        yield Need("unread", "dependencies", file, 1, _NOT_LITERAL)
        return
    # As in setuptools, a list on one line is parted by semicolons.
    for each in filter(None, map(str.strip, listed.split("\n" if "\n" in listed else ";"))):
        yield requirement(each, file, lines.get(each, 1))


def _of_conda(data: bytes, file: str) -> Iterator[Need]:
    from harness_inspector.files.yaml_reading import YamlFile

    try:
        document = YamlFile(data, file)
    except InputError:
        yield Need("unread", "YAML", file, 1, "It is not valid YAML.")
        return
    listed = document.value.get("dependencies", []) if isinstance(document.value, dict) else []
    for index, entry in enumerate(listed if isinstance(listed, list) else [None]):
        line = document.lines.get(("dependencies", index), 1)
        spec = re.fullmatch(r"(?:[\w/-]+::)?([\w.-]+)\s*(.*)", entry) if isinstance(entry, str) else None
        if isinstance(entry, dict) and isinstance(entry.get("pip"), list):
            for position, each in enumerate(entry["pip"]):
                yield requirement(
                    str(each), file, document.lines.get(("dependencies", index, "pip", position), line)
                )
        elif spec is None:
            yield Need("unread", "a dependency", file, line, "It is not a conda package or a pip list.")
        elif spec[1] == "python":
            # To conda, `=3.11` is any 3.11, and a build may follow a second `=`.
            yield python_range(
                re.sub(r"^=?(\d+(?:\.\d+)*)(?:\.?\*)?(?:=.*)?$", r"==\1.*", spec[2]), file, line
            )
        elif spec[1] != "pip":
            yield Need("package", spec[1], file, line, "conda")
