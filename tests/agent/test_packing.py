import ast
import io
import modulefinder
import shutil
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from harness_inspector.workstation.packing import bundle, packer
from harness_probes.request import DEFAULT_HTTPS_TARGET
from tests.support.cli import Inspector
from tests.support.files import write_tree


def folder_of(package):
    return Path(find_spec(package).origin).parent


def texts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def packed_in(texts):
    sources = [text for name, text in texts.items() if name.startswith("scripts/packed/")]
    return {
        name: text
        for each in sources
        for name, text in ast.literal_eval(ast.parse(each).body[0].value).items()
    }


@pytest.fixture(scope="module")
def texts():
    return texts_of(bundle.build("copilot-studio"))


def test_all_but_the_workstation_ships_whatever_a_new_folder_is_called(tmp_path):
    product = shutil.copytree(folder_of("harness_inspector"), tmp_path / "harness_inspector")
    new = ["packages/__init__.py", "packing/a.py", "workstations/a.py", "fit/workstation/a.py"]
    write_tree(product, dict.fromkeys(new, "import packaging.licenses\n"))
    build = "from harness_inspector.workstation.packing import bundle; open('a.zip', 'wb').write(bundle.build('cowork'))"
    Inspector(tmp_path, [sys.executable, "-c", build])()
    packed = packed_in(texts_of((tmp_path / "a.zip").read_bytes()))
    portable = set(product.rglob("*.py")) - set((product / "workstation").rglob("*.py"))
    assert {product / name for name in new} < portable
    assert {
        tmp_path / name for name in packed if name.startswith("harness_i") and name.endswith(".py")
    } == portable
    assert "packaging/licenses/_spdx.py" in packed


def test_the_libraries_are_packed_as_far_as_the_bytecode_imports_them(texts):
    packed = packed_in(texts)
    libraries = ("packaging", "yaml")
    finder = modulefinder.ModuleFinder([str(folder_of(name).parent) for name in libraries])
    for name, text in packed.items():
        if name.startswith("harness_") and name.endswith(".py"):
            finder.scan_code(compile(text, name, "exec"), modulefinder.Module("user"))
    reached = {
        Path(module.__file__).relative_to(folder_of(library).parent).as_posix()
        for name, module in finder.modules.items()
        if (library := name.partition(".")[0]) in libraries and module.__file__.endswith(".py")
    }
    assert {"packaging/_parser.py", "yaml/scanner.py"} < reached <= set(packed)
    assert not {"packaging/licenses/_spdx.py", "packaging/metadata.py"} & set(packed)


@pytest.mark.parametrize(
    ("statement", "modules"),
    [
        ("import os", []),
        ("import lib", ["__init__"]),
        ("import os, lib.a as other", ["__init__", "a"]),
        ("from lib.a import *", ["__init__", "a"]),
        ("def f():\n    from lib import (\n        name,  # (why)\n        a,\n    )", ["__init__", "a"]),
        ("from lib import name, \\\n    a", ["__init__", "a"]),
        ("if True: import lib.a", ["__init__", "a"]),
        ("from lib.sub.b import name", ["__init__", "a", "sub/__init__", "sub/b", "sub/c"]),
    ],
)
def test_each_form_of_import_is_followed(statement, modules):
    library = dict.fromkeys(["lib/__init__.py", "lib/a.py", "lib/unused.py", "lib/sub/__init__.py"], "")
    library |= {"lib/sub/b.py": "from . import c", "lib/sub/c.py": "from ..a import x\nfrom .b import y"}
    assert list(packer.reachable(library, [("user.py", statement)])) == [f"lib/{each}.py" for each in modules]


def test_the_skill_runs_no_text_by_itself_and_declares_its_request(texts):
    own = {name: text for name, text in packed_in(texts).items() if name.startswith("harness_")}
    for name, text in {**own, "run.py": texts["scripts/run.py"]}.items():
        if name.endswith(".py"):
            names = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
            assert not names & {"exec", "eval", "compile"}, name
    _, frontmatter, body = texts["SKILL.md"].split("---\n", 2)
    assert "Network access is optional" in frontmatter and DEFAULT_HTTPS_TARGET in body
