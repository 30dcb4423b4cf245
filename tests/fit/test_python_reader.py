import ast
import gc
import json

import pytest

from harness_inspector.fit.local_modules import LocalModules
from harness_inspector.fit.need import Need
from harness_inspector.fit.readers.python import SOURCE_LIMIT, needs_of_python
from harness_inspector.fit.readers.python_files import needs_of_declarations, needs_of_python_file
from harness_inspector.fit.sources import Project
from harness_probes.shell.words import UNKNOWN

HEAD = "import os, sys, shutil, subprocess, requests\nfrom pathlib import Path\n"
LINUX = {"sys.platform": "linux", "os.name": "posix", "platform.system()": "Linux"}
PROBE = "try:\n import fitz\n OK = True\nexcept ImportError: OK = False\n"
CHECK = "def check():\n try: import fitz\n except ImportError: return False\n return True\n"


def needs(code, *kinds):
    found = needs_of_python(HEAD + code, "s/scripts/a.py")
    return [
        each
        for each in found
        if each.line > 2 and each.kind in kinds and all(one(LINUX) is not False for one in each.only_if)
    ]


def project(files):
    return Project("s", list(files), list(files), lambda name: files[name].encode())


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("os.system(f'cd out && prog {x}')", [f"cd out && prog {UNKNOWN}"]),
        ("subprocess.run([sys.executable, '-m', 'absent'])", [["python3", "-m", "absent"]]),
        ("def run(cmd): subprocess.run(cmd)\nrun(['gh']); run(cmd=['jq'])", [["gh"], ["jq"]]),
        ("def a(c): subprocess.run(c)\ndef b(*w): a(list(w))\nb('gh', 'pr')", [["gh", "pr"]]),
        ("c = ['a']\nc += ['b']\nc.append('c')\nsubprocess.run(c)", [["a", "b", "c"]]),
        ("c = ['open'] if sys.platform == 'darwin' else ['xdg-open']\nsubprocess.run(c)", [["xdg-open"]]),
        ("for tool in ('a', 'b'): subprocess.run([tool])", [["a"], ["b"]]),
        ("subprocess.run([str(Path(__file__).parent / 'go.sh')])", [["s/scripts/go.sh"]]),
        ("subprocess.run(whatever())", [None]),
        ("subprocess.run(sys.argv[1:])", []),
    ],
)
def test_what_is_started(code, expected):
    assert [
        each.subject for each in needs(code, "command", "inline shell", "program") if not each.excuse
    ] == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (CHECK + "if not check(): sys.exit(1)\nwork()", "needed"),
        (CHECK + "if check(): extra()\nwork()", "optional"),
        (CHECK, "doubtful"),
        (PROBE + "def main():\n if not OK: raise SystemExit(1)\n fitz.open()", "needed"),
        (PROBE + "def main():\n if OK: fitz.open()\n work()", "optional"),
        ("try: import fitz\nexcept ImportError: fitz = None", "optional"),
        ("try: import fitz\nexcept ImportError: fitz = None\nif fitz is None: sys.exit(1)", "needed"),
        ("try: import fitz\nexcept ImportError: pass\nfitz.open()", "doubtful"),
        ("def main():\n try: import fitz\n except ImportError:\n  print('no')\n  return\n work()", "needed"),
        ("def f(): import fitz\ntry: f()\nexcept ImportError: pass\nwork()", "optional"),
        ("if not shutil.which('dot'): sys.exit(1)\nsubprocess.run(['dot'])", "needed"),
        ("if shutil.which('dot'): subprocess.run(['dot'])\nwork()", "optional"),
        ("try: print(requests.get(url))\nexcept Exception as e: print(e)", "needed"),
        ("try: requests.get(url)\nexcept OSError: use_cache()", "optional"),
        ("s = requests.Session()\ns.get(url)", "needed"),
        (
            "def read():\n try: import fitz; return fitz.open(p)\n except ImportError: return 'unread'\nprint(read())",
            "doubtful",
        ),
    ],
)
def test_a_caught_failure_is_optional_only_if_the_script_goes_on(code, expected):
    (need,) = needs(code, "import", "command", "network")
    assert ("optional" if need.excuse else "doubtful" if need.doubt else "needed") == expected


