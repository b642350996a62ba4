import asyncio
import json
import os
import socket
import subprocess
import sys
import tomllib
from urllib.parse import urlsplit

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


# Stands in for the server, and prints what it would run with.
REPORT = """
import json, sys, threading, uvicorn, webbrowser
from testsize.cli import main

def run(server, sockets):
    server.config.load()
    import streamlit as st
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        thread.join()
    names = ("server.allowedHosts", "server.maxUploadSize", "client.showErrorDetails", "browser.gatherUsageStats")
    found = {name.split(".")[1]: st.get_option(name) for name in (*names, "server.headless")}
    print(json.dumps(found | {"bound": sockets[0].getsockname()[:2], "opened": opened}))

opened = []
uvicorn.Server.run, webbrowser.open = run, opened.append
main(["app", *sys.argv[1:]])
"""


def launched(*flags, folder=None, **variables):
    ran = subprocess.run(
        [sys.executable, "-c", REPORT, *flags], env=os.environ | variables, cwd=folder, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    *printed, settings = ran.stdout.splitlines()
    return json.loads(settings), printed, ran.stderr


def test_the_users_own_streamlit_settings_do_not_reach_the_app(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text("[browser]\ngatherUsageStats = true\n[server]\nheadless = false")
    variables = {"STREAMLIT_CLIENT_SHOW_ERROR_DETAILS": "full", "STREAMLIT_SERVER_MAX_UPLOAD_SIZE": "5"}
    settings, printed, warning = launched(folder=tmp_path, STREAMLIT_SERVER_ADDRESS="0.0.0.0", **variables)
    host, port = settings.pop("bound")
    assert (host, warning) == ("127.0.0.1", "")
    assert settings == {
        "allowedHosts": ["127.0.0.1", "localhost"],
        "maxUploadSize": 200,
        "showErrorDetails": "none",
        "gatherUsageStats": False,
        "headless": True,  # which keeps Streamlit's pop-up away
        "opened": [f"http://127.0.0.1:{port}"],
    }
    assert len(printed) == 1 and settings["opened"][0] in printed[0]


def test_an_ipv6_host_gives_an_address_that_opens():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("needs IPv6")
    settings, _, warning = launched("--host", "::1")
    (opened,) = map(urlsplit, settings["opened"])
    assert [opened.hostname, opened.port] == settings["bound"]
    assert (settings["allowedHosts"], warning) == (["::1", "localhost"], "")


def test_listening_everywhere_is_warned_of():
    settings, printed, warning = launched("--host", "0.0.0.0", "--no-browser")
    assert (settings["allowedHosts"], settings["opened"]) == (["*"], [])
    assert "no login" in warning and "http://127.0.0.1:" in printed[0]


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        ran = CliRunner().invoke(main, ["app", "--port", port])
    assert ran.exit_code == 1 and f"Port {port} is in use" in ran.stderr
