"""The call that the Evaluate page makes, and the same call written out."""

from collections.abc import Mapping
from typing import Any

import testsize as ts
from testsize.support.calls import Expression, command, python_call
from ui.recipe import Recipe
from ui.source import Source


def keywords_for(given: Mapping[str, Any]) -> dict[str, Any]:
    y = given["y"]
    return {**given, "y": y[0] if isinstance(y, list) and len(y) == 1 else y, "cluster": given.get("cluster")}


def _reading(source: Source, given: Mapping[str, Any]) -> dict[str, Any]:
    return source.reading(given, only=True)


def evaluated(source: Source, given: Mapping[str, Any]) -> ts.Report:
    return ts.evaluate(ts.read_table(source.files(), **_reading(source, given)), **keywords_for(given))


def recipe_for(source: Source, given: Mapping[str, Any]) -> Recipe:
    flags = {f"no_{name}" if value is False else name: value is False or value for name, value in given.items()}
    if isinstance(classes := given.get("pred", [None])[0], dict):
        del flags["pred"]
        flags["class_pred"] = [f"{label}={name}" for label, name in classes.items()]
    if "cluster" not in given and "block" not in given:
        flags["independent"] = True
    return source.recipe("table = ts.read_table", _reading(source, given)) + Recipe(
        [python_call("report = ts.evaluate", Expression("table"), **keywords_for(given)), "print(report)"],
        [command("evaluate", *source.paths, **flags, **source.options)],
    )
