import inspect
from functools import partialmethod

import pytest
from click.testing import CliRunner, Result
from scipy.stats import binom

if "mix_stderr" in inspect.signature(CliRunner).parameters:  # click 8.1's runner, made to capture as later ones do
    CliRunner.__init__ = partialmethod(CliRunner.__init__, mix_stderr=False)
    Result.output = property(lambda result: result.stdout + result.stderr)


@pytest.fixture(scope="session")
def assert_covers():
    """Judges the share of simulated studies in which a 95% interval held the truth, or a 5% test kept it.

    It must be consistent with a coverage from 95% to `most`, by a binomial test each way. It refuses so few runs that
    a coverage of 90% would pass one time in 50.
    """

    def check(share, runs, name="", most=0.98):
        runs = round(runs)
        fewest, greatest = binom.ppf(0.001, runs, 0.95), binom.isf(0.001, runs, most)
        assert binom.sf(fewest - 1, runs, 0.9) < 0.02, f"{name}: {runs} runs cannot tell 90% from 95%"
        assert fewest <= round(share * runs) <= greatest, f"{name} covered {share:.1%} in {runs} runs"

    return check
