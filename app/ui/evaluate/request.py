"""What the Evaluate page is asked for. The report, the Python and the command all come from this one value."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import testsize as ts
from testsize.support.calls import Expression, bounds_as_flag, command, python_call
from ui.evaluate.lock import Lock
from ui.recipe import Recipe
from ui.source import Source


@dataclass(frozen=True)
class Evaluation:
    source: Source
    keywords: Mapping[str, Any]  # for `ts.evaluate`
    lock: Lock | None

    @staticmethod
    def of(source: Source, given: Mapping[str, Any], lock: Lock | None) -> "Evaluation":
        keywords, y = dict(given), given["y"]
        keywords |= {"y": y[0] if isinstance(y, list) and len(y) == 1 else y, "cluster": given.get("cluster")}
        if further := keywords.pop("further", None):
            keywords["threshold"] = [*[given.get("threshold")] * ("threshold" in given), *further]
        return Evaluation(source, MappingProxyType(keywords), lock)

    def run(self) -> ts.Report:
        table = ts.read_table(self.source.files(), **self._reading)
        if self.lock is None:
            return ts.evaluate(table, **self.keywords)
        return self.lock.look(lambda manifest: ts.evaluate(table, **self.keywords, manifest=manifest))

    def recipe(self) -> Recipe:
        keywords = {**self.keywords, **({"manifest": self.lock.files[0].path} if self.lock else {})}
        caution = [f"# This is a further look. It is added to {self.lock.log_name!r}."] if self.lock else []
        return self.source.recipe("table = ts.read_table", self._reading) + Recipe(
            [*caution, python_call("report = ts.evaluate", Expression("table"), **keywords), "print(report)"],
            [command("evaluate", *self.source.paths, **_as_flags(keywords), **self.source.options)],
        )

    @property
    def _reading(self) -> dict[str, Any]:
        locked = self.lock.manifest.roles_with(self.keywords) if self.lock else {}
        return self.source.reading({} if self.lock else self.keywords, **locked, only=True)


def _as_flags(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords, where the command spells them in another way."""
    flags: dict[str, Any] = {}
    for name, value in keywords.items():
        if value is False:
            flags[f"no_{name}"] = True
        elif name == "pred" and isinstance(value[0], dict):
            flags["class_pred"] = [f"{label}={column}" for label, column in value[0].items()]
        elif name == "cluster" and value is None:
            flags |= {} if "block" in keywords else {"independent": True}
        else:
            flags[name] = bounds_as_flag(value) if name == "bounds" else value
    return flags
