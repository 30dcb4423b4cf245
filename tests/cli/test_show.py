"""`show`, and `recommend` for names and typos."""

import json
import subprocess

import pytest

from harness_inspector.catalog import programs, stand_ins
from harness_inspector.show import asking
from tests.support import roots, studio
from tests.support.files import Program, distribution, write_tree

STUDIO = ("--snapshot", "copilot-studio")
_CODES = {"present": 0, "absent": 1, "unknown": 3}


def statuses(inspector, *arguments, **options):
    answers = inspector.json("show", *arguments, code=None, **options)["answers"]
    return {each["name"]: each["status"] for each in answers}


def test_a_module_is_present_just_when_it_imports(inspector, twin):
    names = "PIL cv2 docx pptx yaml bs4 fitz sklearn torch dateutil json tomllib distutils winreg google google.protobuf"
    script = "import importlib.util as u, sys; print(*[n for n in sys.argv[1:] if u.find_spec(n)])"
    real = subprocess.run([twin, "-c", script, *names.split()], capture_output=True, text=True, check=True)
    found = statuses(inspector, *names.split(), "--python", twin)
    assert [name for name, status in found.items() if status == "present"] == real.stdout.split()
    assert set(found.values()) == {"present", "absent"}


@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("Python_Docx", "present", "python-docx 1."),
        ("Beautiful Soup", "present", "beautifulsoup4"),
        ("python.package:PyYAML", "present", "pyyaml"),
        ("the pandas library", "present", "pandas"),
        ("knowledge search", "present", "The tool KnowledgeSearch"),
        ("analyzing-pdf", "present", "built in"),
        ("Write Word documents", "present", "python-docx"),
        ("scikit learn", "absent", "not among the Python packages"),
        ("pymupdf", "absent", "is installed"),
        ("weather tool", "absent", "not among the tools"),
        ("Excel skill", "present", "analyzing-xlsx"),
        ("pycrypto package", "absent", "not among"),
        ("Copilot SDK", "unknown", "github-copilot-sdk"),
        ("open HEIC photos", "unknown", "No task"),
        ("sign a PDF", "unknown", "The nearest: "),
        ("read a QR code", "present", "opencv"),
        ("read a barcode", "unknown", "The nearest: Make QR codes"),
        ("Japanese in a PDF", "present", "reportlab"),
        ("GitHub CLI", "unknown", "The program gh"),
        ("convert PDF to Excel", "unknown", "No task"),
        ("command timeout", "unknown", "No task"),
        ("read .doc Word files", "unknown", "No task"),
        ("read xlsb Excel files", "unknown", "No task"),
        ("read a Word doc", "present", "python-docx"),
        ("Microsoft Word program", "unknown", "The program winword"),
        ("Excel program", "unknown", "The program excel"),
        ("linear regression", "present", "numpy"),
        ("YAML", "present", "provides `import yaml`"),
        ("SQLite", "unknown", "sqlite3"),
        ("browser", "unknown", "The program chromium"),
        ("Word to PDF", "unknown", "without its layout"),
        ("markitdown[docx]", "present", "markitdown 0."),
        ("opencv-python", "absent", "opencv-python-headless is there"),
        ("Excel library", "present", "openpyxl"),
        ("Power Point", "present", "Power Point, read as a task"),
        ("Libre Office", "unknown", "The program soffice"),
        ("Mat plot lib", "present", "matplotlib"),
        ("pandas.foo", "unknown", "does not list its parts"),
        ("dbm.gnu", "unknown", "does not list its parts"),
        ("pandas 2", "absent", "3.0.4 is present. That is not version 2."),
        ("pandas 3.0", "present", "3.0.4"),
        ("pandas>=2,<4", "present", "3.0.4"),
        ("pandas ~= 2.1", "absent", "3.0.4"),
        ("pandas 2 or later", "present", "3.0.4"),
        ("Jinja 2", "present", "jinja2 3."),
        ("python>=3.13", "absent", "3.12"),
        ("python 3.1", "absent", "3.12"),
        ("cd", "present", "built into bash"),
        ("ocr", "present", "Not looked at: programs"),
        ("git", "unknown", "say to the agent"),
        ("pdf-magic", "unknown", "Not looked at: programs"),
        ("tool.schema:bash", "unknown", "Not looked at"),
    ],
)
def test_names_as_people_give_them(inspector, name, status, said):
    text = inspector("show", name, *STUDIO, code=_CODES[status]).stdout
    headline = f"{name}: {status.replace('unknown', 'not known')}."
    assert headline in text.replace(", read as a task", "") and said in text


