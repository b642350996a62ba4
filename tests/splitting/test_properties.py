"""What must hold for any table and any design."""

import numpy as np
import pandas as pd
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from testsize import InputError
from testsize.splitting import audit, split

DESIGNS = [
    {},
    {"site": "site"},
    {"site": "site", "claim": "new_sites"},
    {"together": "family"},
    {"time": "day"},
    {"time": "day", "gap": 1, "spanning": "test"},
    {"time": "day", "spanning": "exclude"},
    {"coordinates": ["east", "north"], "block_size": 0.3, "buffer": 0.05},
]
EXTRAS = [{}, {"y": "y"}, {"stratify": ["y", "x"]}, {"y": "y", "validation": 0.2}, {"folds": 2}]
quick = settings(max_examples=120, deadline=None, derandomize=True, database=None)


@st.composite
def tables(draw):
    sizes = draw(st.lists(st.integers(1, 12), min_size=8, max_size=30))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    donor = np.repeat(np.arange(len(sizes)), sizes)
    rows = len(donor)
    east, north = random.random((2, len(sizes)))[:, donor]
    columns = {"donor": [f"d{each}" for each in donor], "site": donor % 5, "family": random.integers(0, 9 * rows, rows)}
    columns |= {"day": donor + random.integers(0, 3, rows), "east": east, "north": north, "x": random.random(rows)}
    return pd.DataFrame(columns | {"y": (random.random(rows) < 0.2).astype(int)})


def attempt(table, **options):
    try:
        return split(table, **options)
    except InputError:
        assume(False)


@quick
@given(tables(), st.sampled_from(DESIGNS), st.sampled_from(EXTRAS), st.floats(0.15, 0.5), st.integers(0, 99))
def test_no_cluster_ever_straddles(table, design, extras, share, seed):
    parts = attempt(table, cluster="donor", test=share, rng=seed, **design, **extras)
    whole = ["donor", *["family"] * ("together" in design), *["site"] * ("claim" in design)]
    used = table.assign(partition=parts.partition).query("partition != 'excluded'")
    assert {"train", "test"} <= set(used["partition"])
    for name in whole:
        assert used.groupby(name)["partition"].nunique().max() == 1
    rows = table[parts.development]
    pairs = [(rows.iloc[train], rows.iloc[held]) for train, held in (parts.cv.split(rows) if parts.cv else [])]
    for train, held in [*pairs, (rows, table[parts.test])]:
        assert len(train) and len(held)
        assert not any(set(train[name]) & set(held[name]) for name in whole)
        assert "time" not in design or train["day"].max() + design.get("gap", 0) < held["day"].min()
    assert audit(table, partition=parts.partition, together=whole, time=design.get("time"), covariates="x").ok


@quick
@given(tables(), st.sampled_from(DESIGNS), st.sampled_from(EXTRAS), st.sampled_from([None, "donor"]), st.booleans())
def test_row_order_never_matters(table, design, extras, cluster, keep_index):
    options = {"cluster": cluster, "rng": 3, **design, **extras}
    expected = attempt(table, **options).to_frame().set_axis(table["x"])
    shuffled = table.sample(frac=1, random_state=1, ignore_index=not keep_index)
    assert split(shuffled, **options).to_frame().set_axis(shuffled["x"]).sort_index().equals(expected.sort_index())


def test_equal_rows_follow_their_index():
    table = pd.DataFrame({"y": [0, 1] * 50})
    shuffled = split(table.sample(frac=1, random_state=0), stratify="y", rng=0).partition
    assert shuffled.sort_index().equals(split(table, stratify="y", rng=0).partition)
