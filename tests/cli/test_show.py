"""`show`, and `recommend` for names and typos."""

import json
import subprocess

import pytest

from tests.support import roots, studio
from tests.support.files import write_tree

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
        ("read a QR code", "unknown", "The nearest: Make QR codes"),
        ("convert PDF to Excel", "unknown", "No task"),
        ("command timeout", "unknown", "No task"),
        ("Excel library", "present", "openpyxl"),
        ("Power Point", "present", "Power Point, read as a task"),
        ("Libre Office", "unknown", "The program soffice"),
        ("Mat plot lib", "present", "matplotlib"),
        ("pandas.foo", "unknown", "does not list its parts"),
        ("dbm.gnu", "unknown", "does not list its parts"),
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
    assert found == {"git": "absent", "gitpython": "present", "polars": "absent", "polars skill": "present"}


def test_a_tool_is_not_known_until_the_agent_gives_its_list(inspector):
    assert statuses(inspector, "KnowledgeSearch", "slack server", "tools", "nosuchlib", "Outlook") == {
        "KnowledgeSearch": "unknown",
        "slack server": "unknown",
        "tools": "unknown",
        "nosuchlib": "absent",
        "Outlook": "unknown",
    }
    assert "Not looked at: tools" in inspector("show", "nosuchlib", code=1).stdout
    listed = {
        **studio.OBSERVATIONS,
        "mcpTools": [{"server": "files", "tool": "read_all"}],
        "mcpServers": ["files"],
    }
    given = {"stdin": json.dumps(listed)}
    names = ("mcp__files__read_all", "files/read_all", "read_all", "files server")
    assert set(statuses(inspector, *names, "--tools", "-", **given).values()) == {"present"}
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
    assert "that mentions 'Nope'" in inspector.error(*big, "--section", "Nope")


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


def test_bad_names_are_refused(inspector):
    assert "no range" in inspector.error("show", "pandas>=2", *STUDIO)
    assert "none of these names is a skill" in inspector.error("show", "pandas", "--section", "x", *STUDIO)


def test_recommend_takes_names_and_typos_and_else_lists_the_tasks(inspector, tmp_path):
    write_tree(tmp_path / "bin", {"git": "#!/bin/sh\n"})
    (tmp_path / "bin/git").chmod(0o755)
    text = inspector("recommend", "git").stdout
    assert "git: present." in text and "gitpython" not in text
    assert "pandas: present." in inspector("recommend", "is pandas installed?", *STUDIO).stdout
    assert inspector.json("recommend", "make an exel file", *STUDIO)["choices"][0]["name"] == "openpyxl"
    assert "Word files into PDF" not in inspector("recommend", "convert PDF to Word", *STUDIO).stdout
    assert 'says nothing of "open HEIC"' in inspector("recommend", "open HEIC photos", *STUDIO).stdout
    titles = inspector.json("recommend", "zzzz qqqq", *STUDIO)["tasks"]
    assert "Draw charts" in titles and "Draw charts" in inspector("recommend", "zzzz qqqq", *STUDIO).stdout


def test_every_listed_task_can_be_asked_for_by_its_title():
    from harness_inspector.catalog import search, tasks

    assert all(search.matching_tasks(each.title, tasks.load()) == [each] for each in tasks.load())
