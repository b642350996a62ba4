"""The calls that the Split page makes, and the same calls written out."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import testsize as ts
from testsize.support.calls import Expression, command, python_call
from ui.recipe import Recipe
from ui.source import Source

AUDITED = ("cluster", "together", "site", "id", "time", "gap", "y", "pos_label")
SAME_FORMAT = {".tsv": ".tsv", ".jsonl": ".jsonl", ".parquet": ".parquet", ".xlsx": ".xlsx", ".xls": ".xlsx"}


@dataclass(frozen=True)
class Outcome:
    split: ts.Split
    audit: ts.Audit
    table: bytes  # the visitor's own cells, with the partition added


def has_test_set(given: Mapping[str, Any]) -> bool:
    return _has_plan(given) or given.get("test") != 0


def audit_keywords(given: Mapping[str, Any]) -> dict[str, Any]:
    """The checks that this split should pass."""
    keywords = {name: given[name] for name in AUDITED if name in given}
    if "follow_up" in given:  # an audit would count the events after the horizon too
        keywords = {name: value for name, value in keywords.items() if name not in ("y", "pos_label")}
    if not has_test_set(given):
        keywords["partition"] = "fold" if given.get("repeats", 1) == 1 else "fold_repeat_1"
    if given["claim"] == "new_sites":
        keywords["together"] = list(dict.fromkeys([*given.get("together", ()), given["site"]]))
    return keywords | ({"by": given["stratify"]} if "stratify" in given else {})


def output_name(source: Source) -> str:
    name = PurePath(source.name.removesuffix(".gz"))
    return f"{name.stem.lstrip('-~')}_split{SAME_FORMAT.get(name.suffix.lower(), '.csv')}"


def divided(source: Source, given: Mapping[str, Any]) -> Outcome:
    file = ts.open_table(source.file(), **source.reading(given))
    planned = {"test": given["test"].plan} if _has_plan(given) else {}
    parts = ts.split(file.frame, **{**given, **planned})
    added = {str(name): column for name, column in parts.to_frame().items()}
    content = file.to_bytes(output_name(source), added)
    return Outcome(parts, ts.audit(file.frame.assign(**added), **audit_keywords(given)), content)


def audited(source: Source, given: Mapping[str, Any]) -> ts.Audit:
    return ts.audit(ts.read_table(source.file(), **source.reading(given)), **given)


def _has_plan(given: Mapping[str, Any]) -> bool:
    return not isinstance(given.get("test", 0.0), float)


def split_recipe(source: Source, given: Mapping[str, Any]) -> Recipe:
    output, checks, start = output_name(source), audit_keywords(given), Recipe()
    keywords = dict(given) | ({"manifest": "manifest.json"} if "id" in given else {})
    flags: dict[str, Any] = keywords | source.options | {"output": output}
    if _has_plan(given):
        start, keywords["test"], flags["plan"] = (
            flags.pop("test").recipe(save="plan.json"),
            Expression("plan"),
            "plan.json",
        )
    return (
        start
        + source.recipe("file = ts.open_table", source.reading(given))
        + Recipe(
            [
                python_call("parts = ts.split", Expression("file.frame"), **keywords),
                python_call("file.save", output, Expression("dict(parts.to_frame())")),
                python_call("audit = ts.audit", Expression("file.frame.assign(**parts.to_frame())"), **checks),
                'print(parts, audit, sep="\\n")',
            ],
            [command("split", source.path, **flags), command("audit", output, **checks, **_for_output(source))],
        )
    )


def _for_output(source: Source) -> dict[str, Any]:
    return {name: value for name, value in source.options.items() if name != "sheet"}


def audit_recipe(source: Source, given: Mapping[str, Any]) -> Recipe:
    return source.recipe("table = ts.read_table", source.reading(given)) + Recipe(
        [python_call("audit = ts.audit", Expression("table"), **given), "print(audit)"],
        [command("audit", source.path, **given, **source.options)],
    )