def test_loopback_is_no_network_and_keys_are_listed():
    assert not needs("URL = 'http://localhost:1'\nrequests.get(f'{URL}/x')", "network")
    assert needs("requests.get('http://localhost.example/x')", "network")
    found = needs("os.environ['A']; os.getenv('B_API_KEY'); os.getenv('C', '1')", "variable")
    assert [each.name for each in found] == ["A", "B_API_KEY"]


def test_added_folders_library_calls_and_the_size_limit():
    code = "sys.path.insert(0, str(Path(__file__).parents[1] / 'lib'))\nimport pandas\nx.to_markdown()"
    assert [(each.name, each.folders) for each in needs(code, "import")] == [
        ("pandas", ("s/lib",)),
        ("pandas:to_markdown", ("s/lib",)),
    ]
    assert [each.kind for each in needs_of_python("#" * (SOURCE_LIMIT + 1), "a.py")] == ["unread"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("helper.f", ["s/scripts/helper.py"]),
        (".helper", ["s/scripts/helper.py"]),
        ("scripts.helper.f", ["s/scripts/helper.py"]),
        ("pkg.sub.f", ["s/scripts/pkg/__init__.py", "s/scripts/pkg/sub.py"]),
        ("pkg.defined", ["s/scripts/pkg/__init__.py"]),
        *((name, []) for name in ("s", "x", "pkg.gone", "pkg.gone.f", ".gone", "scripts.gone")),
    ],
)
def test_only_what_python_would_find_is_local(name, expected):
    files = dict.fromkeys(
        ["s/scripts/a.py", "s/scripts/helper.py", "s/docs/x.py", "s/scripts/pkg/sub.py"], ""
    )
    local = LocalModules(project({**files, "s/scripts/pkg/__init__.py": "defined = 1"}))
    assert local.find(Need("import", name, "s/scripts/a.py", 1)) == expected


def test_a_notebook_cell_that_does_not_parse_costs_only_itself():
    cells = [
        {"cell_type": "code", "source": [each]}
        for each in ("%pip install x\nimport torch", "(", "%%bash\nls")
    ]
    found = list(needs_of_python_file(json.dumps({"cells": cells}).encode(), "n.ipynb"))
    assert [each.subject for each in found if each.kind == "inline shell"] == ["pip install x", "ls"]
    assert [each.name for each in found if each.kind in ("import", "unread")] == ["does not parse", "torch"]


@pytest.mark.parametrize(
    ("file", "text", "expected"),
    [
        ("requirements.in", "flask", ["flask"]),
        ("setup.cfg", "[options]\ninstall_requires =\n  flask\n  rich>=1", ["flask", "rich>=1"]),
        ("setup.py", "from setuptools import setup\nR = ['flask']\nsetup(install_requires=R)", ["flask"]),
        ("setup.py", "from setuptools import setup\nsetup(install_requires=read())", ["dependencies"]),
        (
            "environment.yml",
            "dependencies:\n- python=3.11\n- rdkit\n- pip:\n  - flask",
            ["python==3.11.*", "rdkit", "flask"],
        ),
        (
            "pyproject.toml",
            "[tool.poetry.dependencies]\npython = '^3.9'\nflask = '*'",
            ["python>=3.9,<4", "flask"],
        ),
    ],
)
def test_declarations(file, text, expected):
    assert [each.name for each in needs_of_declarations(project({file: text}), file)] == expected


def test_a_tree_is_freed_without_the_collector():
    """The command line all but turns the collector off."""
    gc.collect()
    gc.disable()
    try:
        assert needs(CHECK + "if not check(): sys.exit(1)\ndef never_kept(): pass", "import")
        assert "never_kept" not in [each.name for each in gc.get_objects() if type(each) is ast.FunctionDef]
    finally:
        gc.enable()


@pytest.mark.parametrize("folder", ["a", "b"])
def test_copies_of_a_script_each_keep_their_own_place(folder):
    file = f"{folder}/run.py"
    assert {each.file for each in needs_of_python(b"import fitz", file)} == {file}
    code = HEAD + "subprocess.run([str(Path(__file__).parent / 'go.sh')])"
    assert [*needs_of_python(code.encode(), file)][-1].subject == [f"{folder}/go.sh"]
