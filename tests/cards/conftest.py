import pytest
from playwright.sync_api import expect
from support.browser import browser, chromium
from support.programs import diffchunk

expect.set_options(timeout=30_000)  # A busy machine draws slowly.


@pytest.fixture
def page():
    if not chromium():
        pytest.skip("needs chromium on the PATH, or CHROMIUM")
    with browser() as launched:
        page, errors = launched.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


@pytest.fixture
def show(page, tmp_path):
    def show(*arguments):
        diffchunk(*arguments, "-o", tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return show
