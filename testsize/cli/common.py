"""What the commands share: errors without tracebacks, and output."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from testsize.errors import InputError
from testsize.files import check_folder, same_file

if TYPE_CHECKING:
    from testsize.results import Result

_QUOTED = r"""'[^'\\]*'|"[^"\\]*\""""
Command = TypeVar("Command", bound=Callable[..., Any])
table_file = click.Path(exists=True, dir_okay=False, allow_dash=True)


class Commands(click.Group):
    """Prints the library's errors as messages."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as a pipe into `head` expects
        except (InputError, OSError) as error:
            command = self.get_command(ctx, ctx.invoked_subcommand or "") or self
            raise click.ClickException(_with_flags(str(error), command)) from None


def _with_flags(message: str, command: click.Command) -> str:
    """The library's advice as it would be typed here: `na="text"` becomes `--na text`."""
    from testsize.display.document import visible

    flags = {
        flag[2:].replace("-", "_"): flag
        for option in command.params
        for flag in option.opts
        if isinstance(option, click.Option) and not option.is_flag and flag.startswith("--")
    }

    def typed(found: re.Match[str]) -> str:
        if found[1] not in flags:
            return found[0]
        values = [value[1:-1] for value in re.findall(_QUOTED, found[2])] or [found[2]]
        if found[2].startswith("[") and not any(o.multiple for o in command.params if flags[found[1]] in o.opts):
            return found[0]
        return " ".join(f"{flags[found[1]]} {shlex.quote(value)}" for value in values)

    message = re.sub(rf"(?<![\w'\"(])(\w+)=({_QUOTED}|\[(?:(?:{_QUOTED})(?:, )?)+\]|\d+(?:\.\d+)?)", typed, message)
    for keyword, flag in flags.items():
        if "_" in keyword:
            message = re.sub(rf"(?<![\w'\"]){keyword}(?![\w'\"=])", flag, message)
    return visible(message, keep_lines=True)


def output_options(command: Command) -> Command:
    """Adds --json and --save, which `emit` serves."""
    command = click.option(
        "--save",
        multiple=True,
        type=click.Path(dir_okay=False, path_type=Path),
        callback=_check_endings,
        help="Also write the result to this .html, .md, .json, .csv or .txt file. May be repeated.",
    )(command)
    return click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")(command)


def _check_endings(ctx: click.Context, option: click.Parameter, paths: Sequence[Path]) -> Sequence[Path]:
    """Before the work, which may be long, and may count as a look at a locked test set."""
    for path in paths:
        from testsize.display.export import form_of

        form_of(path)
        check_folder(path)
    return paths


def emit(result: Result, as_json: bool, save: Sequence[Path]) -> None:
    """Print a result, and write its files even if a pipe closes early."""
    try:
        if as_json:
            click.echo(result.to_json())
        else:
            from testsize.display.terminal import show

            show(result)
    finally:
        for path in save:
            _check_not_an_input(path)
            result.save(path)


def _check_not_an_input(path: Path) -> None:
    ctx = click.get_current_context()
    for option in ctx.command.params:
        given = ctx.params.get(option.name or "")
        if isinstance(option.type, click.Path) and isinstance(given, str | Path) and same_file(path, given):
            raise InputError(f"--save would overwrite {str(given)!r}, which this command uses. Choose another name.")
