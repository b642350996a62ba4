"""The app in a real browser, for its benchmark and its tests. Everything stays on loopback."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]'
PATIENCE = 60  # seconds, which allows for compiling the kernels


def chromium_path():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def served(folder, before=""):
    """The address of `testsize app`, started in `folder` after the Python in `before`, once it takes connections."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    start = f"{before}\nfrom testsize.cli import main\nmain(['app', '--no-browser', '--port', '{port}'])"
    server = subprocess.Popen([sys.executable, "-c", start], cwd=folder, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + PATIENCE
        while not _listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The app did not start.")
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium():
    """A browser that can resolve no name."""
    with sync_playwright() as playwright:
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=[rules, "--disable-gpu"])
        try:
            yield browser
        finally:
            browser.close()


def new_window(browser):
    """With an empty cache. Each of its pages is a visitor of their own to the app."""
    window = browser.new_context(viewport={"width": 1280, "height": 800})
    window.set_default_timeout(PATIENCE * 1000)
    return window


def answer(page, unlike=None):
    """The sentence at the top of a result, once it is not `unlike` and the page is at rest."""
    page.wait_for_function(
        "old => ![undefined, old].includes(document.querySelector('.answer')?.innerText)", arg=unlike
    )
    page.wait_for_selector(IDLE)
    return page.locator(".answer").inner_text()


def enter(page, label, value):
    field = page.get_by_label(label, exact=True)
    field.fill(str(value))
    field.press("Enter")


def pick(page, label, option):
    field, wanted = page.get_by_role("combobox", name=label), page.get_by_role("option", name=option, exact=True)
    for _ in range(2):  # a list closes if the page scrolls under it, as it does while a fold opens
        field.hover()
        page.wait_for_timeout(400)
    field.click()
    wanted.click()


def upload(page, path):
    page.locator("input[type=file]").first.set_input_files(path)


def button(page, name):
    return page.locator(".stButton button:visible", has_text=name).first


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return Path(download.value.path()).read_bytes()
