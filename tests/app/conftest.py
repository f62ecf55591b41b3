"""The page in a real browser, against a real server."""

import pytest
from browser import watched_page
from playwright.sync_api import expect
from served import served


@pytest.fixture(scope="module")
def address():
    """Searches are cut short, since these tests are about the page."""
    with served(max_seconds=0.15) as address:
        yield address


@pytest.fixture
def page(browser, address):
    with watched_page(browser) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(address)
        expect(page.locator("#cargo-summary")).to_contain_text("Example")
        yield page
        assert all(url.startswith((address, "blob:", "data:")) for url in asked)
