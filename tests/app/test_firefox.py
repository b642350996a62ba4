"""A smoke test in the system's own Firefox. Playwright needs a patched one, so this speaks WebDriver BiDi itself."""

import json
import shutil
import subprocess
import time

import pytest
from websockets.sync.client import connect

import testsize as ts
from benchmarks.browsing import PATIENCE

ENTER, CONTROL = "\ue007", "\ue009"
BUTTON = "[...document.querySelectorAll('button')].find(each => each.offsetParent && each.innerText.endsWith({!r}))"


def awaited(look, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.1)
    return found


class Tab:
    def __init__(self, connection, downloads):
        self.connection, self.downloads = connection, downloads
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.do("browsingContext.setViewport", viewport={"width": 1280, "height": 800})

    def send(self, method, **parameters):
        self.connection.send(json.dumps({"id": 0, "method": method, "params": parameters}))
        reply = json.loads(self.connection.recv(PATIENCE))
        assert reply["type"] == "success", reply
        return reply["result"]

    def do(self, method, **parameters):
        return self.send(method, context=self.context, **parameters)

    def find(self, script):
        """What a script gives, once that is an element or is true."""

        def look():
            ran = self.send("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=False)
            return ran.get("result", {}).get("value") and ran["result"]

        return awaited(look, script)

    def reads(self, text):
        return self.find(f"document.querySelector('.answer').innerText.includes({text!r})")["value"]

    def click(self, script):
        element = self.find(f"(found => found.scrollIntoView({{block: 'center'}}) ?? found)({script})")
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": element}}
        steps = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.do("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def enter(self, label, value):
        self.click(f"document.querySelector('input[aria-label=\"{label}\"]')")
        keys = [("keyDown", CONTROL), ("keyDown", "a"), ("keyUp", "a"), ("keyUp", CONTROL)]
        keys += [(kind, key) for key in f"{value}{ENTER}" for kind in ("keyDown", "keyUp")]
        steps = [{"type": kind, "value": key} for kind, key in keys]
        self.do("input.performActions", actions=[{"type": "key", "id": "keyboard", "actions": steps}])

    def downloaded(self, label, name):
        self.click(BUTTON.format(label))
        file = self.downloads / name
        return awaited(lambda: file.exists() and not list(self.downloads.glob("*.part")) and file.read_text(), name)


@pytest.fixture
def tab(tmp_path, needed):
    program = needed(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    settings = {
        "network.dns.disabled": True,  # so it can reach nothing but loopback
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "browser.download.alwaysOpenPanel": False,
    }
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in settings.items()))
    start = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(start, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as browser:
        try:
            address = next(line.split()[-1] for line in browser.stderr if "WebDriver BiDi listening" in line)
            with connect(f"{address}/session", proxy=None, max_size=None) as connection:
                yield Tab(connection, tmp_path)
        finally:
            browser.kill()


def test_a_plan_and_a_report_in_firefox(tab, server, saved):
    asked = "question=estimate&who=rows&basis=stated&solve=size&metric=accuracy&margin=0.02&expected=0.9"
    tab.do(
        "browsingContext.navigate", url=f"{server[0]}/?{asked}&confidence_level=0.95&method=wald&v=1", wait="complete"
    )
    assert tab.reads("865 rows")  # 1.96^2 * 0.9 * 0.1 / 0.02^2, rounded up
    tab.enter("Margin (±)", 0.03)
    assert tab.reads("385 rows")
    assert json.loads(tab.downloaded("JSON", "plan.json"))["rows"] == 385

    table = ts.example()[["donor", "y", "p"]]
    expected = ts.interval("auc", table["y"], table["p"], cluster=table["donor"])
    tab.do("browsingContext.navigate", url=f"{server[0]}/evaluate", wait="complete")
    tab.do("input.setFiles", element=tab.find("document.querySelector('input[type=file]')"), files=[str(saved(table))])
    tab.click(BUTTON.format("Evaluate"))
    assert tab.reads(f"{expected.low:.3f} to {expected.high:.3f}")
    assert json.loads(tab.downloaded("JSON", "report.json"))["metrics"]["auc"]["low"] == pytest.approx(expected.low)
    tab.click("[...document.querySelectorAll('[role=tab]')].find(each => /Figures|Curves/.test(each.innerText))")
    assert tab.find("document.querySelector('.js-plotly-plot .trace path')")
