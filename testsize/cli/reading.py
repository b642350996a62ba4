"""The options of every command that reads a table."""

from __future__ import annotations

import functools
from typing import Any, cast

import click

from testsize.cli.common import Command

_OPTIONS: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME", "help": "The Excel sheet to read."},
    "header": {"type": int, "metavar": "ROW", "help": "The row that holds the columns' names, counting from 1."},
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark, where 1,234 could be read two ways."},
    "date_format": {"metavar": "FORMAT", "help": "How dates are written, such as %d/%m/%Y, or excel for day numbers."},
    "na": {"type": click.Choice(["missing", "text"]), "help": "What NA means among ids and labels."},
    "lookalikes": {"type": click.Choice(["same", "distinct"]), "help": "What ids or labels such as a1 and A1 are."},
    "encoding": {"metavar": "NAME", "help": "For text that is not UTF-8, UTF-16 or Windows-1252."},
    "max_megabytes": {"type": float, "metavar": "MB", "help": "Raise the limit on a file's unpacked size."},
}


def reading_options(command: Command) -> Command:
    """Adds the reading flags. The command gets one argument, `reading`, to pass on as `read_table(..., **reading)`."""

    @functools.wraps(command)
    def gathered(*args: Any, **given: Any) -> Any:
        reading = {name: value for name in _OPTIONS if (value := given.pop(name)) is not None}
        return command(*args, reading=reading, **given)

    for name, settings in reversed(_OPTIONS.items()):
        click.option(f"--{name.replace('_', '-')}", **settings)(gathered)
    return cast(Command, gathered)