def test_a_namesake_of_another_kind_is_not_the_thing(inspector, tmp_path):
    site = {"git/__init__.py": "", "GitPython-3.1.dist-info/METADATA": "Name: GitPython\nVersion: 3.1\n"}
    write_tree(tmp_path / "site", {**site, "GitPython-3.1.dist-info/RECORD": "git/__init__.py,,\n"})
    studio.write_skills(tmp_path / "skills", ["polars"])
    looking = {"env": {"PYTHONPATH": tmp_path / "site"}}
    found = statuses(
        inspector, "git", "gitpython", "polars", "polars skill", "--skills-dir", "skills", **looking
    )
    assert found == {"git": "absent", "gitpython": "unusable", "polars": "absent", "polars skill": "present"}


def test_a_tool_is_not_known_until_the_agent_gives_its_list(inspector):
    assert statuses(inspector, "KnowledgeSearch", "slack server", "tools", "nosuchlib", "Outlook") == {
        "KnowledgeSearch": "unknown",
        "slack server": "unknown",
        "tools": "unknown",
        "nosuchlib": "unknown",
        "Outlook": "unknown",
    }
    assert "Not looked at: tools" in inspector("show", "nosuchlib", code=3).stdout
    software = statuses(inspector, "nosuchlib installed", "nosuchlib library", "polars", "ffmpeg", "Verdana")
    assert set(software.values()) == {"absent"}
    assert inspector.json("recommend", "is nosuchlib installed?")["status"] == "absent"
    listed = {
        **studio.OBSERVATIONS,
        "mcpTools": [{"server": "files", "tool": "read_all"}],
        "mcpServers": ["files"],
    }
    given = {"stdin": json.dumps(listed)}
    names = ("mcp__files__read_all", "files/read_all", "read_all", "files server")
    assert set(statuses(inspector, *names, "--tools", "-", **given).values()) == {"present"}
    inspector("show", "nosuchlib", "--tools", "-", code=1, **given)
    text = inspector("show", "read_bash", "--tools", "-", **given).stdout
    assert "timeout" in text and '"minimum": 1' in text and "KnowledgeSearch" not in text


def test_it_runs_only_the_checks_that_the_name_needs(inspector):
    active = ("--active-safe", "--https-target", "https://127.0.0.1:1/")
    assert "runtime.network" not in inspector("show", "pydantic", *active).stderr
    done = inspector("show", "internet", *active, code=1)
    assert done.stderr.count("Active check") == 1 and "by HTTPS: no" in done.stdout


def test_a_skill_by_outline_section_and_page(inspector, tmp_path):
    steps = "".join(f"## Step {n}\n\n{f'Do thing {n}. ' * 60}\n\n### Notes\n\nOn {n}.\n\n" for n in range(60))
    write_tree(tmp_path / "skills/big", {"SKILL.md": f"---\nname: big\ndescription: Big.\n---\n{steps}"})
    big = ("show", "big", "--skills-dir", "skills")
    outline = inspector(*big).stdout
    assert "## Step 59" in outline and "Do thing" not in outline
    section = inspector(*big, "--section", "step 1").stdout
    assert (
        "Do thing 1." in section
        and "On 1." in section
        and "Do thing 2." not in section
        and "thing 10." not in section
    )
    assert "On 33." in inspector(*big, "--section", "do thing 33").stdout
    pages = [inspector(*big, "--page", number).stdout for number in (1, 2, 3, 4)]
    assert "page 4 of 4" in pages[-1] and all(len(each.encode()) <= 16_000 for each in pages)
    assert all("".join(pages).count(f"Do thing {n}.") == 60 for n in range(60))
    assert "has 4 pages" in inspector.error(*big, "--page", 5)
    missing = inspector(*big, "--section", "Nope", code=1).stdout
    assert 'The section "Nope" is absent' in missing and "## Step 59" in missing


