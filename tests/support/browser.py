"""Real browsers. Chromium notes script errors and any request that leaves the server."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.server import PATIENCE, free_port

LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


expect.set_options(timeout=1000 * PATIENCE)


def chromium_path():
    """The headless shell is Chromium without its toolbars, and opens a page in half the time."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=flags)


def firefox_path():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def firefox(folder):
    """Playwright drives only its own build, so the system's is driven through Marionette."""
    from marionette_driver.marionette import Marionette

    options = {
        "port": free_port(),
        "gecko_log": str(folder / "gecko.log"),
        "workspace": str(folder),
    }
    driver = Marionette(bin=firefox_path(), headless=True, **options)
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


def new_tab(browser, device, faults):
    tab = browser.new_context(**device).new_page()
    tab.set_default_timeout(1000 * PATIENCE)
    local = ("http://127.0.0.1:", "http://localhost:", "data:")
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
    tab.on("response", lambda answer: answer.status < 400 or faults.append(answer.url))
    return tab
