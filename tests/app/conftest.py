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


@pytest.fixture(scope="module")
def shared_page(browser, address):
    with watched_page(browser, permissions=["clipboard-read", "clipboard-write"]) as page:
        page.goto(address)
        expect(page.locator("#cargo-summary")).to_contain_text("Example")
        yield page


@pytest.fixture
def bench(shared_page):
    """The packing tab with a new project, which is much quicker than a new page."""
    size = shared_page.viewport_size
    shared_page.evaluate("""() => {
        for (const dialog of document.querySelectorAll("dialog")) dialog.close();
        document.getElementById("new-project").click();
    }""")
    expect(shared_page.locator("#project-title")).to_have_text("Untitled")
    yield shared_page
    shared_page.set_viewport_size(size)
