"""HTML in a real browser, and hostile text in every format."""

import json
import os
import pty
import subprocess
from functools import cache

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from harness_probes.model import observed, unverified
from tests.support import studio
from tests.support.cli import Inspector, need
from tests.support.files import write_tree
from tests.support.snapshots import make, save

pytestmark = pytest.mark.xdist_group("browser")

PHONE, LAPTOP = {"width": 375, "height": 667}, {"width": 1280, "height": 720}
# Every kind of page: the command that makes it from the files of `samples`, and a word that only some rows have.
PAGES = {
    "reference": (["report", "copilot-studio"], "pyyaml"),
    "report": (["report", "new.json"], "analyzing-pdf"),
    "diff": (["diff", "old.json", "new.json"], "pandas"),
    "matrix": (["matrix", "old.json", "new.json", "copilot-studio"], "pillow"),
    "history": (["history", "--store", "store"], "pypdf"),
    "fit": (["fit", "collection", "--snapshot", "new.json", "--snapshot", "copilot-studio"], "scipy"),
}
every_page = pytest.mark.parametrize(("command", "word"), PAGES.values(), ids=PAGES)
REFERENCE, REPORT, DIFF = (PAGES[name][0] for name in ("reference", "report", "diff"))
WRITING = "全角\u3000空白 10\u202f000 می\u200cخواهم 👩\u200d💻"  # noqa: RUF001
ORDER = {
    "allOf": [{"$ref": "#/$defs/order"}, {"required": ["size"]}],
    "$defs": {
        "order": {
            "type": "object",
            "properties": {
                "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
                "size": {"enum": ["S", "L"]},
            },
        }
    },
}

HOSTILE = (
    "</td></pre></summary><script>document.title='ran'</script><img src=//x.test/a onerror=alert(1)>\n# Forged\n[l](javascript:alert(1)) `|` \x1b]0;t\x07\u202e [bold]\" "
    + "w" * 200
)


def hostile(mark):
    text = HOSTILE + mark
    sections = [{"heading": text, "level": 1, "characters": 1, "digest": mark}]
    findings = [
        observed(f"python.package:{HOSTILE}", text, summary=text, url="javascript:alert(1)", imports=[text]),
        observed("python.package:b", "1", url='https://x.test/"onmouseover="alert(1)'),
        observed(f"tool:{HOSTILE}", True),
        observed(f"tool.description:{HOSTILE}", text * 2),
        observed(f"tool.schema:{HOSTILE}", {"type": "object", "properties": {text: {"description": text}}}),
        observed(f"skill:{HOSTILE}", True, problems=[text], location=text, description=text),
        observed(f"skill.instructions:{HOSTILE}", mark, sections=sections, text="```\n" + text),
        observed(f"system.binary:{text}", True),
        observed(text, text, note=text),
        unverified(f"why:{text}", text),
    ]
    return make({each.id: each for each in findings}, label=text)


@pytest.fixture
def commands(tmp_path, samples):
    save(tmp_path / "old.json", hostile("1"))
    save(tmp_path / "new.json", hostile("2"))
    return [["report", "new.json"], ["diff", "old.json", "new.json", "--fail-on", "never"]]


@pytest.fixture(scope="module")
def agents_side(tmp_path_factory):
    """Real captures of a stand-in's tools and skills, before and after one line of a skill is edited."""
    folder = tmp_path_factory.mktemp("agent")
    skills = folder / "app" / "skills"
    studio.write_skills(skills, studio.SKILLS[1:-1])
    tools = [*studio.TOOLS, {"name": "order", "description": WRITING, "inputSchema": ORDER}]
    (folder / "tools.json").write_text(
        json.dumps({**studio.OBSERVATIONS, "tools": tools, "skills": [*studio.SKILLS[:-1], "refunds"]})
    )
    found = {}
    for side, days in (("old", 30), ("new", 14)):
        text = f"---\nname: refunds\ndescription: Handles refunds.\n---\n# Refunds\nAllow {days} days.\n"
        write_tree(folder / "home/.agents/skills/refunds", {"SKILL.md": text})
        for kept, option in (("", ["--skill-text"]), ("-no-text", [])):
            snapshot = Inspector(folder).capture(
                "--only", "agent", "--tools", "tools.json", "--skills-dir", skills, *option
            )
            found[side + kept] = {
                each.id: each for each in snapshot.findings if each.status == "observed" and ":" in each.id
            }
    return found


