"""HTML in a real browser, and hostile text in every format."""

import os
import pty
import subprocess

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from harness_probes.model import observed, unverified
from tests.support.cli import need
from tests.support.snapshots import make, save

pytestmark = pytest.mark.xdist_group("browser")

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
def commands(tmp_path):
    save(tmp_path / "old.json", hostile("1"))
    save(tmp_path / "new.json", hostile("2"))
    return [["report", "new.json"], ["diff", "old.json", "new.json", "--fail-on", "never"]]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # No name resolves, so the browser can reach nothing, whatever a page asks for.
        yield playwright.chromium.launch(
            executable_path=need("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def visit(browser, inspector, tmp_path):
    events = []

    def open_page(command, **options):
        inspector(*command, "--out", "page.html")
        page = browser.new_page(viewport={"width": 400, "height": 800}, **options)
        page.on("request", lambda request: request.url.endswith("page.html") or events.append(request.url))
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, events.append)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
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


def test_paper_gets_tables_and_no_controls(visit):
    page = visit(["report", "copilot-studio"], color_scheme="dark")
    page.emulate_media(media="print")
    assert page.locator("thead").first.is_visible() and not page.locator("#search").is_visible()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
