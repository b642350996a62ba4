"""What the commands share: errors without tracebacks, and output."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from testsize.errors import InputError

if TYPE_CHECKING:
    from testsize.results import Result

Command = TypeVar("Command", bound=Callable[..., Any])
table_file = click.Path(exists=True, dir_okay=False, allow_dash=True)
sheet_option = click.option("--sheet", help="The Excel sheet to read.")


class Commands(click.Group):
    """Prints the library's errors as messages."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as a pipe into `head` expects
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from None


def output_options(command: Command) -> Command:
    """Adds --json and --save, which `emit` serves."""
    command = click.option(
        "--save",
        multiple=True,
        type=click.Path(dir_okay=False, path_type=Path),
        help="Also write the result to this .html, .md, .json, .csv or .txt file. May be repeated.",
    )(command)
    return click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")(command)


def emit(result: Result, as_json: bool, save: Sequence[Path]) -> None:
    """Print a result, then write its files."""
    if as_json:
        click.echo(result.to_json())
    else:
        from testsize.display.terminal import show

        show(result)
    for path in save:
        result.save(path)
