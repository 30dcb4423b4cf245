import importlib.util
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.utils import canonicalize_name

from harness_inspector.requirements import files

OLD = 'python_version < "3"'
WHEEL = "web_kit-1.0-py3-none-any.whl"
# The line, then its package, extras, versions and marker.
PIP_READS = [
    ("Web.Kit [a, b] >= 1", "web-kit", "a,b", ">=1", ""),
    ("web (==1.0);", "web", "", "==1.0", ""),
    ('web;python_version<"3" --hash sha256:00', "web", "", "", OLD),
    ("web==1 -C a=b --config-settings=c=d", "web", "", "==1", ""),
    ("web --pre --index-url https://h.test/simple", "web", "", "", ""),
    (f'./{WHEEL}; python_version<"3"', "web-kit", "", "==1.0", OLD),
    (f'{WHEEL}[a];python_version<"3"', "web-kit", "a", "==1.0", OLD),
    (f"my wheels/{WHEEL}", "web-kit", "", "==1.0", ""),
    (f'https://h.test/a;b/{WHEEL}?x=1#sha256=00; python_version<"3"', "web-kit", "", "==1.0", OLD),
    ("https://h.test/torch-2.5.0%2Bcpu-cp311-cp311-linux_x86_64.whl", "torch", "", "==2.5.0+cpu", ""),
    (f"https://h.test/{WHEEL}#egg=other", "web-kit", "", "==1.0", ""),
    (f"https://h.test/{WHEEL}/source.zip", None, "", "", ""),
    ("name@https://x/y.tar.gz", "name", "", "", ""),
    (f"name[a]@https://h.test/{WHEEL}", "name", "a", "", ""),
    ('name @ https://h.test/y.zip; python_version<"3"', "name", "", "", OLD),
    ('name @ https://h.test/y.zip;python_version<"3"', "name", "", "", OLD),
    ("name @ git+https://${UNSET_TOKEN}@h.test/y@v1", "name", "", "", ""),
    ("git+ssh://git@h.test/y.git@v1#subdirectory=z&egg=name", "name", "", "", ""),
    ("--editable=git+https://h.test/y#egg=name", "name", "", "", ""),
    ("--pre -e 'git+https://h.test/y#egg=name'", "name", "", "", ""),
    ("-e project", None, "", "", ""),
    ('./project; python_version<"3"', None, "", "", OLD),
    ("web-1.0.tar.bz2", None, "", "", ""),
    ("WEB-1.0.TGZ", None, "", "", ""),
    ("web # a comment that runs on \\\nswallowed", "web", "", "", ""),
    ("# a comment that does not \\\nweb", "web", "", "", ""),
    ("we\\\nb==1 \\\n# why", "web", "", "==1", ""),
    ("--extra-index https://h.test/simple\n--pypi-url=https://h.test\n-f./wheels\nweb", "web", "", "", ""),
    ("--hash=sha256:00\n--no-index --prefer-binary\nweb", "web", "", "", ""),
]
NOT_IN_EVERY_PIP = [
    ("--no-require-hashes\n--all-releases :all:\n--only-final=web\nweb", "web", "", "", ""),
    ("-e 'name[a] @ git+https://h.test/y'", "name", "a", "", ""),
    ("-e name @ git+https://h.test/y", "name", "", "", ""),
    ("git+https://h.test/y#egg=name[a]&subdirectory=z", "name", "a", "", ""),
    ("web --global-option=--quiet", "web", "", "", ""),
    (f"C:\\wheels\\{WHEEL}", "web-kit", "", "==1.0", ""),
    ("./x.whl; python_version<'3'", None, "", "", OLD),
]
ASK_PIP = """
import json, sys
from pip._internal.req.constructors import install_req_from_parsed_requirement
from pip._internal.req.req_file import parse_requirements

found = map(install_req_from_parsed_requirement, parse_requirements(sys.argv[1], session=None))
print(json.dumps([
    [each.name, ",".join(sorted(each.extras)), str(each.req.specifier if each.req else ""), str(each.markers or "")]
    for each in found
]))
"""


def read(text, **others):
    contents = {"main.txt": text, **others}
    return list(files.read("main.txt", lambda path: contents[path].encode()))


def facts(line):
    assert not line.problem
    wanted = line.requirement
    if wanted is None:
        return [None, "", "", str(line.marker or "")]
    extras = ",".join(sorted(wanted.extras))
    return [canonicalize_name(wanted.name), extras, str(wanted.specifier), str(wanted.marker or "")]


@pytest.mark.parametrize("row", PIP_READS + NOT_IN_EVERY_PIP, ids=lambda row: row[0])
def test_a_line_that_pip_reads_is_read(row):
    text, *expected = row
    assert [facts(line) for line in read(text)] == [expected]


def test_pip_agrees_with_the_table(tmp_path):
    if not importlib.util.find_spec("pip"):
        pytest.skip("pip is not installed")
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "pyproject.toml").touch()
    (tmp_path / "main.txt").write_text("\n".join(row[0] for row in PIP_READS))
    answer = subprocess.check_output([sys.executable, "-c", ASK_PIP, "main.txt"], cwd=tmp_path, env={})
    found = [(name and canonicalize_name(name), *rest) for name, *rest in json.loads(answer)]
    assert found == [row[1:] for row in PIP_READS]


@pytest.mark.parametrize(
    ("line", "path", "constrains"),
    [
        ("-rmore.txt", "more.txt", False),
        ("--requirem=more.txt", "more.txt", False),
        ("--pre -r more.txt --no-index", "more.txt", False),
        ("--index-url https://h.test -c 'my pins.txt'", "my pins.txt", True),
        ("--constraint my\\ pins.txt", "my pins.txt", True),
        ("-r sub\\more.txt", "sub/more.txt", False),
        ("-r file:///srv/my%20list.txt", "/srv/my list.txt", False),
    ],
)
def test_an_include_is_followed_wherever_it_stands_in_its_line(line, path, constrains):
    [found] = read(line, **{path: "web"})
    assert (found.file, found.requirement.name, found.is_constraint) == (path, "web", constrains)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("-flask", "no dash"),
        ("-ipython>=8", "no dash"),
        ("- flask", "no dash"),
        ("--pre flask", "no dash"),
        ("--pre-commit", "not one of pip's"),
        ("web --token=CANARY", "not one of pip's"),
        ("-r", "lacks its value"),
        ("-r 'CANARY", "not closed"),
        ("-r https://u:CANARY@h.test/more.txt", "only local files"),
        ("-r ${FOLDER}/more.txt", "environment variable"),
        ("web==${VERSION}", "environment variable"),
        ("web=1.0", "not a valid requirement"),
        ("web; CANARY", "not a valid requirement"),
    ],
)
def test_a_line_that_cannot_be_used_says_why(line, cause):
    [found] = read(line)
    assert found.requirement is None and cause in found.problem and "CANARY" not in found.problem


PIECES = ["web", WHEEL, "https://h.test/", "./", "-e", "--hash", "#egg=", "==1", OLD, *" ;@[]\\'#%-\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_line_crashes_or_hides_the_ones_around_it(text):
    lines = read(f"first\n{text}\n\nlast")
    assert (lines[0].requirement.name, lines[-1].requirement.name) == ("first", "last")
