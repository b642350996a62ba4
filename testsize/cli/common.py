"""What the commands share: errors without tracebacks, and output."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from testsize.cli.flags import running_spelling
from testsize.support.errors import InputError
from testsize.support.files import Output, check_not_among, identity, writable, write
from testsize.support.messages import worded

if TYPE_CHECKING:
    from testsize.support.results import Result

_RESULT_OF = {"plan": "Plan", "evaluate": "Report", "split": "Split", "audit": "Audit"}
Command = TypeVar("Command", bound=Callable[..., Any])
table_file = click.Path(exists=True, dir_okay=False, allow_dash=True)
new_file = click.Path(dir_okay=False, path_type=Path)


class Commands(click.Group):
    """Prints the library's errors as messages."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            refuse_repeats(command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as a pipe into `head` expects
        except (InputError, OSError) as error:
            raise click.ClickException(as_typed(getattr(error, "message", str(error)))) from None


def as_typed(text: str) -> str:
    """The library's words for a terminal: `na="text"` becomes `--na text`."""
    from testsize.display.document import visible

    return visible(worded(text, running_spelling()), keep_lines=True)


def refuse_repeats(command: click.Command, words: Sequence[str]) -> None:
    """Many flags may be repeated, so one that cannot must not just keep its last value, as click would have it."""
    flags = [word.partition("=")[0] for word in words]
    for option in command.params:
        if (
            isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
            and sum(map(flags.count, option.opts)) > 1
        ):
            raise click.UsageError(f"{option.opts[-1]} was given more than once, but takes one value. Keep one.")


def output_options(command: Command) -> Command:
    """Adds --json and --save, which `emit` serves, and checks every file that the command is to write."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
    @click.option(
        "--save",
        multiple=True,
        type=new_file,
        help="Also write the result to this .html, .md, .json, .csv or .txt file. May be repeated.",
    )
    @functools.wraps(command)
    def checked(**given: Any) -> Any:
        _check_outputs(click.get_current_context())
        return command(**given)

    return cast(Command, checked)


def _check_outputs(ctx: click.Context) -> None:
    """Before the work, which may be long, and may count as a look at a locked test set."""
    inputs: list[Any] = []
    outputs: list[Path] = []
    for option in ctx.command.params:
        if isinstance(option.type, click.Path) and (given := ctx.params[option.name or ""]):
            (outputs if option.type is new_file else inputs).extend(
                given if option.multiple or option.nargs < 0 else [given]
            )
    read = [identity(sys.stdin if file == "-" else file) for file in inputs]
    targets = [writable(path).resolve() for path in outputs]
    for path, target in zip(outputs, targets, strict=True):
        check_not_among(path, read)
        if targets.count(target) > 1:
            raise InputError(f"{str(path)!r} is already an input or an output of this command. Choose another name.")
    for path in ctx.params["save"]:
        from testsize.display.export import check_destination

        check_destination(_RESULT_OF.get(ctx.command.name or "", ""), path)


def announcing_first_use() -> AbstractContextManager[None]:
    from testsize.kernels import announcing_compilation

    return announcing_compilation(lambda: click.echo("Compiling for first use, which takes a few seconds.", err=True))


def comma_separated(ctx: click.Context, option: click.Parameter, values: Sequence[str]) -> tuple[str, ...]:
    return tuple(name.strip() for names in values for name in names.split(","))


def emit(result: Result, as_json: bool, save: Sequence[Path], *, full: bool = True) -> None:
    """Print a result, and write its files even if a pipe closes early."""
    try:
        if as_json:
            click.echo(result.to_json())
        else:
            from testsize.display.terminal import show

            show(result, running_spelling(), full=full)
    finally:
        if save:
            write(*saved(result, save))


def saved(result: Result, paths: Sequence[Path]) -> list[Output]:
    from testsize.display.export import output

    return [output(result, path) for path in paths]
