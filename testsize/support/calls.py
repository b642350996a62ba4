"""A call written out as Python, and as a command for a POSIX shell."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

WIDTH = 76


@dataclass(frozen=True)
class Expression:
    """Python source that is written out as it stands, such as a variable's name."""

    source: str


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


def command(name: str, /, *arguments: str, width: float = WIDTH, **keywords: Any) -> str:
    """`testsize name arguments --keywords`, on as many lines of this `width` as it needs."""
    lines = [shlex.join(["testsize", name, *arguments])]
    for flag in as_flags(keywords):
        if len(lines[-1]) + len(flag) < width - 2:
            lines[-1] += f" {flag}"
        else:
            lines.append(f"  {flag}")
    return " \\\n".join(lines)


def as_flags(keywords: Mapping[str, Any]) -> Iterator[str]:
    """A list repeats its flag, a tuple follows one flag, and True is a flag alone."""
    for keyword, given in keywords.items():
        for value in given if isinstance(given, list) else [given]:
            words = () if value is True else value if isinstance(value, tuple) else (value,)
            yield shlex.join([f"--{keyword.replace('_', '-')}", *map(str, words)])


def bounds_as_flag(bounds: tuple[Any, Any]) -> tuple[Any, ...]:
    return tuple(open_end if end is None else end for end, open_end in zip(bounds, ("-inf", "inf"), strict=True))


def plan_call(start: str, arguments: Mapping[str, Any], pilot: bool) -> str:
    metric, rest = _metric_apart(arguments)
    return python_call(start, *metric, **rest, **({"pilot": Expression("pilot")} if pilot else {}))


def plan_command(arguments: Mapping[str, Any], /, **more: Any) -> str:
    metric, rest = _metric_apart(arguments)
    return command("plan", *metric, **_as_typed(rest) | more)


def _metric_apart(arguments: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    rest = dict(arguments)
    return [rest.pop("metric")] if "metric" in rest else [], rest


def _as_typed(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A plan's arguments, where the command spells them in another way."""
    flags: dict[str, Any] = {}
    for name, value in arguments.items():
        if name == "targets":
            parts = map(_metric_apart, value)
            flags["target"] = [
                " ".join([*map(shlex.quote, metric), *as_flags(_as_typed(rest))]) for metric, rest in parts
            ]
        elif name == "paired":
            flags["paired" if value else "unpaired"] = True
        elif name == "bounds":
            flags[name] = bounds_as_flag(value)
        else:
            flags[name] = ",".join(map(repr, value)) if name == "risks" and isinstance(value, list) else value
    return flags
