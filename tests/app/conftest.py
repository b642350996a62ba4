import html
import os
import re
import shlex
import sys
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
import streamlit as st
from click.testing import CliRunner
from streamlit.testing.v1 import AppTest

from benchmarks import browsing
from testsize.cli import main

APP = Path(__file__).parents[2] / "app"
INPUTS = ("number_input", "selectbox", "multiselect", "radio", "checkbox", "toggle", "text_input", "file_uploader")
# Runs first in the server. It notes and stops any reach beyond loopback, and notes every file opened for writing.
WATCH = """
import os, re, sys

COMPILED = re.compile("__pycache__|[.]pyc")

log = open("watched.txt", "w", buffering=1)

def watch(event, details):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        address = details[0] if "get" in event else details[1]
        if (address[0] if isinstance(address, tuple) else address) != "127.0.0.1":
            print(event, address, file=log)
            raise OSError("not loopback")
    if event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
        if isinstance(details[0], (str, bytes, os.PathLike)) and not COMPILED.search(str(details[0])):
            print(event, details[0], file=log)

sys.addaudithook(watch)
"""


class Visitor:
    """Uses the app by its labels, and fails on any exception that reaches the page."""

    def __init__(self, page="plan", link=None):
        self.app, self.tabs = AppTest.from_file(str(APP / "main.py"), default_timeout=120), {}
        self.app.query_params.update(link or {})
        self.run()
        if page != "plan":
            self.go(page)

    def run(self):
        for key, name in self.tabs.items():  # AppTest does not remember which tab is open, as a browser does
            self.app.session_state[key] = name
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        return self

    def go(self, page):
        self.app.switch_page(f"views/{page}.py")
        return self.run()

    def open(self, key, tab):
        self.tabs[key] = tab
        return self.run()

    @property
    def inputs(self):
        return [each for kind in INPUTS for each in self.app.get(kind)]

    def input(self, label):
        (found,) = [each for each in self.inputs if each.label == label]
        return found

    def set(self, label, value):
        self.input(label).set_value(value)
        return self.run()

    def button(self, label):
        (found,) = [each for each in self.app.button if each.label == label]
        return found

    def press(self, label):
        self.button(label).click()
        return self.run()

    def download(self, label):
        """The bytes of the file that a download's button delivers."""
        with patch.object(st, "download_button", wraps=st.download_button) as delivered:
            self.press(label)
        content = delivered.call_args.args[1]
        return content.encode() if isinstance(content, str) else content

    def upload(self, name, content):
        self.app.file_uploader[0].set_value(
            (name, content.encode() if isinstance(content, str) else content, "text/csv")
        )
        return self.run()

    @property
    def markup(self):
        return "\n".join(re.sub(r"(?s)<style>.*?</style>", "", each.proto.body) for each in self.app.get("html"))

    @property
    def text(self):
        return html.unescape(re.sub(r"<[^>]+>", " ", self.markup))

    @property
    def answer(self):
        found = re.search(r'class="answer"[^>]*>(.*?)</p>', self.markup)
        return found and html.unescape(found[1])

    @property
    def errors(self):
        return [re.sub(r"\\(.)", r"\1", each.value) for each in self.app.error]

    @property
    def rows(self):
        """The rows of the page's tables."""
        lines = re.findall(r"(?s)<tr>(.*?)</tr>", self.markup)
        rows = [re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", line) for line in lines]
        return [[" ".join(html.unescape(cell).split()) for cell in row] for row in rows]

    def code(self, language):
        (found,) = [each.value for each in self.app.code if each.language == language]
        return found

    def run_python(self):
        """The variables that the offered Python leaves."""
        names = {}
        exec(self.code("python"), names)
        return names

    def run_commands(self, *more):
        """What each of the offered commands prints, with `more` flags on those that give a result."""
        printed = []
        for line in self.code("bash").replace("\\\n", "").splitlines():
            program, *words = shlex.split(line)
            assert program == "testsize"
            if ">" in words:
                Path(words[-1]).write_text(CliRunner().invoke(main, words[:-2]).stdout)
                continue
            ran = CliRunner().invoke(main, [*words, *more], catch_exceptions=False)
            assert ran.stdout, ran.stderr
            printed.append(ran.stdout)
        return printed


@pytest.fixture
def visit(tmp_path, monkeypatch):
    """Opens a page for a new visitor, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Visitor


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit leaves the app as __main__, which a worker process that a later test spawns would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def needed():
    """A browser's path. Without one a test is skipped, except in CI."""

    def found(path, name):
        return path or (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {name} on PATH")

    return found


@pytest.fixture(scope="module")
def window(needed):
    needed(browsing.chromium_path(), "Chromium")
    with browsing.chromium() as found:
        yield browsing.new_window(found)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with browsing.served(folder, WATCH) as address:
        yield address, folder / "watched.txt"


@pytest.fixture
def open_page(window, server):
    """Opens an address for a new visitor. Afterwards, neither side may have asked another host or written a file."""
    (address, watched), asked, pages = server, [], []

    def opened(path=""):
        pages.append(page := window.new_page())
        page.on("request", lambda request: asked.append(request.url))
        page.on("websocket", lambda connection: asked.append(connection.url))
        # The page's policy stops a request before it is made, so those attempts are gathered too.
        page.expose_function("blocked", lambda url: asked.append(f"blocked://{url}"))
        page.add_init_script("addEventListener('securitypolicyviolation', event => blocked(event.blockedURI))")
        page.goto(path if path.startswith(address) else f"{address}/{path}")
        return page

    yield opened
    for page in pages:
        page.close()
    hosts = {urlsplit(url.removeprefix("blob:")).netloc for url in asked if not url.startswith("data:")}
    assert hosts == {urlsplit(address).netloc}
    assert watched.read_text() == ""


@pytest.fixture
def saved(tmp_path_factory):
    def save(table):
        table.to_csv(path := tmp_path_factory.mktemp("upload") / "table.csv", index=False)
        return path

    return save
