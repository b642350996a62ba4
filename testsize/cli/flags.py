"""The options that the library's messages name, as they are typed here."""

from collections.abc import Mapping

import click

from testsize.support.calls import as_flags
from testsize.support.messages import Option, Spelling


def spelling(commands: Mapping[str, click.Command], running: str) -> Spelling:
    """Each option as the running command's flag. One that it lacks is said to be another command's, or Python's."""

    def spell(option: Option) -> str:
        for name in (running, *commands):
            if typed := _typed(option, commands[name]):
                return typed if name == running else f"{name}'s {typed}"
        return f"Python's {option}"

    return spell


def running_spelling() -> Spelling:
    """That of the command at work."""
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group) and root.invoked_subcommand
    return spelling(root.command.commands, root.invoked_subcommand)


def _typed(option: Option, command: click.Command) -> str | None:
    if option == Option("cluster", None):
        option = Option("independent")
    flag = f"--{option.name.replace('_', '-')}"
    own = next((each for each in command.params if flag in each.opts or each.name == option.name), None)
    if not isinstance(own, click.Option):
        return own.human_readable_name if own else None
    flag = flag if flag in own.opts else own.opts[-1]
    if option.value is False:
        return next(iter(own.secondary_opts), f"--no-{flag[2:]}")
    return flag if option.value is ... else " ".join(as_flags({flag[2:]: option.value}))
