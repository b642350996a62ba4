"""A plan's arguments as Python and as a command."""

import json
import shlex
from collections.abc import Mapping
from typing import Any


def python_call(arguments: Mapping[str, Any], pilot: bool) -> str:
    words = [json.dumps(arguments["metric"])] if "metric" in arguments else []
    words += [f"{name}={_literal(value)}" for name, value in arguments.items() if name != "metric"]
    return f"ts.plan({', '.join([*words, 'pilot=pilot'] if pilot else words)})"


def _literal(value: Any) -> str:
    return json.dumps(value) if isinstance(value, str) else repr(value)


def command_line(arguments: Mapping[str, Any], pilot: bool) -> str:
    words = ["testsize", "plan"]
    for name, value in arguments.items():
        flag = "--" + name.replace("_", "-")
        if name == "metric":
            words.append(value)
        elif name == "targets":
            words += [word for target in value for word in ("--target", json.dumps(target))]
        elif isinstance(value, bool):
            words.append(flag if value else "--un" + name)
        elif name == "risks" and isinstance(value, list):
            words += [flag, ",".join(map(repr, value))]
        else:
            items = value if isinstance(value, list) else [value]
            if name == "bounds":
                words += [
                    flag,
                    *(str(end if item is None else item) for item, end in zip(items, ("-inf", "inf"), strict=True)),
                ]
            else:
                words += [word for item in items for word in (flag, str(item))]
    return shlex.join(words) + (" --pilot FILE --y COLUMN --pred COLUMN --cluster COLUMN" if pilot else "")
