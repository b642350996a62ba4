"""The tables, each with R's values for it. README.md says how those were made."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
import pytest

import testsize as ts

FOLDER = Path(os.environ.get("TESTSIZE_TABLES", Path(__file__).with_name("tables")))


@dataclass(frozen=True)
class Table:
    path: Path
    about: dict  # its entry in tables.json
    r: dict

    @cached_property
    def rows(self):
        return pd.read_csv(self.path, engine="pyarrow")

    def result(self, model, metric, roles=None, **options):
        """Ours for one model's column, or for the "difference" between the two. `roles` names columns."""
        options |= {role: self.rows[name] for role, name in (roles or {}).items()}
        if "horizon" in self.about:
            options |= {"follow_up": self.rows["follow_up"], "horizon": self.about["horizon"]}
            options |= {"pos_label": 1, "censored": 0}
        elif not {"at_sensitivity", "at_specificity"} & set(options):
            options["threshold"] = self.about.get("threshold")
        if model == "difference":
            return ts.compare(metric, self.rows["y"], self.rows["p"], self.rows["p_simple"], **options)
        return ts.interval(metric, self.rows["y"], self.rows[model], **options)


def _tables():
    described = json.loads((FOLDER / "tables.json").read_text())
    for file in ("intervals.json", "time_to_event.json"):
        for name, values in json.loads((FOLDER / file).read_text())["values"].items():
            yield Table(FOLDER / f"{name}.csv", described[name], values)


TABLES = list(_tables())


def pytest_generate_tests(metafunc):
    """A test runs once for each table, or each of its designs, that has R's block of values of the name it asks for."""
    if mark := metafunc.definition.get_closest_marker("against"):
        (name,) = mark.args
        if "design" in metafunc.fixturenames:
            cases = [
                pytest.param(
                    table, design["roles"], design[name], id="-".join([table.path.stem, *design["roles"].values()])
                )
                for table in TABLES
                for design in table.r.get("designs", [])
                if name in design
            ]
            metafunc.parametrize(("table", "design", "r"), cases)
        else:
            cases = [pytest.param(table, table.r[name], id=table.path.stem) for table in TABLES if name in table.r]
            metafunc.parametrize(("table", "r"), cases)


def pytest_configure(config):
    config.addinivalue_line("markers", "against(block): the block of R's values that a test compares with")
