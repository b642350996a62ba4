import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import testsize as ts
from testsize import splitting
from testsize.cli.audit import audit
from testsize.cli.common import Commands


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = ts.example()
    table = table.join(splitting.split(table, cluster="donor", folds=3, rng=0).to_frame())
    table.to_csv("parts.csv", index=False)
    return table


def run(arguments):
    return CliRunner().invoke(Commands(commands=[audit]), f"audit {arguments}", catch_exceptions=False)


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--cluster donor --id aliquot --site hospital", 0),
        ("--cluster donor --partition fold", 0),
        ("--together hospital", 1),
        ("--time date", 1),
        ("--duplicates sex", 1),
        ("--cluster hospital --partition y --test 1", 1),
    ],
)
def test_leaks_set_the_exit_status(flags, status):
    result = run(f"parts.csv {flags} --json")
    assert (result.exit_code, json.loads(result.stdout)["ok"]) == (status, not status)


def test_a_leak_is_printed_and_saved_before_the_exit():
    result = run("parts.csv --cluster hospital --save audit.md")
    assert "This split leaks" in result.stdout
    assert "This split leaks" in Path("audit.md").read_text()


def test_differences_match_the_functions_and_do_not_fail(table):
    sample = table[["y", "sex", "p"]].assign(p=table["p"] + 1)
    sample.to_csv("served.csv", index=False)
    result = run("parts.csv --cluster donor --y y --by sex --covariates p --deployment served.csv --json")
    expected = splitting.audit(table, cluster="donor", y="y", by="sex", covariates="p", deployment=sample)
    assert result.exit_code == 0
    assert json.loads(result.stdout) == expected.to_dict()


def test_the_input_is_never_saved_over():
    before = Path("parts.csv").read_bytes()
    assert "already an input" in run("parts.csv --save parts.csv").stderr
    assert Path("parts.csv").read_bytes() == before
