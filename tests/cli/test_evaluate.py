import json

import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli import main


def run(*arguments, input=None):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], input=input, catch_exceptions=False)


@pytest.fixture(scope="module")
def example_csv():
    return run("example").stdout


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--cluster donor", {"cluster": "donor"}),
        ("--independent --threshold 0.3 --pos-label 1", {"cluster": None, "threshold": 0.3}),
        (
            "--cluster donor --site hospital --claim new_site",
            {"cluster": "donor", "site": "hospital", "claim": "new_site"},
        ),
        (
            "--time date --block month --metrics auc,recall",
            {"time": "date", "block": "month", "metrics": ["auc", "recall"]},
        ),
        ("--cluster donor --method bootstrap --rng 4", {"cluster": "donor", "method": "bootstrap", "rng": 4}),
    ],
)
def test_json_is_the_librarys_result(example_csv, flags, options):
    found = json.loads(
        run("evaluate", "-", "--y", "y", "--pred", "p", "--json", *flags.split(), input=example_csv).stdout
    )
    expected = ts.evaluate(ts.example(), y="y", pred="p", **options)
    assert found["claim"] == expected.claim
    for name, each in expected.metrics.items():
        assert [found["metrics"][name][key] for key in ("estimate", "low", "high")] == pytest.approx(
            [each.estimate, each.low, each.high]
        )


def test_class_probabilities():
    text = "y,a,b,c\n" + "A,.6,.3,.1\nB,.2,.5,.3\nC,.5,.1,.4\nC,.1,.1,.8\n" * 3
    flags = [word for label in "CAB" for word in ("--class-pred", f"{label}={label.lower()}")]
    found = json.loads(run("evaluate", "-", "--y", "y", "--independent", "--json", *flags, input=text).stdout)
    assert found["metrics"]["accuracy"]["estimate"] == 0.75


def test_the_example_says_that_it_is_simulated(tmp_path):
    found = run("evaluate", "--example", "--save", tmp_path / "report.md")
    assert "simulated" in found.stderr
    assert "0.738 to 0.851" in found.stdout
    assert "0.738 to 0.851" in (tmp_path / "report.md").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--y y --pred p", "--independent. Rows that share"),
        ("--y y --pred p", "Likely columns: 'donor'"),
        ("--y y --pred p --cluster donor --independent", "contradicts"),
        ("--y sex --pred p --independent", "--pos-label"),
        ("--y y --pred risk --independent", "'risk'"),
        ("--pred p --independent", "--y"),
    ],
)
def test_bad_input_is_a_message(example_csv, flags, message):
    found = run("evaluate", "-", *flags.split(), input=example_csv)
    assert found.exit_code != 0
    assert message in found.stderr
    assert not found.stdout


def test_the_output_of_split_is_not_evaluated_whole_by_mistake(example_csv, tmp_path):
    path = tmp_path / "parts.csv"
    run("split", "-", "--cluster", "donor", "--rng", 0, "-o", path, input=example_csv)
    path.write_text(path.read_text().replace("partition", "Partition "))
    flags = ("evaluate", path, "--y", "y", "--pred", "p", "--cluster", "donor", "--json")
    assert "--part test" in run(*flags).stderr
    found = json.loads(run(*flags, "--part", "test").stdout)
    assert found["metrics"]["auc"]["rows"] == path.read_text().count(",test")