def test_a_fonts_name_is_no_proof_of_what_it_can_draw(inspector, tmp_path):
    write_tree(tmp_path / "root", {**roots.SYSTEM, "usr/share/fonts/LiberationSans-Bold.ttf": ""})
    assert statuses(
        inspector, "Liberation Sans", "Verdana font", "Arial", "Greek font", "--root", "root"
    ) == {
        "Liberation Sans": "present",
        "Verdana font": "absent",
        "Arial": "absent",
        "Greek font": "unknown",
    }
    assert "Liberation Sans is there" in inspector("show", "Arial", "--root", "root", code=1).stdout


def test_a_version_of_python_is_that_version(inspector):
    assert statuses(inspector, "Python 3", "python 3.12", "python 3.1", *STUDIO) == {
        "Python 3": "present",
        "python 3.12": "present",
        "python 3.1": "absent",
    }


_USE_FONTS = r"""
import io, json, re, sys
import matplotlib.font_manager, matplotlib.figure
from PIL import ImageFont
from reportlab.pdfbase import cidfonts, pdfmetrics, ttfonts

with matplotlib.rc_context({"pdf.use14corefonts": True}):
    figure, pdf = matplotlib.figure.Figure(), io.BytesIO()
    for name in ("Helvetica", "Times", "Courier"):
        figure.text(0, 0, "a", family=name)
    figure.savefig(pdf, format="pdf")
core = [name for name in pdfmetrics.standardFonts if name.encode() in re.findall(rb"/BaseFont\s+/(\S+)", pdf.getvalue())]
own = [each.name for each in matplotlib.font_manager.fontManager.ttflist if "mpl-data" in each.fname]
vera = ttfonts.TTFont("Vera", "Vera.ttf").face.familyName.decode()
json.dump({
    "matplotlib": [name for name in own if "Display" not in name and "Resort" not in name] + core,
    "reportlab": [*pdfmetrics.standardFonts, *cidfonts.defaultUnicodeEncodings, vera],
    "pillow": [ImageFont.load_default(9).getname()[0]],
}, sys.stdout)
"""


def test_the_fonts_that_libraries_really_carry_are_present(inspector, twin, tmp_path):
    env = {"MPLCONFIGDIR": str(tmp_path)}
    real = json.loads(
        subprocess.run([twin, "-c", _USE_FONTS], capture_output=True, env=env, check=True).stdout
    )
    assert {"Helvetica", "Times-Roman", "STIXGeneral"} <= set(real["matplotlib"])
    everyday = {"Times", "Vera", "Vera Sans", "Bitstream Vera", "DejaVu", "STIX", "Computer Modern"}
    for library, fonts in real.items():
        claimed = {name for row in stand_ins.TABLE if row.name == library for name in row.names}
        assert claimed - everyday <= set(fonts)
        for each in inspector.json("show", *(f"{name} font" for name in fonts), *STUDIO)["answers"]:
            assert any(f"By the catalog, {library} " in match["note"] for match in each["matches"])


def test_a_font_is_in_a_library_only_if_that_library_is_there(inspector, tmp_path):
    dpkg = {"var/lib/dpkg/status": "Package: dash\nStatus: install ok installed\nVersion: 1\n"}
    write_tree(tmp_path / "root", {**roots.SYSTEM, **roots.installed("usr", "reportlab"), **dpkg})
    root = ("--root", "root")
    assert statuses(inspector, "Helvetica Bold", "Helvetica Neue font", "STIX", "fonts", "nosuch", *root) == {
        "Helvetica Bold": "present",
        "Helvetica Neue font": "absent",
        "STIX": "absent",
        "fonts": "present",
        "nosuch": "absent",
    }
    assert "present, but only inside a library." in inspector("show", "Helvetica font", *root).stdout


def test_chromium_stands_in_for_chrome(inspector, tmp_path):
    write_tree(tmp_path / "bin", {"chromium": Program(b"\x7fELF")})
    assert "chromium is there" in inspector("show", "Google Chrome", code=1).stdout


@pytest.mark.parametrize(
    ("name", "requires", "said"),
    [("openpyxl", ["Requires-Dist: nosuchlib"], "nosuchlib"), ("pytesseract", [], "Tesseract")],
)
def test_a_package_without_what_it_needs_is_unusable_as_for_fit(inspector, tmp_path, name, requires, said):
    write_tree(tmp_path / "site", distribution(name, "1.0", *requires, folder="."))
    write_tree(tmp_path, {"script.py": f"import {name}\n"})
    looking = {"env": {"PYTHONPATH": tmp_path / "site"}, "code": 1}
    inspector("fit", "script.py", **looking)
    text = inspector("show", f"{name} library", **looking).stdout
    assert "library: there, but unusable." in text and f"needs {said}" in text


