import asyncio
import tomllib

import pytest
from click.testing import CliRunner

from testsize.cli import main
from testsize.cli.app import app_folder
from ui import server


def sent_by_guard(scope):
    """What the guard sends, in front of a stand-in for Streamlit that accepts everything."""
    sent = []

    async def accepting(scope, receive, send):
        await send({"type": "http.response.start" if scope["type"] == "http" else "websocket.accept", "headers": []})

    async def record(message):
        sent.append(message)

    asyncio.run(server.OwnPagesOnly(accepting)(scope, None, record))
    return sent


@pytest.mark.parametrize(
    ("origin", "answer"),
    [(b"http://127.0.0.1:8501", "accept"), (b"http://127.0.0.1:9000", "close"), (b"https://other.invalid", "close")],
)
def test_only_the_apps_own_pages_may_connect(origin, answer):
    sent = sent_by_guard({"type": "websocket", "headers": [(b"host", b"127.0.0.1:8501"), (b"origin", origin)]})
    assert [message["type"] for message in sent] == [f"websocket.{answer}"]


def test_pages_tell_the_browser_to_ask_no_other_host():
    (start,) = sent_by_guard({"type": "http", "headers": []})
    assert dict(start["headers"])[b"content-security-policy"].startswith(b"default-src 'self'")


def test_streamlit_knows_every_setting_and_they_are_the_private_ones():
    from streamlit import config

    sections = tomllib.loads((app_folder() / ".streamlit/config.toml").read_text())
    settings = {f"{name}.{key}": value for name in sections if name != "theme" for key, value in sections[name].items()}
    assert set(settings) <= set(config.get_config_options())
    assert settings["server.address"] == settings["browser.serverAddress"] == "127.0.0.1"
    assert settings["browser.gatherUsageStats"] is settings["server.showEmailPrompt"] is False
    assert settings["client.showErrorDetails"] == "none"


@pytest.fixture
def launch(monkeypatch):
    """The settings that `testsize app` hands to Streamlit, which is not started."""

    def run(*flags):
        handed = []
        monkeypatch.setattr("streamlit.web.cli.main", lambda words, **_: handed.extend(words))
        ran = CliRunner().invoke(main, ["app", *flags], catch_exceptions=False)
        assert handed[:2] == ["run", str(app_folder() / "streamlit_app.py")]
        return dict(word.removeprefix("--").split("=") for word in handed[2:]), ran.stderr

    return run


def test_the_command_stays_on_loopback_unless_asked(launch):
    settings, warning = launch()
    assert (settings, warning) == ({"server.address": "127.0.0.1", "browser.gatherUsageStats": "false"}, "")
    settings, warning = launch("--host", "0.0.0.0", "--port", "9000", "--no-browser")
    assert [settings[f"server.{name}"] for name in ("address", "port", "headless")] == ["0.0.0.0", "9000", "true"]
    assert "no login" in warning


@pytest.mark.parametrize(("headless", "expected"), [(False, ["http://127.0.0.1:9000"]), (True, [])])
def test_a_browser_opens_unless_told_not_to(monkeypatch, headless, expected):
    options = {"server.headless": headless, "server.port": 9000, "browser.serverAddress": "127.0.0.1"}
    opened = []
    monkeypatch.setattr(server.st, "get_option", options.__getitem__)
    monkeypatch.setattr(server, "loading", server.threading.Thread())
    monkeypatch.setattr(server.webbrowser, "open", opened.append)
    monkeypatch.setattr(server.threading.Thread, "start", server.threading.Thread.run)

    async def start_and_stop():
        async with server.lifespan(None):
            pass

    asyncio.run(start_and_stop())
    assert opened == expected
