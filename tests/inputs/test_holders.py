"""One table gives one result, or one refusal, whatever holds it. Expected values are those of the clean table."""

import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import testsize as ts
from testsize.inputs.tables import roles_of


def in_file(write):
    def held(columns, keywords):
        file = io.BytesIO()
        write(columns, file)
        reading = {name: keywords[name] for name in ("lookalikes", "na") if name in keywords}
        return ts.read_table(file, **roles_of(keywords), only=True, **reading)

    return held


def objects(columns):
    return pd.DataFrame({name: pd.Series(cells, dtype=object) for name, cells in columns.items()})


def as_workbook(columns, file):
    """Excel keeps 15 digits, so people store longer ids as text."""
    long = {
        name: [str(cell) if isinstance(cell, int) and cell > 1e15 else cell for cell in cells]
        for name, cells in columns.items()
    }
    objects(long).to_excel(file, index=False)


HOLDERS = {
    "lists": lambda columns, _: columns,
    "NumPy": lambda columns, _: {name: np.array(cells) for name, cells in columns.items()},
    "objects": lambda columns, _: objects(columns),
    "pandas": lambda columns, _: pd.DataFrame(
        columns | ({"donor": objects(columns)["donor"]} if None in columns["donor"] else {})
    ),
    "nullable": lambda columns, _: pd.DataFrame({name: pd.array(cells) for name, cells in columns.items()}),
    "categorical": lambda columns, _: objects(columns).astype("category"),
    "pandas on Arrow": lambda columns, _: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "Arrow": lambda columns, _: pa.table(columns),
    "polars": lambda columns, _: pl.DataFrame(columns),
    "CSV": in_file(lambda columns, file: objects(columns).to_csv(file, index=False)),
    "Excel": in_file(as_workbook),
    "Parquet": in_file(lambda columns, file: pq.write_table(pa.table(columns), file)),
}


def clean_table(random):
    donor = np.repeat(np.arange(30), 4)
    y = random.random(30)[donor] + random.normal(0, 0.2, 120) > 0.5
    return {
        "donor": [f"D{number:03}" for number in donor],
        "sex": np.where(donor % 2, "female", "male").tolist(),
        "y": np.where(y, "yes", "no").tolist(),
        "p": (0.3 + 0.3 * y + random.uniform(-0.2, 0.3, 120)).round(1).tolist(),
        "weight": random.integers(1, 4, 120).tolist(),
    }


def some(random, cells, change):
    rows = set(random.choice(len(cells), 25, replace=False).tolist())
    return [change(cell) if row in rows else cell for row, cell in enumerate(cells)]


def long_ids(table):
    return [10**17 + int(donor[1:]) for donor in table["donor"]]


def with_rows(table, **last):
    return {name: [*cells, last.get(name, cells[0])] for name, cells in table.items()}


# Each gives the untidy table and any options. Unless a refusal is named, the result must be the clean table's.
UNTIDY = {
    "clean": lambda t, r: (t, {}),
    "spaces": lambda t, r: (t | {"donor": some(r, t["donor"], lambda id: f" {id}\u00a0")}, {}),
    "case": lambda t, r: (t | {"y": some(r, t["y"], str.title), "sex": some(r, t["sex"], str.upper)}, {}),
    "ids in two cases": lambda t, r: (t | {"donor": some(r, t["donor"], str.lower)}, {}, "lookalikes="),
    "ids said to be one": lambda t, r: (t | {"donor": some(r, t["donor"], str.lower)}, {"lookalikes": "same"}),
    "ids said to differ": lambda t, r: (
        t | {"donor": [f"{'dD'[int(id[1:]) % 2]}{int(id[1:]) // 2}" for id in t["donor"]]},
        {"lookalikes": "distinct"},
    ),
    "long ids": lambda t, r: (t | {"donor": long_ids(t)}, {}),
    "long ids with a gap": lambda t, r: (with_rows(t | {"donor": long_ids(t)}, donor=None), {"nan_policy": "omit"}),
    "rounded ids": lambda t, r: (t | {"donor": [float(id) for id in long_ids(t)]}, {}, "rounded as a number"),
    "ids as floats": lambda t, r: (t | {"donor": [float(id[1:]) for id in t["donor"]]}, {}),
    "a missing id": lambda t, r: (with_rows(t, donor=None), {}, "1 missing value"),
    "a blank outcome": lambda t, r: (with_rows(t, y=" "), {"nan_policy": "omit"}),
    "numbers as text": lambda t, r: (t | {"p": [str(p) for p in t["p"]]}, {}),
    "percentages": lambda t, r: (t | {"p": [f"{100 * p:.0f}%" for p in t["p"]]}, {}),
    "widened from 32 bits": lambda t, r: (t | {"p": np.float32(t["p"]).tolist()}, {}),
    "a word among weights": lambda t, r: (t | {"weight": [*map(str, t["weight"][1:]), "x"]}, {}, "not a number"),
    "booleans": lambda t, r: (t | {"y": [y == "yes" for y in t["y"]]}, {"pos_label": None}),
    "training rows": lambda t, r: (with_rows(t | {"set": ["test"] * 120}, set="train"), {}, 'part="test"'),
    "test rows": lambda t, r: (with_rows(t | {"set": ["Holdout"] * 120}, set="CV", p=None), {"part": "test"}),
}
KEYWORDS = {"y": "y", "pred": "p", "cluster": "donor", "by": "sex", "sample_weight": "weight", "pos_label": "yes"}


def numbers_of(table, keywords):
    report = ts.evaluate(table, **keywords, metrics=["auc", "sensitivity"], threshold=0.7)
    frame = report.to_frame()
    return list(frame["group"]), pytest.approx(frame[["estimate", "low", "high", "clusters"]].to_numpy(float).ravel())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("fault", UNTIDY)
def test_every_holder_gives_one_result_or_one_refusal(fault, seed):
    random = np.random.default_rng(seed)
    clean = clean_table(random)
    columns, options, *refusal = UNTIDY[fault](clean, random)
    keywords = KEYWORDS | options
    expected = numbers_of(clean, KEYWORDS)
    for holder, hold in HOLDERS.items():
        if refusal:
            with pytest.raises(ts.InputError, match=re.escape(refusal[0])):
                numbers_of(hold(columns, keywords), keywords)
        else:
            groups, found = numbers_of(hold(columns, keywords), keywords)
            assert (groups, found.expected) == expected, holder


def test_answers_given_to_the_reader_travel_with_its_table():
    text = b"id,y\nd1,1\nD1,0\nNA,1\nd1,0\n"
    table = ts.read_table(io.BytesIO(text), ids="id", lookalikes="distinct", na="text")
    assert ts.interval("mean", table["y"], cluster=table["id"]).clusters == 3
    assert ts.evaluate(table, y="y", cluster="id").clusters == 3
