"""The same tables, through the file reader, the command line and the audit."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli import main
from testsize.inputs.tables import read_table


@pytest.mark.against("estimates")
def test_the_command_gives_rs_estimates(table, r):
    if "horizon" in table.about:
        flags = f"--follow-up follow_up --horizon {table.about['horizon']} --pos-label 1 --censored 0"
    else:
        flags = f"--threshold {table.about['threshold']}" if "threshold" in table.about else ""
    words = ["evaluate", str(table.path), *f"--y y --pred p --independent --json {flags}".split()]
    printed = json.loads(CliRunner().invoke(main, words).stdout)["metrics"]
    found = {key: each["estimate"] for metric, each in printed.items() if (key := f"p/{metric}") in r}
    assert len(found) >= 4
    assert found == pytest.approx({key: r[key] for key in found})


@pytest.mark.against("estimates")
def test_a_file_is_read_as_pandas_reads_it(table, r):
    pd.testing.assert_frame_equal(read_table(table.path), table.rows, check_exact=True)


@pytest.mark.against("estimates")
def test_ties_are_not_taken_for_copies(table, r):
    assert ts.audit(table.rows, partition=np.where(np.arange(len(table.rows)) % 5, "train", "test")).ok
