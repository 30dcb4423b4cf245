"""Whole skills and collections: all that a skill tells the agent to run is read, and nothing else counts."""

import json
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_inspector.fit.readers.markdown import needs_of_markdown
from harness_probes.model import observed
from tests.support.archives import zipped
from tests.support.cli import Inspector
from tests.support.files import Symlink, write_tree
from tests.support.fitting import fits
from tests.support.snapshots import make

HEAD = "---\nname: simpy\ndescription: Simulates.\n---\n"
SANDBOX = {
    "python.runtime": "3.12.9",
    "runtime.os": "Linux",
    "runtime.network:https": False,
    "python.package:pypdf": observed("python.package:pypdf", "6.0", imports=["pypdf"]),
    "system.package:libc6": "2",
    "system.npm:npm": "10.0.0",
    **{
        f"system.binary:{each}": True
        for each in ("sh", "bash", "ls", "git", "node", "npm", "python3", "dirname")
    },
}


def fence(language, code, lead=""):
    return f"{lead}\n```{language}\n{code}\n```\n"


def assess(tmp_path, body, files=None, head=HEAD):
    write_tree(tmp_path / "simpy", {"SKILL.md": head + body, "scripts/ok.py": "import json", **(files or {})})
    (fit,) = fits(tmp_path / "simpy", make(SANDBOX))
    return fit


def causes(fit):
    return sorted(
        {each.name for each in fit.items if each.verdict.status == fit.status != "pass" and not each.excuse}
    )


EITHER = """
try: import pypdf; HAS_A = True
except ImportError: HAS_A = False
try: import fitz; HAS_B = True
except ImportError: HAS_B = False
if not HAS_A and not HAS_B: exit(1)
def other_way():
    if not HAS_B: raise RuntimeError
work()
"""
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": ["import torch"]}]})
FAILING = [
    ("", {"scripts/a.py": "import simpy"}, "simpy"),
    ("", {"scripts/a.py": "import x", "docs/x.py": ""}, "x"),
    ("First run `pip install scipy`.", {}, "scipy"),
    ("First, pip install scipy.", {}, "scipy"),
    ("First, pip3 install scipy.", {}, "scipy"),
    (fence("python", "from scipy import stats"), {}, "scipy"),
    (fence("", ">>> import scipy\n>>> scipy.a\n1").replace("```\n>>>", "```pycon\n>>>"), {}, "scipy"),
    ("Compile it with `pdflatex`.", {}, "pdflatex"),
    ("1. Do this:\n" + fence("bash", "  pdflatex <file>.tex [-v]"), {}, "pdflatex"),
    (fence("console", "$ pdflatex a.tex\nthis is pdfTeX"), {}, "pdflatex"),
    (fence("sh", "python {baseDir}/scripts/draw.py"), {}, "scripts/draw.py"),
    ("Run `scripts/draw.py`.", {}, "scripts/draw.py"),
    (fence("bash", "python3 - <<'EOF'\nimport scipy\nEOF"), {}, "scipy"),
    (fence("bash", 'X=$(python -c "import scipy; print(1)")'), {}, "scipy"),
    (fence("bash", "sudo apt-get install -y ffmpeg"), {}, "ffmpeg"),
    (fence("bash", "git clone https://example.com/a"), {}, "git"),
    (fence("bash", "npm install -g docx@9"), {}, "docx"),
    (fence("bash", "it's prose\nffmpeg -i a \\\n b"), {}, "ffmpeg"),
    (fence("bash", "import 'a.css'\nffmpeg -i a b"), {}, "ffmpeg"),
    ("See [more](references/more.md).", {"references/more.md": fence("py", "import scipy")}, "scipy"),
    ("## Requirements\n- `scipy` for fitting", {}, "scipy"),
    ("", {"go.sh": "ls | while read a; do ffmpeg $a; done"}, "ffmpeg"),
    ("", {"go.sh": 'command -v ffmpeg >/dev/null || { echo no; exit 1; }'}, "ffmpeg"),
    ("", {"go.sh": 'D="$(dirname "$0")"\npython3 "$D/gone.py"'}, None),
    ("", {"a.ipynb": NOTEBOOK}, "torch"),
    ("", {"scripts/tool": "#!/usr/bin/env python3\nimport torch"}, "torch"),
    ("", {"lib": Symlink("../elsewhere"), "../elsewhere/a.py": "import torch"}, "torch"),
    ("", {"a.js": "const fs = require('fs'), d = require('docx/lib')"}, "docx"),
    ("", {"a.ps1": "Get-Date"}, "pwsh"),
    ("", {"a.py": "import os; os.system('cd out && prog')"}, "prog"),
    ("", {"a.py": "import subprocess; subprocess.run('ls | prog', shell=True)"}, "prog"),
    ("", {"a.py": "import subprocess, sys; subprocess.run([sys.executable, '-m', 'absent'])"}, "absent"),
    ("Run scripts/ok.py, then scripts/a.py.", {"scripts/a.py": "import b", "scripts/b.py": "import scipy"}, "scipy"),
    (fence("python", "import fitz", "Don't forget to run this:"), {}, "fitz"),
    ("Use `scripts/sweep.py` for the sweep.", {}, "scripts/sweep.py"),
    (fence("bash", "python scripts/run.py"), {"scripts/Run.py": "print(1)"}, "scripts/run.py"),
    (fence("bash", "python scripts/a.py"), {"scripts/a.py": "from .ok import json"}, ".ok.json"),
    ("Convert it:\n\n    import fitz\n    fitz.open()\n", {}, "fitz"),
    (fence("bash", "TOOL=acme") + fence("bash", "$TOOL --json"), {}, "acme"),
    (fence("bash", "mytool auth"), {"scripts/mytool": "#!/usr/bin/env python3\nimport torch"}, "torch"),
    ("", {"a.py": "def f():\n try: import fitz\n except ImportError: return {'error': 1}\nprint(f())"}, "fitz"),
    ("", {"a.py": "import shutil, os, sys\nif shutil.which('dot'): os.system('dot'); sys.exit()\nprint('no')"}, "dot"),
]  # fmt: skip


