"""The command line. It holds no statistics, and loads the library only when a command runs."""

import atexit
import gc

import click

from testsize import __version__
from testsize.cli.app import app
from testsize.cli.audit import audit
from testsize.cli.common import Commands
from testsize.cli.evaluate import evaluate, example
from testsize.cli.plan import plan
from testsize.cli.split import split


@click.group(
    cls=Commands,
    commands=[plan, split, audit, evaluate, example, app],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
@click.pass_context
def main(ctx: click.Context) -> None:
    """Size a test set, and put cluster-aware intervals on a prediction model's results."""
    # Looking for garbage among the objects that libraries make on import, and again at exit, took a third of a command.
    if ctx.invoked_subcommand != "app":  # a server lives long enough to make garbage of its own
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