def test_a_programs_version_is_its_own_or_is_not_known(inspector, tmp_path):
    write_tree(
        tmp_path / "bin", {"java": roots.script("#!/bin/sh", "echo 'openjdk version \"1.8.0_392\"' >&2")}
    )
    assert "--active-safe" in inspector("show", "Java 8", code=3).stdout
    active = ("--active-safe", "--https-target", "https://127.0.0.1:1/")
    assert statuses(inspector, "Java 8", "java 1.8", "Java 17", "java>=11", *active) == {
        "Java 8": "present",
        "java 1.8": "present",
        "Java 17": "absent",
        "java>=11": "absent",
    }


def test_builtins_are_those_of_the_real_shells(inspector):
    for shell in programs.SHELLS:
        names = [name for name, shells in programs.BUILT_INTO.items() if shell in shells]
        said = subprocess.run([shell, "-c", f"type {' '.join(names)}"], capture_output=True, text=True).stdout
        assert said.count("shell builtin") == len(names)
    assert statuses(inspector, "cd") == {"cd": "absent"}  # there is no shell on this PATH


def test_a_tools_settings_are_shown(inspector):
    given = {
        "stdin": json.dumps(
            {"tools": [{"name": "look", "type": "web_search", "max_uses": 3, "key": "hunter2"}]}
        )
    }
    text = inspector("show", "look", "--tools", "-", **given).stdout
    assert "Its settings: " in text and "maxUses: 3" in text and "hunter2" not in text


def test_bad_names_are_refused(inspector):
    assert "no range" in inspector.error("show", "pand*", *STUDIO)
    assert "should be a range" in inspector.error("show", "pandas>=two", *STUDIO)
    assert "none of these names is a skill" in inspector.error("show", "pandas", "--section", "x", *STUDIO)


def test_recommend_takes_names_and_typos_and_else_lists_the_tasks(inspector, tmp_path):
    write_tree(tmp_path / "bin", {"git": "#!/bin/sh\n"})
    (tmp_path / "bin/git").chmod(0o755)
    text = inspector("recommend", "git").stdout
    assert "git: present." in text and "gitpython" not in text
    assert "pandas: present." in inspector("recommend", "is pandas installed?", *STUDIO).stdout
    assert inspector.json("recommend", "make an exel file", *STUDIO)["choices"][0]["name"] == "openpyxl"
    assert "Word files into PDF" not in inspector("recommend", "convert PDF to Word", *STUDIO).stdout
    assert 'says nothing of "animated"' in inspector("recommend", "edit animated photos", *STUDIO).stdout
    titles = inspector.json("recommend", "zzzz qqqq", *STUDIO)["tasks"]
    assert "Draw charts" in titles and "Draw charts" in inspector("recommend", "zzzz qqqq", *STUDIO).stdout


def test_every_listed_task_can_be_asked_for_by_its_title():
    from harness_inspector.catalog import search, tasks

    assert all(search.matching_tasks(each.title, tasks.load()) == [each] for each in tasks.load())


def test_an_extra_whose_packages_are_absent_is_unusable(inspector):
    assert statuses(inspector, "markitdown[xls]", *STUDIO) == {"markitdown[xls]": "unusable"}


def test_what_only_a_search_of_the_whole_root_finds_is_shown(inspector, tmp_path):
    files = {"opt/s/deploy/SKILL.md": "Text", "srv/a.json": '{"mcpServers": {"hub": {"command": "a"}}}'}
    root = write_tree(tmp_path / "root", {**roots.SYSTEM, **files})
    assert set(statuses(inspector, "deploy", "hub server", "--root", root).values()) == {"present"}


def test_a_task_is_answered_with_the_temp_folder_looked_at():
    assert "runtime.folders" in asking.probes_for([asking.understand("Draw charts", {})])


def test_a_recommendation_names_all_that_its_way_takes(inspector):
    assert "[with reportlab]" in inspector("recommend", "Word to PDF", "--snapshot", "copilot-studio").stdout