@pytest.mark.parametrize(("body", "files", "cause"), FAILING)
def test_what_would_not_run(tmp_path, body, files, cause):
    fit = assess(tmp_path, body, files)
    assert fit.status == "fail" and causes(fit) == [cause or f"{tmp_path}/simpy/gone.py"]


@pytest.mark.parametrize(
    ("body", "files"),
    [
        ("Only prose. It is like `git` in a way.", {}),
        (fence("bash", "pip install pypdf\npython /app/skills/simpy/scripts/ok.py <in.pdf> > out"), {}),
        (fence("python", "from scripts.ok import json\nimport ok, pypdf"), {}),
        (
            fence("bash", "ffmpeg: done", "Example output:")
            + fence("text", "convert a b")
            + fence("json", "{}"),
            {},
        ),
        ("## Plots (optional)\n" + fence("python", "import scipy"), {}),
        (fence("bash", "# macOS\nbrew install poppler\n\nls"), {}),
        ("Do not use `pdflatex`.", {}),
        ("Exports differ (e.g. via `pac solution unpack`). Never `pip install \u2026` here.", {}),
        (fence("bash", "python scripts/ok.py [audit|copy|list] a\nA+=(claude-code)"), {}),
        ("Fill in templates/pr.md.", {"templates/pr.md": fence("bash", "curl https://example.com")}),
        (fence("python", "import colours"), {"assets/colours.py": ""}),
        ("Source lib.sh:" + fence("bash", "set-up now"), {"lib.sh": "set-up() { ls; }"}),
        (fence("bash", "python scripts/ok.py\n\nOptions:\n  -o PATH  The file (required)"), {}),
        ("Write a script, and run `python analyse.py`.", {}),
        (fence("", "python -m pytest tests  # if pytest is available"), {}),
        (fence("bash", "mytool auth"), {"scripts/mytool": "#!/usr/bin/env python3\nprint(1)"}),
        (fence("bash", "ls\ndata = frame.to_dict(orient='records')"), {}),
        ("Set it in the file, or run `acme --enable it`. Use `limit = 3`, and never use `fitz`.", {}),
        ("Steps:\n\n    - git is not needed\n", {}),
        (fence("bash", "python -m scripts.a"), {"scripts/a.py": "from .ok import json"}),
        (
            "Run scripts/a.py.",
            {"scripts/a.py": "try: from .ok import json\nexcept ImportError: from ok import json"},
        ),
        (fence("bash", "pwsh scripts/a.ps1", "On Windows:"), {"scripts/a.ps1": "Get-Date"}),
        (
            "",
            {
                "a.py": "import importlib.util\nif importlib.util.find_spec('rich'): from rich import print\nprint(1)"
            },
        ),
        ("", {"a.py": "import shutil, os\nif shutil.which('optipng'): os.system('optipng a')\nprint(1)"}),
        (
            "",
            {
                "assets/app.py": "import flask",
                "tests/test_a.py": "import pytest",
                "requirements/dev.txt": "ruff",
            },
        ),
        ("", {"README.md": fence("bash", "ffmpeg")}),
        ("", {"go.sh": "say() { echo; }\nif command -v jq; then jq .; else say; fi\nxdg-open a || true"}),
        ("", {"go.sh": 'case "$OSTYPE" in darwin*) open a;; *) ls;; esac'}),
        ("", {"a.js": "import fs from 'node:fs'\nimport b from './b'", "b.js": "require('path')"}),
    ],
)
def test_what_fits(tmp_path, body, files):
    fit = assess(tmp_path, body, files)
    assert (fit.status, causes(fit)) == ("pass", [])


