"""Headless Chromium for the tests of pages."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

PATIENCE = 120_000  # In milliseconds. The first pack after an install compiles the kernels.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    """The Chromium or Chrome on PATH, drawing WebGL in software."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*QUIET, "--enable-unsafe-swiftshader"])
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, **options):
    """A page that fails the test if its scripts raise an error or break its content security policy."""
    page, faults = browser.new_page(**{"viewport": {"width": 1280, "height": 760}, **options}), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: faults.append(error.stack or str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    try:
        yield page
    finally:
        page.close()
        assert faults == []


def wait_until_drawn(page, root="body"):
    """The numbers of draw calls and triangles in the 3D view's last frame, once it has one."""
    stage = page.wait_for_selector(f"{root} .stage[data-triangles]:not([data-triangles='0'])")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return int(stage.get_attribute("data-calls")), int(stage.get_attribute("data-triangles"))
