"""`testsize app`."""

import errno
import ipaddress
import os
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import click

PACKAGE = Path(__file__).parents[1]
LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)


def app_folder() -> Path:
    """Inside the package when installed, and beside it in a checkout."""
    return PACKAGE / "app" if (PACKAGE / "app/streamlit_app.py").is_file() else PACKAGE.parent / "app"


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="By default the first free one from 8501.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option("--host", metavar="ADDRESS", help=f"Listen here, where others may reach it, in place of {LOOPBACK}.")
def app(port: int | None, no_browser: bool, host: str | None) -> None:
    """Plan, split and evaluate in the browser.

    The app serves this computer alone, and keeps uploads in memory. Stop it with Ctrl-C.
    """
    import uvicorn

    with _listener((host or LOOPBACK).strip("[]"), port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        if not address.is_loopback:
            click.echo(f"Anyone who can reach {host} can use the app: it has no login and no encryption.", err=True)
        name = {4: LOOPBACK, 6: "::1"}[address.version] if address.is_unspecified else bound
        _set_environment(port, f"{name} localhost" if address.is_loopback else "*")
        url = f"http://{f'[{name}]' if address.version == 6 else name}:{port}"
        click.echo(f"testsize is at {url}. Stop it with Ctrl-C.")
        if not no_browser:  # its request waits at the socket until the server is ready
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        # `streamlit run` would also advertise, and update files of its own in the user's home folder.
        sys.path.insert(0, str(app_folder()))
        with suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config("streamlit_app:app", log_level="warning", access_log=False)).run([listener])


def _listener(host: str, port: int | None) -> socket.socket:
    for each in [port] if port else USUAL_PORTS:
        try:
            return socket.create_server((host, each), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise click.ClickException(f"Cannot listen at {host}: {error}. Check --host and --port.") from None
    raise click.ClickException(f"Port {each} is in use. Choose another with --port.")


def _set_environment(port: int, hosts: str) -> None:
    """Streamlit's variables outrank the app's config.toml, so the user's own, meant for other apps, are put aside."""
    for name in [name for name in os.environ if name.startswith("STREAMLIT_")]:
        del os.environ[name]
    os.environ |= {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_ALLOWED_HOSTS": hosts}
