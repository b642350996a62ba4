import csv
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import testsize as ts
from testsize import splitting
from testsize.cli.common import Commands
from testsize.cli.split import split


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ts.example().to_csv("cohort.csv", index=False)


def run(arguments, **options):
    return CliRunner().invoke(Commands(commands=[split]), f"split {arguments}", catch_exceptions=False, **options)


def test_every_flag_is_a_keyword_of_the_function():
    own = {"file", "output", "overwrite", "plan", "as_json", "save", "sheet", "header", "encoding", "max_megabytes"}
    assert {each.name for each in split.params} - own == set(splitting.split.__kwdefaults__)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--stratify y", {"stratify": "y"}),
        ("--cluster donor --test 0 --folds 3", {"cluster": "donor", "test": 0, "folds": 3}),
        ("--cluster donor --y y --folds 3 --test 0.3", {"cluster": "donor", "y": "y", "folds": 3, "test": 0.3}),
        (
            "--site hospital --claim new_sites --test-sites 2",
            {"site": "hospital", "claim": "new_sites", "test_sites": 2},
        ),
        ("--time date --cutoff 2024-01-01 --gap 30", {"time": "date", "cutoff": "2024-01-01", "gap": 30}),
        (
            "--coordinates p p_simple --block-size 0.1 --buffer 0.01",
            {"coordinates": ["p", "p_simple"], "block_size": 0.1, "buffer": 0.01},
        ),
    ],
)
def test_the_command_gives_the_functions_split(flags, options):
    before = Path("cohort.csv").read_bytes()
    result = run(f"cohort.csv {flags} --rng 4 -o parts.csv --json")
    expected = splitting.split(ts.example(), rng=4, **options)
    assert json.loads(result.stdout)["parts"] == expected.to_dict()["parts"]
    assert pd.read_csv("parts.csv", dtype="str").iloc[:, 8:].equals(expected.to_frame())
    assert Path("cohort.csv").read_bytes() == before


def test_the_users_cells_come_back_unchanged():
    rows = [["id", "dose", "seen", "note"]]
    rows += [[f"{number:03}", "1,50", f"{number + 1:02}.02.2023", " NA "] for number in range(20)]
    Path("typed.csv").write_text("\n".join(";".join(row) for row in rows))
    assert run("typed.csv --cluster id --time seen --cutoff 2023-02-16 -o parts.csv").exit_code == 0
    written = list(csv.reader(Path("parts.csv").read_text().splitlines(), delimiter=";"))
    assert [row[:-1] for row in written] == rows
    assert [row[-1] for row in written] == ["partition"] + ["train"] * 15 + ["test"] * 5


def test_years_are_numbers_and_dates_can_be_piped():
    years = "year\n" + "".join(f"{year}\n" * 500 for year in range(2018, 2024))
    parts = json.loads(run("- --time year --cutoff 2023 --gap 1 --json", input=years).stdout)["parts"]
    assert {name: part["rows"] for name, part in parts.items()} == {"train": 2000, "test": 500, "excluded": 500}
    assert "not written" in run("- --time date", input=Path("cohort.csv").read_text()).stderr


def test_a_saved_plan_is_met_and_locked():
    plan = ts.plan("auc", expected=0.8, prevalence=0.25, rows=300, clusters=80, icc=0.5)
    plan.save("plan.json")
    flags = "--cluster donor --y y --id aliquot --metrics auc,recall --threshold 0.3 --manifest lock.json"
    assert run(f"cohort.csv --plan plan.json {flags} -o parts.csv").exit_code == 0
    test = pd.read_csv("parts.csv").query("partition == 'test'")
    manifest = splitting.open_manifest("lock.json")
    manifest.check_rows(test)
    assert len(test) >= 300 and test["donor"].nunique() >= 80
    assert (manifest.metrics, manifest.threshold, manifest.plan["margin"]) == (["auc", "sensitivity"], 0.3, plan.margin)


