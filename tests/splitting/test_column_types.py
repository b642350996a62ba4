"""Fingerprints and draws are the same under every supported pandas, whatever type a column has.

`column_types_v1.json` holds what `digests` returned under release 0.1.0 with pandas 3.1. CI also runs this on 2.2.
"""

import datetime
import hashlib
import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import testsize as ts

TEXTS = ["b", "A", None, "é", "10", "9", "zz"]
MOMENTS = ["2020-01-01", "2020-01-01 10:30", None, "2021-06-01 00:00:00.25", "1999-12-31", "2020-03-01", "2020-03-02"]
DAYS = ["2020-01-01", "9999-12-31", None, "1600-02-29", "0001-01-01", "2300-05-06", "2020-03-02"]
NUMBERS = [0.7, 1, None, 1e-7, 2.5e17, -3, 1 / 3]
WHOLE = [3, 1, None, 10, -2, 7, 2**40]
COLUMNS = {
    "text": pd.Series(TEXTS),
    "objects": pd.Series(TEXTS, dtype=object),
    "nullable text": pd.Series(TEXTS, dtype="string"),
    "Arrow text": pd.Series(TEXTS, dtype=pd.ArrowDtype(pa.string())),
    "categories": pd.Series(TEXTS, dtype="category"),
    "numbered categories": pd.Series(WHOLE, dtype="category"),
    "mixed": pd.Series([1, "a", np.nan, 2.5, pd.NA, pd.NaT, True], dtype=object),
    "floats": pd.Series(NUMBERS),
    "narrow floats": pd.Series(NUMBERS, dtype="float32"),
    "nullable floats": pd.Series(NUMBERS, dtype="Float32"),
    "nullable integers": pd.Series(WHOLE, dtype="Int64"),
    "Arrow integers": pd.Series([*WHOLE[:-1], 2**60 + 1], dtype="int64[pyarrow]"),
    "nullable booleans": pd.Series([True, False, None, True, True, False, False], dtype="boolean"),
    "decimals": pd.Series([each and Decimal(each) / 4 for each in WHOLE]),
    "moments": pd.Series(pd.to_datetime(MOMENTS, format="ISO8601")),
    "moments in a zone": pd.Series(pd.to_datetime(MOMENTS, format="ISO8601").tz_localize("Europe/Paris")),
    "Arrow moments": pd.Series(pd.to_datetime(MOMENTS, format="ISO8601")).astype("timestamp[us][pyarrow]"),
    "moments as text": pd.Series(MOMENTS),
    "far days": pd.Series(np.array(DAYS, dtype="datetime64[s]")),
    "far days as text": pd.Series(DAYS),
    "far days as objects": pd.Series([each and datetime.date.fromisoformat(each) for each in DAYS]),
    "no days": pd.Series(["2021-02-29", "2020-13-01", None, "9999-12-31 23:59:59.9999999", "2020-01-01T25", "a", "b"]),
    "lengths": pd.Series(pd.to_timedelta([*WHOLE[:-1], 0.5], "D")),
    "months": pd.Series(pd.to_datetime(MOMENTS, format="ISO8601").to_period("M")),
}


def digests(kind):
    values = COLUMNS[kind].take(np.arange(70) % 7).reset_index(drop=True)
    table = pd.DataFrame({"value": values, "row": np.arange(70)})
    locked = ts.split(table, id="row", stratify="value", time="row", test=0.5).manifest
    drawn = ts.split(table, test=0.3, rng=0).test
    return [locked.fingerprint["columns"]["value"][:8], hashlib.sha256(drawn.tobytes()).hexdigest()[:8]]


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_gives_the_released_fingerprint_and_draw(kind):
    assert digests(kind) == json.loads(Path(__file__).with_name("column_types_v1.json").read_text())[kind]


def test_a_table_is_left_as_it_was_and_later_edits_do_not_reach_its_lock():
    """pandas 2 does not copy on write."""
    table = ts.example()
    table = table.assign(donor=" " + table["donor"], y=table["y"].map({0: "no", 1: "yes"}))
    before, roles = table.copy(), {"cluster": "donor", "y": "y", "pos_label": "yes"}
    parts = ts.split(table, **roles, id="aliquot", folds=3, rng=0)
    ts.audit(table, partition=parts.partition, **roles)
    ts.evaluate(table, pred="p", by="sex", **roles)
    pd.testing.assert_frame_equal(table, before)
    table.loc[:, "y"], table.loc[:, "aliquot"] = "no", table["aliquot"].to_numpy()[::-1]
    parts.manifest.check_rows(before[parts.test])
