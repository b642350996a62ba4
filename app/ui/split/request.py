"""What the Split page is asked for. The result, the files, the Python and the commands all come from one such value."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from types import MappingProxyType
from typing import Any

import testsize as ts
from testsize.support.calls import Expression, command, python_call
from ui.plan.planned import Planned
from ui.recipe import Recipe
from ui.source import Source
from ui.uploads import Upload

MANIFEST = "manifest.json"
AUDITED = ("cluster", "together", "site", "id", "time", "gap", "y", "pos_label")
FOR_AUDIT_ALONE = ("duplicates", "covariates")
SAME_FORMAT = {".tsv": ".tsv", ".jsonl": ".jsonl", ".parquet": ".parquet", ".xlsx": ".xlsx", ".xls": ".xlsx"}


@dataclass(frozen=True)
class Divided:
    split: ts.Split
    audit: ts.Audit
    table: bytes  # the visitor's own cells, with the partition added


@dataclass(frozen=True)
class Division:
    """A new split, and its audit."""

    source: Source
    keywords: Mapping[str, Any]  # for `ts.split`, apart from a plan and the manifest
    further_checks: Mapping[str, Any]  # for `ts.audit` alone
    planned: Planned | None

    @staticmethod
    def of(source: Source, given: Mapping[str, Any], planned: Planned | None) -> "Division":
        keywords = {name: tuple(value) if name == "coordinates" else value for name, value in given.items()}
        checks = {name: keywords.pop(name) for name in FOR_AUDIT_ALONE if name in keywords}
        return Division(source, MappingProxyType(keywords), MappingProxyType(checks), planned)

    @property
    def output_name(self) -> str:
        name = PurePath(self.source.name.removesuffix(".gz"))
        return f"{name.stem.lstrip('-~')}_split{SAME_FORMAT.get(name.suffix.lower(), '.csv')}"

    def run(self) -> Divided:
        file = ts.open_table(self.source.file(), **self._reading)
        planned: dict[str, Any] = {"test": self.planned.plan} if self.planned else {}
        parts = ts.split(file.frame, **self.keywords, **planned, manifest=self._has_test_set)
        added = {str(name): column for name, column in parts.to_frame().items()}
        content = file.to_bytes(self.output_name, added, renamed=parts.renamed)
        return Divided(parts, ts.audit(parts.add_to(file.frame), **self._checks(parts)), content)

    def recipe(self, parts: ts.Split) -> Recipe:
        source, output, checks = self.source, self.output_name, self._checks(parts)
        keywords = {**self.keywords, **({"manifest": MANIFEST} if self._has_test_set else {})}
        flags, start = {**keywords, **source.options, "output": output}, Recipe()
        if self.planned:
            start, keywords["test"], flags["plan"] = (
                self.planned.recipe(save="plan.json"),
                Expression("plan"),
                "plan.json",
            )
        kept = {"renamed": Expression("parts.renamed")} if parts.renamed else {}
        return (
            start
            + source.recipe("file = ts.open_table", self._reading)
            + Recipe(
                [
                    python_call("parts = ts.split", Expression("file.frame"), **keywords),
                    python_call("file.save", output, Expression("dict(parts.to_frame())"), **kept),
                    python_call("audit = ts.audit", Expression("parts.add_to(file.frame)"), **checks),
                    'print(parts, audit, sep="\\n")',
                ],
                [command("split", *source.paths, **flags), command("audit", output, **checks, **_of_values(source))],
            )
        )

    @property
    def _has_test_set(self) -> bool:
        return bool(self.keywords.get("test") != 0)

    @property
    def _reading(self) -> dict[str, Any]:
        return self.source.reading(self.keywords)

    def _checks(self, parts: ts.Split) -> dict[str, Any]:
        """Those that this split should pass."""
        given = self.keywords
        checks = {name: given[name] for name in AUDITED if name in given} | dict(self.further_checks)
        if "follow_up" in given:  # an audit would count the events after the horizon too
            checks = {name: value for name, value in checks.items() if name not in ("y", "pos_label")}
        if not self._has_test_set:
            checks["partition"] = "fold" if given.get("repeats", 1) == 1 else "fold_repeat_1"
        if given["claim"] == "new_sites":
            checks["together"] = list(dict.fromkeys([*given.get("together", ()), given["site"]]))
        if parts.row_id is not None:
            checks["id"] = [parts.row_id.name]
        return checks | ({"by": given["stratify"]} if "stratify" in given else {})


@dataclass(frozen=True)
class Inspection:
    """An audit of a split that exists."""

    source: Source
    keywords: Mapping[str, Any]  # for `ts.audit`, apart from the sample
    sample: Upload | None  # of the rows that the model is meant for

    def run(self) -> ts.Audit:
        table = ts.read_table(self.source.file(), **self.source.reading(self.keywords))
        sample = self.sample and ts.read_table(self.sample.file(), **_of_values(self.source))
        return ts.audit(table, **self.keywords, deployment=sample)

    def recipe(self) -> Recipe:
        source, keywords, flags = self.source, dict(self.keywords), dict(self.keywords)
        start = source.recipe("table = ts.read_table", source.reading(keywords))
        if self.sample:
            start += Recipe([python_call("sample = ts.read_table", self.sample.path, **_of_values(source))])
            keywords["deployment"], flags["deployment"] = Expression("sample"), self.sample.path
        return start + Recipe(
            [python_call("audit = ts.audit", Expression("table"), **keywords), "print(audit)"],
            [command("audit", *source.paths, **flags, **source.options)],
        )


def _of_values(source: Source) -> dict[str, Any]:
    """The reading options that hold for another file from the same hand too."""
    return {name: value for name, value in source.options.items() if name not in ("sheet", "header")}