def test_an_earlier_split_is_replaced_only_on_request_and_a_lock_never():
    flags = "cohort.csv --id aliquot -o parts.csv"
    assert run(f"{flags} --manifest lock.json --rng 0").exit_code == 0
    first = Path("parts.csv").read_bytes()
    assert run(f"{flags} --manifest lock.json --rng 0").exit_code == 0
    assert "--overwrite" in run(f"{flags} --rng 1").stderr
    assert "would unlock" in run(f"{flags} --manifest lock.json --rng 1 --overwrite").stderr
    assert Path("parts.csv").read_bytes() == first
    assert run(f"{flags} --rng 1 --overwrite").exit_code == 0
    assert Path("parts.csv").read_bytes() != first


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o cohort.csv --overwrite", "already an input"),
        ("--save ./cohort.csv", "already an input"),
        ("-o parts.csv --save parts.csv", "already an input or an output"),
        ("-o parts.csv --id aliquot --manifest nowhere/lock.json", "folder does not exist"),
        ("-o parts.csv --save report.doc", "which format"),
        ("-o parts.csv --plan cohort.csv", "not a saved plan"),
        ("-o parts.csv --plan cohort.csv --test 0.2", "only one of"),
        ("-o parts.csv --cluster donor --test-clusters 500", "at most 299"),
    ],
)
def test_a_refusal_writes_nothing(flags, message):
    before = Path("cohort.csv").read_bytes()
    result = run(f"cohort.csv {flags}")
    assert result.exit_code == 1 and message in result.stderr
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"cohort.csv": before}


def test_standard_input_has_the_size_limit():
    assert "raise --max-megabytes" in run("- --max-megabytes 0.01", input=Path("cohort.csv").read_text()).stderr


def test_a_saved_summary_does_not_replace_a_table_and_is_refused_before_the_work():
    assert run("cohort.csv --rng 0 -o parts.csv").exit_code == 0
    before = Path("parts.csv").read_bytes()
    assert "is not an earlier summary" in run("cohort.csv --cluster absent --save parts.csv").stderr
    assert Path("parts.csv").read_bytes() == before
    assert [run(f"cohort.csv --rng {seed} --save summary.csv").exit_code for seed in (0, 1)] == [0, 0]


def test_overwrite_spares_an_access_log():
    parts = ts.split(ts.example(), id="aliquot", cluster="donor", manifest="lock.json")
    ts.evaluate(ts.example()[parts.test], y="y", pred="p", cluster="donor", metrics="brier", manifest="lock.json")
    assert "would unlock" in run("cohort.csv -o lock.log.jsonl --overwrite").stderr


def started(arguments, **options):
    program = [sys.executable, "-c", "from testsize.cli import main; main()", *arguments.split()]
    return subprocess.Popen(program, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize(
    "arguments", ["split - -o cohort.csv --overwrite", "evaluate - --y y --pred p --cluster donor --save cohort.csv"]
)
def test_a_file_that_is_redirected_to_standard_input_is_an_input(arguments):
    before = Path("cohort.csv").read_bytes()
    with Path("cohort.csv").open("rb") as file:
        assert "is already an input" in started(arguments, stdin=file).communicate()[1]
    assert Path("cohort.csv").read_bytes() == before


def test_of_two_splits_at_once_one_is_refused():
    runs = [started(f"split cohort.csv --id aliquot -o o.csv --manifest m.json --rng {seed}") for seed in (1, 2)]
    messages = [each.communicate()[1] for each in runs]
    assert sorted(each.returncode for each in runs) == [0, 1] and "already exists" in "".join(messages)
    splitting.open_manifest("m.json").check_rows(pd.read_csv("o.csv").query("partition == 'test'"))


def test_a_run_that_is_killed_between_its_files_leaves_no_table_without_its_manifest():
    script = (
        "import os, pathlib; from testsize.cli import main;"
        "pathlib.Path.replace = lambda draft, target: (os.replace(draft, target), os._exit(9)); main()"
    )
    flags = "split cohort.csv --cluster donor --id aliquot --rng 1 -o parts.csv --manifest lock.json"
    assert subprocess.run([sys.executable, "-c", script, *flags.split()]).returncode == 9
    assert Path("lock.json").exists() and not Path("parts.csv").exists()
    assert run(flags.removeprefix("split ")).exit_code == 0 and Path("parts.csv").exists()