@pytest.mark.parametrize(
    ("body", "files"),
    [
        (fence("python", "import flask", "Add this to your project:"), {}),
        (fence("python", "from my_module import a"), {}),
        (fence("bash", "git commit -m 'never closed"), {}),
        ("", {"go.sh": "if then"}),
        ("Drive the browser with Playwright.", {}),
        ("Post the message to the group's webhook.", {}),
        ("", {"a.py": 'DATA = "/mnt/c/Users/someone/kg.csv"'}),
        ("", {"go.sh": '"$TOOL" a'}),
        (fence("bash", '"$TOOL" a'), {}),
        (fence("bash", 'TOOL="/Applications/Acme.app/acme"') + fence("bash", "$TOOL --json"), {}),
        ('Run `acme exec --auto "fix it"`.', {}),
        ("Use PyMuPDF to redact each match.", {}),
        ("Fit it with `sklearn.linear_model.LinearRegression`.", {}),
        ("", {"a.py": EITHER}),
        ("Run a.py, or see more.md.", {"a.py": EITHER, "more.md": fence("py", "import fitz")}),
        (fence("bash", "python /app/skills/other/scripts/a.py"), {}),
        ("- **Rust**: `cargo test`", {}),
        ("Optionally, run `scripts/plot.py`. Then run `scripts/ok.py`.", {"scripts/plot.py": "import scipy"}),
        ("## Output\n" + fence("bash", "python scripts/a.py"), {"scripts/a.py": "import fitz"}),
        (fence("bash", "python scripts/a.py", "Run it, on Windows too:"), {"scripts/a.py": "import fitz"}),
    ],
)
def test_what_cannot_be_told(tmp_path, body, files):
    assert assess(tmp_path, body, files).status == "unverified"


@pytest.mark.parametrize("lead", ["Convert it. The page range is optional:", "## Output", "As on Windows:"])
def test_wording_does_not_excuse_the_only_code(tmp_path, lead):
    write_tree(tmp_path / "simpy", {"SKILL.md": HEAD + fence("python", "import fitz", lead)})
    (fit,) = fits(tmp_path / "simpy", make(SANDBOX))
    assert (fit.status, causes(fit)) == ("unverified", ["fitz"])


