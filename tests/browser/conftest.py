import shutil
from contextlib import contextmanager

import pytest
from browser_helpers import serve_bird_graph
from playwright.sync_api import sync_playwright

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


# Not for the session: Playwright runs an event loop, which tests in other directories would meet.
@pytest.fixture(scope="module")
def browser():
    # The headless shell opens a page in a third of the CPU time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    if not (executable := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)


@pytest.fixture
def open_page(browser):
    @contextmanager
    def open_checked_page(base_url):
        """Yield a page. Fail on a script error, dialog, image or request outside `base_url`."""
        with browser.new_context(base_url=base_url) as context:
            page, errors = context.new_page(), []
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: errors.append(error))
            page.on("dialog", lambda dialog: errors.append(dialog))
            page.on(
                "request", lambda request: base_url in request.url or errors.append(request.url)
            )
            yield page
            assert page.locator("img").count() == 0
            assert errors == []

    return open_checked_page


@pytest.fixture(scope="module")
def bird_server(tmp_path_factory):
    with serve_bird_graph(tmp_path_factory) as server:
        yield server


@pytest.fixture
def page(open_page, bird_server):
    with open_page(bird_server.url) as browser_page:
        yield browser_page