@pytest.fixture
def samples(tmp_path, agents_side):
    packages = {"python-docx": "1.2.0", "openpyxl": "3.1.5", "reportlab": "5.0.0", "pillow": "12.3.0"}
    both = {
        **{f"python.package:{name}": version for name, version in packages.items()},
        "python.proof:python-docx": True,
        "python.proof:reportlab": observed("python.proof:reportlab", False, cause="No font was found."),
        "agent.harness:copilot-studio": True,
        "system.font:LiberationSans-Bold.ttf": True,
    }
    before = {"python.package:pandas": "3.0.4", **{f"system.binary:program{n}": True for n in range(96)}}
    for name, agent in agents_side.items():
        if name.startswith("old"):
            snapshot = make({**agent, **both, **before})
        else:
            after = {"python.package:pillow": "12.4.0", "python.package:pypdf": "6.14.2"}
            snapshot = make({**agent, **both, **after}, skipped=["system.binary:"], at="2027-01-09T09:30:00Z")
        save(tmp_path / f"{name}.json", snapshot)
        if "-" not in name:
            (tmp_path / "store").mkdir(exist_ok=True)
            save(tmp_path / f"store/{snapshot.captured_at.replace(':', '')}.json", snapshot)
    for name, modules in {"letters": "docx", "forecast": "scipy, openpyxl", "sheets": "pandas"}.items():
        text = f"---\nname: {name}\ndescription: Makes {name}.\n---\nRun `python3 scripts/make.py`.\n"
        write_tree(
            tmp_path / "collection" / name, {"SKILL.md": text, "scripts/make.py": f"import {modules}\n"}
        )


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # No name resolves, so the browser can reach nothing, whatever a page asks for.
        yield playwright.chromium.launch(
            executable_path=need("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-gpu"]
        )


@pytest.fixture(scope="module")
def window(browser):
    """A window for each set of options. It costs far more than a tab, and closes with its last one."""

    @cache
    def window(**options):
        context = browser.new_context(**options)
        context.new_page()
        return context

    return window


@pytest.fixture
def visit(window, inspector, tmp_path, samples):
    events, pages = [], []

    def open_page(command, viewport=PHONE, color_scheme="light", **options):
        inspector(*command, "--out", "page.html", code=None)
        page = window(**options).new_page()
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme)
        page.set_default_timeout(15_000)
        pages.append(page)
        page.on("request", lambda request: request.url.endswith("page.html") or events.append(request.url))
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, events.append)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert events == []


def scrolls_sideways(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_search_and_filters(visit):
    page = visit(["report", "copilot-studio"])
    rows = page.locator("tbody tr:visible")
    everything = rows.count()
    page.fill("#search", "EXCEL write")
    assert 0 < rows.count() < 5 and all("excel" in text.lower() for text in rows.all_inner_texts())
    page.fill("#search", "")
    page.click("button:text-is('unknown')")
    assert 0 < rows.count() == page.locator("tbody tr", has=page.locator(".badge:text-is('unknown')")).count()
    page.click("button:text-is('unknown')")
    assert rows.count() == everything > 97 and not scrolls_sideways(page)
    assert all(page.locator(link.get_attribute("href")).count() == 1 for link in page.locator("nav a").all())


def test_it_reads_without_javascript_and_follows_the_theme(visit):
    page = visit(["report", "copilot-studio"], java_script_enabled=False)
    assert (
        page.locator("td >> text=python-docx").first.is_visible() and not page.locator("#search").is_visible()
    )
    themes = [visit(["report", "copilot-studio"], color_scheme=each) for each in ("light", "dark")]
    assert len({each.evaluate("getComputedStyle(document.body).backgroundColor") for each in themes}) == 2


def test_five_thousand_packages_can_be_searched(visit, tmp_path):
    page = visit(
        ["report", save(tmp_path / "s.json", make({f"python.package:p{n}x": "1" for n in range(5000)}))]
    )
    page.fill("#search", "p4999x")
    assert (
        page.locator("#count").inner_text().startswith("1 of 5")
        and page.locator("td >> text=p4999x").is_visible()
    )


def test_hostile_text_stays_text_in_a_browser(visit, commands):
    for command in commands:
        page = visit(command)
        assert page.title() != "ran" and page.locator("script").count() == 1 and not scrolls_sideways(page)
        assert page.locator("img, a:not([href^='#']), [onmouseover]").count() == 0
        assert "<script>document.title" in page.inner_text("main")


def test_hostile_text_stays_text_in_markdown(inspector, commands):
    for command in commands:
        tokens = MarkdownIt("commonmark").enable("table").parse(inspector(*command, "--format", "md").stdout)
        inline = [child.type for token in tokens for child in token.children or ()]
        assert not {"link_open", "image", "html_inline"} & set(inline)
        assert not [
            each
            for n, each in enumerate(tokens)
            if each.type == "heading_open" and "Forged" in tokens[n + 1].content
        ]
        assert all(
            "<script" not in each.content and "<img" not in each.content
            for each in tokens
            if each.type == "html_block"
        )


@pytest.mark.parametrize("colour", [{}, {"NO_COLOR": "1"}])
def test_hostile_text_stays_text_in_a_terminal(inspector, tmp_path, commands, colour):
    for command in commands:
        ours, theirs = pty.openpty()
        env = {**inspector.env, "TERM": "xterm", "COLUMNS": "2000", **colour}
        with subprocess.Popen(inspector.command(*command), stdout=theirs, env=env, cwd=tmp_path) as process:
            os.close(theirs)
            shown = subprocess.run(["cat"], stdin=ours, capture_output=True).stdout.decode()
        assert process.returncode == 0 and "\\x1b]0;t\\x07\\u202e [bold]" in shown and "\x1b]" not in shown
        assert ("\x1b[36m" in shown) == (not colour)


def ask(page, query):
    page.fill("#search", query)
    return page.inner_text("#answer")


def highlighted(page):
    return page.evaluate(
        "[...CSS.highlights.get('match')].map(each => each.startContainer.data.slice(each.startOffset, each.endOffset))"
    )


def is_clear_of_the_bar(locator):
    return locator.evaluate(
        "node => node.getBoundingClientRect().top >= document.getElementById('controls').getBoundingClientRect().bottom"
    )


@every_page
@pytest.mark.parametrize("viewport", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_matches_are_in_view_and_highlighted_and_nothing_overflows(visit, command, word, viewport):
    page = visit(command, viewport)
    rows = page.locator("tbody tr:visible")
    everything = rows.count()
    ask(page, word.upper())
    assert (
        0 < rows.count() < page.locator("tbody tr").count()
        and rows.first.bounding_box()["y"] < viewport["height"] - 40
    )
    assert word in [each.lower() for each in highlighted(page)] and not scrolls_sideways(page)
    assert ask(page, "nothing-has-this") and rows.count() == 0
    assert ask(page, "") == "" and rows.count() == everything and not scrolls_sideways(page)


@every_page
def test_the_bar_covers_neither_a_heading_nor_the_focus(visit, command, word):
    page = visit(command, {"width": 900, "height": 400})
    for link in page.locator("nav a").all():
        link.click()
        assert is_clear_of_the_bar(page.locator(link.get_attribute("href") + " h2"))
    stops = page.locator("main :is(a, summary):visible")
    for stop in stops.all()[:-25:-1]:
        stop.focus()
        assert is_clear_of_the_bar(stop)


@every_page
def test_a_link_works_during_a_search_and_back_returns_to_the_search(visit, command, word):
    page = visit(command, LAPTOP)
    ask(page, word)
    found = page.inner_text("main")
    link = page.locator("nav a").last
    link.click()
    assert page.locator(link.get_attribute("href")).is_visible() and page.input_value("#search") == ""
    page.go_back()
    page.wait_for_selector("body.searching")
    assert page.input_value("#search") == word and page.inner_text("main") == found


@every_page
def test_paper_gets_tables_and_no_controls_and_names_its_filter(visit, command, word):
    page = visit(command, color_scheme="dark")
    page.emulate_media(media="print")
    assert (
        page.locator("thead").first.is_visible()
        and not page.locator("#search, #printed").filter(visible=True).count()
    )
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    page.emulate_media(media="screen")
    ask(page, word)
    page.emulate_media(media="print")
    assert page.locator("#printed").is_visible() and word in page.inner_text("#printed")


def test_a_search_tells_present_from_absent_from_not_looked_at(visit):
    page = visit(REFERENCE)
    for spelling in ("pdfminer.six", "python_docx", "Python Docx", "docx", "PIL", "import yaml", "pandas>=2"):
        assert ask(page, spelling).startswith("present The Python package"), spelling
    assert "absent No Python package, tool or skill named “scipy” is installed." in ask(page, "scipy")
    absent, unknown = ask(page, "qpdf").split("not looked at", 1)
    assert "program" not in absent and "programs" in unknown and "say to the agent" in unknown
    assert "No Python package" not in ask(page, "json")
    assert "installed Write Excel workbooks" in ask(page, "spreadsheets") and "absent" not in ask(
        page, "excel"
    )
    category = page.locator("caption").first.text_content().partition(" (")[0]
    assert "absent" not in ask(page, category) and page.locator("caption").first.is_visible()
    page = visit(["report", "old.json"])
    assert (
        "No Python package, program on PATH" in ask(page, "qpdf")
        and ask(page, "program7") == "present The program program7"
    )
    assert (
        ask(page, "liberation").startswith("present The font file")
        and page.locator("text=LiberationSans").last.is_visible()
    )


def test_a_filter_does_not_hide_a_package_that_is_searched_for(visit):
    page = visit(REFERENCE)
    page.click("button:text-is('installed')")
    ask(page, "certif")
    assert page.locator("td >> text=certifi").first.is_visible()


def test_unknowns_are_words_with_something_to_say(visit):
    text = visit(REFERENCE).locator("section").last.inner_text()
    assert "Programs, fonts" in text and "say to the agent: Inspect the harness" in text
    assert not any(raw in text for raw in ("agent.unreported", "runtime.", "--tools", "not-visible"))


def test_the_title_says_what_and_when_and_a_page_can_be_written_again(visit, inspector):
    assert visit(REFERENCE).title() == "Harness snapshot: Copilot Studio's sandbox, 2026-07-14 07:27 UTC"
    inspector(*REFERENCE, "--out", "page.html")


def test_task_badges_lead_to_rows_whose_status_is_explained(visit):
    page = visit(REPORT, LAPTOP)
    for task, status in (("Write Word documents", "proven"), ("Write PDF", "failed")):
        page.click(f"#lead .badge:text-is('{task}')")
        target = page.locator("tr:target")
        assert target.inner_text().split("\t")[:2] == [task, status] and is_clear_of_the_bar(target)
        assert f"{status.title()} means" in page.inner_text("#s1")
    assert "No font was found." in target.inner_text()


def test_a_diff_adds_up_and_can_show_only_what_breaks(visit):
    page = visit(DIFF)
    assert "1 breaking change among 4: 1 removed, 2 changed, 1 added. Also 96 no longer" in page.inner_text(
        "#lead"
    )
    page.click("button:text-is('breaking')")
    (only,) = page.locator("tbody tr:visible").all_inner_texts()
    assert "pandas" in only


def test_a_changed_skills_lines_stand_at_its_row(visit):
    page = visit(DIFF)
    page.click("button:text-is('changed')")
    lines = page.locator("tr:has-text('refunds') + .more pre")
    assert lines.is_visible() and "-Allow 30 days.\n+Allow 14 days." in lines.inner_text()


def test_every_id_of_one_cause_can_be_opened_and_searched(visit):
    page = visit(DIFF)
    page.click("summary:text-is('All 96 of them')")
    assert page.locator("li:visible").count() == 96
    ask(page, "program95")
    assert page.locator("li:visible").all_inner_texts() == ["system.binary:program95"]


def test_a_skill_whose_text_was_not_kept_says_how_to_get_it(visit):
    for command in (["report", "new-no-text.json"], ["diff", "old-no-text.json", "new-no-text.json"]):
        text = visit(command).locator("tr:has-text('refunds') + .more").first.text_content()
        assert "not kept" in text and "keep the full text of each skill" in text


def test_skills_are_totalled_and_told_apart(visit):
    text = visit(REPORT).inner_text("section:has(h2:text-is('Skills'))")
    assert "8 skills: 1 added, 7 built in. The text of the 7 on disk comes to" in text


def test_a_tool_has_its_parameters_in_a_table_and_its_words_as_written(visit):
    page = visit(REPORT, LAPTOP)
    ask(page, "order")
    assert WRITING in page.text_content("main")
    page.click("summary:has-text('order in full')")
    rows = page.locator(".more:visible tbody tr")
    assert [each.locator("td").all_inner_texts()[:4] for each in rows.all()] == [
        ["size", "string", "yes", '"L", "S"'],
        ["note", "string or null", "no", ""],
    ]