@pytest.mark.parametrize(
    ("module", "code", "needed"),
    [
        ("pandas", "pandas.read_excel('a.xls')", "xlrd"),
        ("pandas", "pandas.read_excel('a.xlsx')", None),
        ("pandas", "a.plot.kde()", "scipy"),
        ("pandas", "a.to_excel('a.ods')", "odfpy"),
        ("pandas", "a.to_excel(b, engine='xlsxwriter')", "xlsxwriter"),
        ("pandas", "a.to_excel(b, engine='openpyxl')", None),
        ("pandas", "a.corr(b, method='spearman')", "scipy"),
        ("pandas", "frame.corr(method='spearman')", None),
        ("plotly", "px.scatter(a, trendline='ols')", "statsmodels"),
        ("bs4", "bs4.BeautifulSoup(a, 'html5lib')", "html5lib"),
        ("bs4", "bs4.BeautifulSoup(a, 'html.parser')", None),
        ("pydantic", "from pydantic import BaseModel, EmailStr", "email-validator"),
        ("reportlab", "from reportlab.graphics import shapes, renderPM", "rlpycairo"),
        ("matplotlib", "matplotlib.rcParams['text.usetex'] = True", "LaTeX"),
        ("matplotlib", "matplotlib.rcParams['text.usetex'] = False", None),
        ("lxml", "from lxml.html.clean import Cleaner", "lxml-html-clean"),
        ("fontTools", "font.flavor = 'woff2'", "brotli"),
    ],
)
def test_what_one_use_of_a_library_needs(tmp_path, module, code, needed):
    write_tree(tmp_path / "simpy", {"SKILL.md": HEAD + fence("python", f"import {module}\n{code}")})
    ids = {f"python.package:{each.lower()}": each for each in (module, "openpyxl")}
    packages = {id: observed(id, "1.0", imports=[name]) for id, name in ids.items()}
    (fit,) = fits(tmp_path / "simpy", make(SANDBOX | packages))
    hints = [each.verdict.hint for each in fit.items if each.verdict.status != "pass"]
    assert fit.status == ("fail" if needed else "pass") and all(needed in each for each in hints)


def test_a_basic_command_that_is_called_optional_is_still_taken_for_granted(inspector, tmp_path):
    write_tree(tmp_path / "simpy", {"SKILL.md": HEAD + fence("bash", "sed -i s/a/b/ log", "Optionally:")})
    assert inspector.json("fit", "simpy", "--snapshot", "copilot-studio")["projects"][0]["status"] == "pass"


def test_compatibility_is_read_and_keys_are_listed(tmp_path):
    head = HEAD.replace(
        "description", "compatibility: Python 3.13+, pandoc and network access. Needs A_API_KEY\ndescription"
    )
    fit = assess(tmp_path, "It uses the Linear MCP server.", head=head)
    assert causes(fit) == ["pandoc", "python>=3.13", "the network"]
    assert [each.name for each in fit.items if each.excuse == "for you to supply"] == ["A_API_KEY", "Linear"]


def test_a_side_script_leaves_the_skill_undecided_and_is_counted(inspector, tmp_path):
    files = {"scripts/b.py": "import json", "scripts/side.py": "import scipy"}
    fit = assess(tmp_path, "Run scripts/ok.py and scripts/b.py.", files)
    assert fit.status == "unverified" and [each.status for each in fit.scripts] == ["pass", "pass", "fail"]
    assert "2 of 3 scripts fit" in inspector("fit", "simpy", "--snapshot", "copilot-studio", code=3).stdout


@pytest.mark.parametrize("front", ["installed", "bundle"])
def test_a_collection_has_a_row_for_each_skill_and_a_column_for_each_sandbox(
    inspector, tmp_path, bare_python, front
):
    bodies = {"a": "Prose.", "b": fence("python", "import fitz"), "c": fence("python", "import docx")}
    write_tree(
        tmp_path / "all",
        {
            "README.md": "",
            **{f"{name}/SKILL.md": HEAD.replace("simpy", name) + body for name, body in bodies.items()},
        },
    )
    inspector("capture", "--python", bare_python, "--out", "bare.json")
    if front == "bundle":
        inspector("skill", "build")
        zipfile.ZipFile(tmp_path / "harness-inspector.zip").extractall(tmp_path / "skill")
        inspector = Inspector(tmp_path, [sys.executable, "skill/scripts/run.py"])
    rows = [
        line
        for line in inspector("fit", "all", "--snapshot", "copilot-studio", code=1).stdout.splitlines()
        if line.startswith(("fits", "does not"))
    ]
    assert len(rows) == 3 and all(each in rows[0] for each in ("does not fit", "fitz", "pdfplumber"))
    both = ("fit", "all", "--snapshot", "copilot-studio", "--snapshot", "bare.json")
    assert [(each["name"], each["snapshot"], each["status"]) for each in inspector.json(*both, code=1)["projects"]] == [
        ("a", "copilot-studio", "pass"), ("b", "copilot-studio", "fail"), ("c", "copilot-studio", "pass"),
        ("a", "bare.json", "pass"), ("b", "bare.json", "fail"), ("c", "bare.json", "fail"),
    ]  # fmt: skip
    assert ">bare.json</th>" in inspector(*both, "--format", "html", code=1).stdout


