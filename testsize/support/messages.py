"""Messages that name options as data, so that Python, the command line and the app each spell them their own way."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from testsize.support.calls import literal


@dataclass(frozen=True)
class Option:
    """An option that a message names, by its Python keyword, with the value that it advises if there is one."""

    name: str
    value: Any = ...

    def __str__(self) -> str:
        return self.name if self.value is ... else f"{self.name}={literal(self.value)}"


Spelling = Callable[[Option], str]


class Message(str):
    """Text as Python's users read it, which remembers where it names an option.

    `+`, `joined`, `listed` and another `Message` keep the options. An f-string and `str.join` leave only the text.

    >>> advice = Message("Give ", Option("na", "text"), " to keep them.")
    >>> print(advice)
    Give na="text" to keep them.
    >>> worded(advice, lambda option: f"--{option.name} {option.value}")
    'Give --na text to keep them.'
    """

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Message:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(each for part in parts for each in parts_of(part))
        return message

    def __add__(self, other: str) -> Message:
        return Message(self, other)

    def __radd__(self, other: str) -> Message:
        return Message(other, self)


def parts_of(text: str | Option) -> tuple[str | Option, ...]:
    return text.parts if isinstance(text, Message) else (text,)


def as_subject(name: str) -> Message:
    """How a shared check names what it checks: a keyword as that option, and a phrase as it stands."""
    return Message(Option(name) if name.isidentifier() else name)


def options_in(text: str) -> tuple[Option, ...]:
    return tuple(part for part in parts_of(text) if isinstance(part, Option))


def joined(separator: str, items: Iterable[str | Option]) -> Message:
    """As `separator.join(items)`."""
    return Message(*[part for item in items for part in (separator, item)][1:])


def worded(text: str, spell: Spelling) -> str:
    """`text` with each option as `spell` writes it. The words around them, a user's included, are never touched."""
    return "".join(spell(part) if isinstance(part, Option) else part for part in parts_of(text))
