"""A plan's arguments as Python and as a command."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

ENDS = ("-inf", "inf")


def python_call(arguments: Mapping[str, Any], pilot: bool) -> str:
    words = [json.dumps(arguments["metric"])] if "metric" in arguments else []
    words += [f"{name}={_literal(value)}" for name, value in arguments.items() if name != "metric"]
    return f"ts.plan({', '.join([*words, 'pilot=pilot'] if pilot else words)})"


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def command_line(arguments: Mapping[str, Any], pilot: bool) -> str:
    table = " --pilot FILE --y COLUMN --pred COLUMN --cluster COLUMN" if pilot else ""
    return f"testsize plan {_flags(arguments)}{table}"


def _flags(arguments: Mapping[str, Any]) -> str:
    words = [arguments["metric"]] if "metric" in arguments else []
    for name, value in arguments.items():
        flag = "--" + name.replace("_", "-")
        if name == "targets":
            words += [word for target in value for word in ("--target", _flags(target))]
        elif isinstance(value, bool):
            words.append(flag if value else "--un" + name)
        elif name == "bounds":
            words += [flag, *(end if item is None else str(item) for item, end in zip(value, ENDS, strict=True))]
        elif name == "risks" and isinstance(value, list):
            words += [flag, ",".join(map(repr, value))]
        elif name != "metric":
            words += [word for item in (value if isinstance(value, list) else [value]) for word in (flag, str(item))]
    return shlex.join(words)
