"""The bundled tables."""

import hashlib
import io

import pandas as pd
import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli import main
from testsize.inputs.example import TABLES

CALLS = {
    "cohort": {"y": "y", "pred": ["p", "p_simple"], "cluster": "donor"},
    "cross_validation": {"y": "y", "pred": "p", "cluster": "donor", "fold": "fold"},
    "time_to_event": {
        "y": "relapsed",
        "pred": ["risk", "risk_simple"],
        "follow_up": "years",
        "horizon": 5,
        "cluster": None,
    },
    "benchmark": {"y": "correct", "model": "model", "item": "question", "cluster": "passage"},
    "classes": {
        "y": "subtype",
        "pred": {name: f"p_{name}" for name in ("basal", "her2", "luminal")},
        "cluster": "patient",
    },
    "segmentation": {"y": ["dice", "dice_old"], "cluster": "patient", "bounds": (0, 1)},
}


@pytest.mark.parametrize("name", TABLES)
def test_each_example_is_evaluated_without_a_warning(name):
    assert not ts.evaluate(ts.example(name), **CALLS[name]).warnings


@pytest.mark.parametrize("name", TABLES)
def test_the_command_lists_and_prints_the_same_table(name):
    printed = pd.read_csv(io.StringIO(CliRunner().invoke(main, ["example", name]).stdout))
    table = ts.example(name)
    pd.testing.assert_frame_equal(printed, table.astype({"date": str}) if "date" in table else table, check_dtype=False)
    assert name in CliRunner().invoke(main, ["example", "--help"]).stdout


def test_the_default_is_the_table_of_the_first_release():
    printed = CliRunner().invoke(main, ["example"]).stdout  # the digest is of what 0.1.0 prints
    assert hashlib.sha256(printed.encode()).hexdigest().startswith("d9fc7c542fed39b7")


def test_an_unknown_name_gets_the_choices():
    with pytest.raises(ts.InputError, match="time_to_event"):
        ts.example("survival")
