"""The shared options, on a command that only reads a table."""

import json
from dataclasses import dataclass
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from testsize.cli.common import Commands, emit, output_options, table_file
from testsize.cli.reading import reading_options
from testsize.inputs.tables import read_table
from testsize.support.results import Result


@dataclass(frozen=True)
class Days(Result):
    days: list

    def to_frame(self):
        pytest.fail("would overwrite the input")


@click.group(cls=Commands)
def program():
    pass


@program.command()
@click.argument("file", type=table_file)
@click.option("--time")
@reading_options
@output_options
def days(file, time, reading, as_json, save):
    emit(Days(read_table(file, dates=time, **reading)[time].dt.day.tolist()), as_json, save)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("day\n1/2/2024\n")
    return lambda *flags: CliRunner().invoke(program, ["days", "in.csv", "--time", "day", "--json", *flags])


def test_advice_is_given_as_flags_that_work(run):
    assert "--date-format %d/%m/%Y or --date-format %m/%d/%Y." in run().stderr
    assert json.loads(run("--date-format", "%m/%d/%Y").stdout) == {"days": [2]}
    assert "raise --max-megabytes" in run("--max-megabytes", "1e-6").stderr


def test_a_bad_name_for_a_saved_result_is_refused_before_the_work(run):
    assert "Cannot tell which format" in run("--save", "out.pdf").stderr


def test_save_over_the_input_is_refused_before_the_work(run):
    result = run("--date-format", "%m/%d/%Y", "--save", "out.json", "--save", "./in.csv")
    assert "'in.csv' is already an input" in result.stderr
    assert Path("in.csv").read_text() == "day\n1/2/2024\n"
    assert not result.stdout and not Path("out.json").exists()


def test_a_flag_that_takes_one_value_cannot_be_repeated(run):
    assert "--time was given more than once" in run("--time=other").stderr
