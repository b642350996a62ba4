"""`testsize app`."""

from pathlib import Path

import click

PACKAGE = Path(__file__).parents[1]
LOOPBACK = "127.0.0.1"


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
    from streamlit.web.cli import main as streamlit

    # The app's config.toml holds the rest. These two are flags as well, since flags outrank environment variables.
    settings: dict[str, object] = {"server.address": host or LOOPBACK, "browser.gatherUsageStats": "false"}
    if host not in (None, LOOPBACK, "localhost"):
        click.echo(f"Anyone who can reach {host} can use the app: it has no login and no encryption.", err=True)
        settings |= {"server.allowedHosts": "*", "browser.serverAddress": LOOPBACK if host == "0.0.0.0" else host}
    if port is not None:
        settings["server.port"] = port
    if no_browser:
        settings["server.headless"] = "true"
    flags = [f"--{name}={value}" for name, value in settings.items()]
    streamlit(["run", str(app_folder() / "streamlit_app.py"), *flags], prog_name="streamlit")
