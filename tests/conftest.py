import inspect
import json
from functools import partialmethod
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner, Result

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real tables and R's values, which keep their own licences and so live outside the project."""
    if not (SHARED / "reference").is_dir():
        pytest.skip("needs the real tables and R's reference values in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def r_values(shared):
    return json.loads((shared / "reference/intervals.json").read_text())["tables"]


@pytest.fixture(scope="session")
def real_table(shared):
    return lambda name: pd.read_csv(shared / f"data/{name}.csv", engine="pyarrow")


if "mix_stderr" in inspect.signature(CliRunner).parameters:  # click 8.1's runner, made to capture as later ones do
    CliRunner.__init__ = partialmethod(CliRunner.__init__, mix_stderr=False)
    Result.output = property(lambda result: result.stdout + result.stderr)
