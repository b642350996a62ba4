"""A call written as Python and as a command. Pages pass the same keywords to the library, so the three agree."""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

WIDTH = 76


@dataclass(frozen=True)
class Expression:
    """Python source that is written out as it stands, such as a variable's name."""

    source: str


@dataclass(frozen=True)
class Recipe:
    """The lines that repeat a result."""

    python: Sequence[str] = ()
    shell: Sequence[str] = ()

    def __add__(self, other: "Recipe") -> "Recipe":
        return Recipe([*self.python, *other.python], [*self.shell, *other.shell])


def literal(value: Any) -> str:
    if isinstance(value, Expression):
        return value.source
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    return repr(value)


def python_call(start: str, /, *arguments: Any, **keywords: Any) -> str:
    """`start(arguments, keywords)`, on one line if it fits."""
    parts = [*map(literal, arguments), *(_keyword(name, value) for name, value in keywords.items())]
    line = f"{start}({', '.join(parts)})"
    return line if len(line) <= WIDTH else f"{start}(\n" + "".join(f"    {part},\n" for part in parts) + ")"


def _keyword(name: str, value: Any) -> str:
    line = f"{name}={literal(value)}"
    if len(line) <= WIDTH or not isinstance(value, list):
        return line
    return f"{name}=[\n" + "".join(f"        {literal(item)},\n" for item in value) + "    ]"


def command(name: str, /, *arguments: str, **keywords: Any) -> str:
    return wrapped_command(shlex.join(["testsize", name, *arguments]), **keywords)


def wrapped_command(start: str, /, **keywords: Any) -> str:
    """A command with more flags, for a POSIX shell. A list repeats its flag, and True is a flag alone."""
    parts: list[list[str]] = []
    for word in shlex.split(start):
        if word.startswith("--") or not parts:
            parts.append([])
        parts[-1].append(word)
    for keyword, given in keywords.items():
        for value in given if isinstance(given, list) else [given]:
            words = () if value is True else value if isinstance(value, tuple) else (value,)
            parts.append([f"--{keyword.replace('_', '-')}", *map(str, words)])
    first, *rest = map(shlex.join, parts)
    lines = [first]
    for part in rest:
        if len(lines[-1]) + len(part) < WIDTH - 2:
            lines[-1] += f" {part}"
        else:
            lines.append(f"  {part}")
    return " \\\n".join(lines)
