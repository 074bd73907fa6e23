"""The manual's links, and the source's references to it."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/README.md"])
SOURCE_FOLDERS = ("benchmarks", "examples", "firmware", "host_tools", "tests", "training")


def rendered(page):
    html = MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))
    return BeautifulSoup(html, "html.parser")


def anchors(page):
    """As GitHub makes them: lower case, without punctuation, with hyphens for spaces."""
    headings = rendered(page).select("h1, h2, h3, h4")
    return {re.sub(r"[^\w -]", "", one.text.lower()).replace(" ", "-") for one in headings}


def resolves(page, link):
    parts = urlsplit(link)
    target = page.parent / parts.path if parts.path else page
    return target.exists() and (not parts.fragment or parts.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_local_link_and_anchor_resolves(page):
    links = [tag.get("href") or tag["src"] for tag in rendered(page).select("a, img")]
    assert [link for link in links if not urlsplit(link).scheme and not resolves(page, link)] == []


def test_the_readme_links_to_every_page_of_the_manual():
    links = {urlsplit(tag["href"]).path for tag in rendered(ROOT / "README.md").select("a")}
    assert {page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/*.md")} <= links


def test_the_source_names_only_pages_that_exist():
    named = {
        page
        for folder in SOURCE_FOLDERS
        for file in (ROOT / folder).rglob("*")
        if file.suffix in {".py", ".c", ".h"}
        for page in re.findall(r"docs/[\w-]+\.md", file.read_text(encoding="utf-8"))
    }
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []
