"""Spatial blocks, checked against every pairwise distance."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

from testsize import InputError
from testsize.splitting import split

PLOTS = pd.DataFrame(np.random.default_rng(0).uniform(0, 100, (1000, 2)), columns=["x", "y"])


@pytest.mark.parametrize("block_size", [10, 25])
@pytest.mark.parametrize("buffer", [0, 3])
def test_blocks_stay_whole_and_exactly_the_buffer_is_excluded(block_size, buffer):
    parts = split(PLOTS, coordinates=["x", "y"], block_size=block_size, buffer=buffer, rng=0)
    blocks = (PLOTS - PLOTS.min()) // block_size
    assert pd.Series(parts.test).groupby([blocks["x"], blocks["y"]]).nunique().eq(1).all()
    assert parts.test.mean() == pytest.approx(0.2, abs=0.005)
    near = cdist(PLOTS, PLOTS[parts.test]).min(axis=1) <= buffer
    assert np.array_equal(parts.partition == "excluded", near & ~parts.test)
    assert parts.claim == "new_region"


def test_a_row_exactly_the_buffer_away_is_excluded():
    grid = pd.DataFrame(np.indices((20, 20)).reshape(2, -1).T, columns=["x", "y"])
    parts = split(grid, coordinates=["x", "y"], block_size=5, buffer=2, rng=0)
    distances = cdist(grid, grid[parts.test]).min(axis=1)
    assert set(parts.partition[distances == 2]) == {"excluded"} and set(parts.partition[distances > 2]) == {"train"}


def test_degrees_measure_kilometres_on_the_globe_and_across_the_date_line():
    table = pd.DataFrame({"lon": (PLOTS["x"] / 5 + 350) % 360 - 180, "lat": 55 + PLOTS["y"] / 10})
    parts = split(table, coordinates=["lon", "lat"], degrees=True, block_size=200, buffer=40, rng=0)
    points = np.radians(table[["lat", "lon"]])
    near = 6371.0088 * haversine_distances(points, points[parts.test]).min(axis=1) <= 40
    assert np.array_equal(parts.partition == "excluded", near & ~parts.test)
    assert 30 <= parts.parts["train"].clusters + parts.parts["test"].clusters <= 48  # about 1,100 km square


def test_validation_and_folds_keep_the_buffer():
    parts = split(PLOTS, coordinates=["x", "y"], block_size=20, buffer=3, validation=0.1, folds=3, rng=0)
    assert cdist(PLOTS[parts.partition == "train"], PLOTS[parts.partition == "validation"]).min() > 3
    points = PLOTS[parts.development].to_numpy()
    assert all(cdist(points[train], points[held]).min() > 3 for train, held in parts.cv.split(points))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"block_size": 10}, "needs buffer"),
        ({"block_size": 500, "buffer": 0}, "every row in one block"),
        ({"block_size": 10, "buffer": 80}, "leaves no rows to train on"),
        ({"block_size": 10, "buffer": 1, "degrees": True}, "longitude and then latitude"),
    ],
)
def test_impossible_regions(options, message):
    with pytest.raises(InputError, match=message):
        split(PLOTS, coordinates=["x", "y"], rng=0, **options)