PIECES = ["```", "```bash", "```python", "~~~", "\n", "\n", "`", "# ", "pip install ", "python ", "-m ", "uv run ", "<<E", "$(", "'", "a.py", "import ", "$ ", "\\", "sudo ", "> "]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_page_is_read_and_each_need_has_a_line_of_it(text):
    assert all(0 < each.line <= text.count("\n") + 2 for each in needs_of_markdown(text, "SKILL.md"))


GIVES_UP = "def read(p):\n try: import fitz\n except ImportError:\n  print('no fitz')\n  return {}\n return fitz.open(p)\n"
BY_A_FLAG = (
    "try: import fitz\nexcept ImportError: fitz = None\n"
    "def read(p):\n if fitz is None:\n  log.warning('no fitz')\n  return {}\n return fitz.open(p)\n"
)
BY_A_PROGRAM = (
    "import subprocess\ndef read(p):\n try: return subprocess.check_output(['pdftotext', p])\n"
    " except FileNotFoundError:\n  print('no Poppler')\n  return {}\n"
)


@pytest.mark.parametrize("reader", [GIVES_UP, BY_A_FLAG, BY_A_PROGRAM])
@pytest.mark.parametrize("placeholder", ["", "None", "''", "[]"])
@pytest.mark.parametrize(
    ("caller", "expected"),
    [
        ("text = read(p)\nsave(text)", "unverified"),
        ("text = read(p)\nif text: add(text)\nsave()", "unverified"),
        ("text = read(p) or ''\nsave(text)", "unverified"),
        ("text = read(p) or other(p)\nsave(text)", "pass"),
        ("text = read(p)\nif not text: text = other(p)\nsave(text)", "pass"),
        ("def either():\n text = read(p)\n if text: return text\n return other(p)\nsave(either())", "pass"),
    ],
)
def test_a_placeholder_after_a_warning_is_no_fallback(tmp_path, reader, placeholder, caller, expected):
    assert assess(tmp_path, "", {"a.py": reader.format(placeholder) + caller}).status == expected


@pytest.mark.parametrize("text", ["'[not read]'", "f'[{p} was not read]'"])
def test_an_apology_in_place_of_a_result_is_no_fallback(tmp_path, text):
    assert assess(tmp_path, "", {"a.py": GIVES_UP.format(text) + "save(read(p))"}).status == "unverified"


def test_what_a_skill_goes_without_is_beside_its_verdict(inspector, tmp_path):
    scripts = {
        "gap": "try:\n import fitz\n text = fitz.open(p)\nexcept ImportError: text = ''\nsave(text)",
        "whole": "try: import cjson as json\nexcept ImportError: import json\nsave(json.loads(p))",
    }
    for name, code in scripts.items():
        write_tree(tmp_path / "all" / name, {"SKILL.md": HEAD.replace("simpy", name), "a.py": code})
    options = ("--snapshot", "copilot-studio")
    projects = inspector.json("fit", "all", *options)["projects"]
    assert [(each["status"], each["goesWithout"]) for each in projects] == [("pass", ["fitz"]), ("pass", [])]
    for path in ("all", "all/gap"):
        assert "without fitz" in inspector("fit", path, *options).stdout


