from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browser import browser, chromium
from support.programs import diffchunk

AXE = Path(__file__).parent / "bridge/node_modules/axe-core/axe.min.js"

expect.set_options(timeout=30_000)  # A busy machine draws slowly.


@pytest.fixture(scope="module")
def launched():
    if not chromium():
        pytest.skip("needs chromium on the PATH, or CHROMIUM")
    with browser() as shared:
        yield shared


@pytest.fixture
def page(launched):
    with launched.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


@pytest.fixture
def visit(page):
    def visit(url=None):
        """With no address, it reloads."""
        page.goto(url) if url else page.reload()
        page.wait_for_selector("html[data-ready]")
        return page

    return visit


@pytest.fixture
def show(visit, tmp_path):
    def show(*arguments):
        diffchunk(*arguments, "-o", tmp_path / "page.html")
        return visit((tmp_path / "page.html").as_uri())

    return show


@pytest.fixture
def barriers(page):
    """Gives what axe-core finds against the page as it stands, in both themes."""
    if not AXE.exists():
        pytest.skip("needs `npm install` in tests/cards/bridge")

    def barriers():
        page.evaluate(AXE.read_text("utf-8"))
        found = []
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            for rule in page.evaluate("axe.run()")["violations"]:
                found += [(scheme, rule["id"], node["html"][:100], node["failureSummary"]) for node in rule["nodes"]]
        return found

    return barriers
