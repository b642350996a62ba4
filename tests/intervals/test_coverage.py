"""A quick, seeded cut of benchmarks/coverage.py. Intervals must be neither too narrow nor too wide."""

import numpy as np
import pytest

from benchmarks import measures
from benchmarks.coverage import AMOUNTS, COUNTS, ERRORS, LOSSES, RARE, RISKS, SCREENED, SMOOTH
from benchmarks.measures import error_rates, new_sites, paired, single
from benchmarks.scenarios import CellTypes, Readers

RUNS = 800
BINARY = SMOOTH + COUNTS

# The measure, its arguments, and the most that a median width may be over the estimates' own 95% range. That limit is a
# regression check, about a tenth above today's widest. It is higher where few units leave the variance unsure.
CELLS = {
    "30 donors": (single, RISKS["30 donors x 60, one label"], BINARY[::2], 1.4),
    "5 sites": (single, RISKS["5 sites x 120"], BINARY[1::2], 1.75),
    "rare errors": (single, RARE["12 x 150, 3% errors"], ["accuracy", "ppv", "mcc"], 2.25),
    "long tails": (single, AMOUNTS["100 rows, t(5)"], ERRORS, 1.55),
    "skewed losses": (single, LOSSES["50 rows, lognormal"], ["mean"], 1.8),
    "differences": (paired, RISKS["50 people x 4"], ["auc", "brier", "accuracy"], 1.25),
    "crossed": (single, Readers(80, 5), ["auc", "calibration_slope", "accuracy"], 1.15),
    "classes": (single, CellTypes(12, 150, 0.5), ["macro_f1", "macro_auc", "log_loss"], 1.35),
    "new sites": (new_sites, 4, 1.0, 2.9),
}


@pytest.fixture
def rng(monkeypatch):
    monkeypatch.setattr(measures, "POPULATION_ROWS", 200_000)
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", CELLS)
def test_intervals_cover(name, rng, assert_covers):
    measure, *arguments, widest = CELLS[name]
    for metric, cell in measure(*arguments, RUNS, rng).items():
        assert_covers(cell.coverage / 100, RUNS, metric)
        assert cell.width < widest, metric


@pytest.mark.parametrize(
    ("scenario", "metrics", "verified", "widest"),
    [
        pytest.param(RARE["150 rows, 2% errors"], ["accuracy", "f1"], False, 2.3, id="few disagreements"),
        pytest.param(SCREENED["3,000 rows"], ["calibration_slope"], True, 1.3, id="few negative calls verified"),
    ],
)
def test_differences_that_the_data_say_little_about(scenario, metrics, verified, widest, rng, assert_covers):
    """These allow for rows that were not seen, and so hardly ever miss. Their width alone has a limit."""
    for metric, cell in paired(scenario, metrics, RUNS, rng, verified).items():
        assert_covers(cell.coverage / 100, RUNS, metric, most=1)
        assert cell.width < widest, metric


@pytest.mark.parametrize(("rows", "disagreement", "most"), [(400, 0.15, 0.96), (100, 0.03, 1)])
def test_true_hypotheses_are_rejected_at_the_stated_rate(rows, disagreement, most, rng, assert_covers):
    """Three disagreements can hardly reject anything, so only a rate that is too high counts against them."""
    for test, cell in error_rates(rows, disagreement, RUNS, rng).items():
        assert_covers(cell.coverage / 100, RUNS, test, most)