@pytest.mark.parametrize(
    ("listed", "code", "body", "expected"),
    [
        ("scipy", "", "", "pass"),
        ("scipy", "import pypdf", "", "unverified"),
        ("scipy", "", "SciPy has the tests.", "unverified"),
        ("scipy", "", "Run `pip install -r requirements.txt`.", "unverified"),
        ("pypdf>=7", "import pypdf", "", "fail"),
        ("dataclasses\nenum", "import pypdf, enum", "", "pass"),
        ("pymupdf", "try: import fitz\nexcept ImportError: fitz = None", "", "fail"),
        ("scipy  # optional, for speed", "import pypdf", "", "pass"),
        ("scipy  # optional", "import scipy", "", "fail"),
        ("# Optional\n# ---\nscipy\nnumba", "import pypdf", "", "pass"),
        ("# Optional\nscipy\n\npypdf>=7", "import pypdf", "", "fail"),
        ("pypdf>=7  # not optional", "import pypdf", "", "fail"),
    ],
)
def test_a_listed_package_counts_as_far_as_the_skill_uses_it(tmp_path, listed, code, body, expected):
    assert assess(tmp_path, body, {"requirements.txt": listed, "a.py": code}).status == expected


@pytest.mark.parametrize(
    "content", [b"not a zip", zipped({"SKILL.md": HEAD, "a.py": "import bs4"}).replace(b"bs4", b"xxx")]
)
def test_a_damaged_zip_in_a_folder_costs_only_its_row(tmp_path, content):
    write_tree(tmp_path, {"simpy/SKILL.md": HEAD, "bad.skill": content})
    sound, damaged = fits(tmp_path, make(SANDBOX))
    assert (sound.status, damaged.name, damaged.status) == ("pass", "bad.skill", "unverified")
    assert "not a valid zip" in damaged.items[0].verdict.hint


def test_a_script_has_a_row_unless_it_is_only_imported(tmp_path):
    files = {
        "a.py": "import subprocess, lib, both\nsubprocess.run(['python3', 'called.py'])",
        "a.js": "require('./lib.js')",
        **dict.fromkeys(["lib.py", "both.py", "called.py", "lib.js"], ""),
    }
    fit = assess(tmp_path, fence("sh", "python3 both.py"), files)
    rows = {each.file.rpartition("/")[2] for each in fit.scripts}
    assert rows == {"a.py", "a.js", "both.py", "called.py", "ok.py"}


@pytest.mark.parametrize(("font", "status"), [("arial.ttf", "unverified"), ("/a/DejaVuSans.ttf", "pass")])
def test_a_font_that_pillow_is_given_by_name(tmp_path, font, status):
    write_tree(tmp_path, {"a.py": f"from PIL import ImageFont\nImageFont.truetype('{font}', 12)"})
    pillow = observed("python.package:pillow", "11.0", imports=["PIL"])
    (fit,) = fits(tmp_path / "a.py", make(SANDBOX | {pillow.id: pillow, "system.font:DejaVuSans.ttf": True}))
    assert fit.status == status


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("import numpy as np\nx = np.NaN", "fail"),
        ("import numpy as np, itertools\nitertools.product(np.nan)", "pass"),
        ("import numpy as np\nnp.trapz([])", "unverified"),
        ("import cv2\ncv2.CascadeClassifier()", "fail"),
        ("from PIL import Image\nImage.ANTIALIAS", "fail"),
        ("import pandas\npandas.date_range('2020', periods=2, freq='M')", "unverified"),
        ("import pandas\npandas.date_range('2020', periods=2, freq='ME')", "pass"),
        ("open('/tmp/a', 'w')", "fail"),
        ("open('/tmp/a')", "pass"),
        ("open('a.txt', 'w')", "unverified"),
        ("from collections import Mapping", "fail"),
        ("import collections\ncollections.Iterable", "fail"),
        ("import collections.abc, typing\ncollections.abc.Iterable, typing.Mapping", "pass"),
        (
            "try: from collections import Mapping\nexcept ImportError: from collections.abc import Mapping",
            "pass",
        ),
        ("import pandas\npandas.Series().fillna(method='ffill')", "fail"),
        ("import tempfile\ntempfile.mkdtemp()", "fail"),
        ("import tempfile\ntempfile.mkdtemp(dir='out')", "pass"),
        ("import pandas\npandas.DataFrame().to_excel('a.xlsx')", "unverified"),
        ("from reportlab.pdfbase.ttfonts import TTFont\nTTFont('A', 'arial.ttf')", "unverified"),
    ],
)
def test_a_use_that_an_installed_library_cannot_serve(tmp_path, code, status):
    write_tree(tmp_path, {"a.py": code})
    versions = {
        "numpy": "2.5",
        "opencv-python": "5.0",
        "pandas": "3",
        "openpyxl": "3",
        "reportlab": "4",
        "pillow": "12",
    }
    modules = {"opencv-python": "cv2", "pillow": "PIL"}
    packages = [
        observed(f"python.package:{name}", version, imports=[modules.get(name, name)])
        for name, version in versions.items()
    ]
    facts = {"runtime.filesystem:temp-dir": False, **{each.id: each for each in packages}}
    (fit,) = fits(tmp_path / "a.py", make(SANDBOX | facts))
    assert fit.status == status


@pytest.mark.parametrize(("words", "status"), [("--dir up|down|none", "pass"), ("--as json|jq", "fail")])
def test_choices_of_an_option_are_no_pipe(tmp_path, words, status):
    files = {"SKILL.md": HEAD + fence("bash", f"python3 a.py {words}") + "Tag it with `git`.", "a.py": ""}
    (fit,) = fits(write_tree(tmp_path / "simpy", files), make(SANDBOX))
    assert fit.status == status


@pytest.mark.parametrize(("version", "status"), [("1.10", "pass"), ("2.9", "fail")])
def test_a_name_that_a_release_dropped(tmp_path, version, status):
    write_tree(tmp_path, {"a.py": "from pydantic import BaseSettings"})
    package = observed("python.package:pydantic", version, imports=["pydantic"])
    (fit,) = fits(tmp_path / "a.py", make(SANDBOX | {package.id: package}))
    assert fit.status == status


@pytest.mark.parametrize(("has_temp", "status"), [(True, "pass"), (False, "unverified")])
def test_matplotlib_needs_somewhere_to_write(tmp_path, has_temp, status):
    write_tree(tmp_path, {"a.py": "import matplotlib.pyplot"})
    package = observed("python.package:matplotlib", "3.9", imports=["matplotlib"])
    facts = {package.id: package, "runtime.filesystem:temp-dir": has_temp}
    (fit,) = fits(tmp_path / "a.py", make(SANDBOX | facts))
    assert fit.status == status


@pytest.mark.parametrize(
    ("line", "script", "status"),
    [
        ("python3 /mnt/skills/public/simpy/scripts/go.py", "", "pass"),
        ("python3 /mnt/skills/public/other/scripts/go.py", "", "unverified"),
        ("python3 scripts/go.py\n- level(vix): Says how high it is", "", "pass"),
        ("python3 scripts/go.py", "import runpy\nrunpy.run_path('scripts/go.py')", "pass"),
        ("python3 scripts/go.py", "import runpy\nrunpy.run_path('../other/contract.py')", "unverified"),
    ],
)
def test_a_script_of_another_skill_is_not_taken_for_its_own(tmp_path, line, script, status):
    write_tree(tmp_path / "simpy", {"SKILL.md": HEAD + fence("bash", line), "scripts/go.py": script})
    (fit,) = fits(tmp_path / "simpy", make(SANDBOX))
    assert fit.status == status


@pytest.mark.parametrize(
    ("files", "kinds"),
    [
        ({"SKILL.md": HEAD + "## Prerequisite\n\nIt needs network access."}, ["network"]),
        ({"SKILL.md": HEAD, "a.mjs": "const get = given || globalThis.fetch;"}, ["network"]),
        ({"SKILL.md": HEAD, "a.mjs": "const got = fetched;"}, []),
    ],
)
def test_the_network_by_another_name(tmp_path, files, kinds):
    (fit,) = fits(write_tree(tmp_path / "simpy", files), make(SANDBOX))
    assert [each.kind for each in fit.items if each.kind == "network"] == kinds


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("Run `/audit:check <path>` first.", "unverified"),
        ("Then dispatch the `audit:function-analyzer` agent.", "unverified"),
        ("Run `graph-evolution` on both.", "unverified"),
        ("Name it `graph-evolution`, and tag it `type:bug-fix`.", "pass"),
        ("## Requirements\n\n- SciPy", "unverified"),
    ],
)
def test_what_a_sentence_needs_from_outside_the_skill(tmp_path, sentence, status):
    (fit,) = fits(write_tree(tmp_path / "simpy", {"SKILL.md": HEAD + sentence}), make(SANDBOX))
    assert fit.status == status
