"""A lock on a table with no row id, a lock in memory, and a new split of a table that has an old one."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli import main

TABLE = ts.example().drop(columns="aliquot")
LOOK = {"y": "y", "pred": "p", "cluster": "donor", "metrics": "auc"}
FLAGS = "--y y --pred p --cluster donor --metrics auc --part test --manifest lock.json --json"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def in_memory(parts, log):
    return ts.open_manifest(io.BytesIO(parts.manifest.to_json().encode()), log=log)


INDEXES = {
    "default": TABLE,
    "filtered": TABLE[TABLE["p"] > 0.1],
    "text": TABLE.rename(index="s{}".format),
    "own row_id": TABLE.assign(row_id=1),
}


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("design", [{"cluster": "donor", "y": "y"}, {}])
def test_a_lock_without_an_id_takes_the_test_rows_and_no_others(index, design):
    table = INDEXES[index]
    parts = ts.split(table, manifest="lock.json", rng=0, **design)
    assert parts.partition.equals(ts.split(table, rng=0, **design).partition)
    whole = parts.add_to(table)
    assert whole[table.columns].equals(table)
    for rows in (table[parts.test].sample(frac=1), whole[parts.test].sample(frac=1).reset_index(drop=True)):
        assert not ts.evaluate(rows, manifest="lock.json", **LOOK).look.development_data
    other = ts.split(table, rng=1, **design).test
    for rows in (table[other], whole[other], whole[parts.test][1:], table[parts.test].reset_index(drop=True)):
        with pytest.raises(ts.InputError, match="row_id"):
            ts.evaluate(rows.assign(partition="test"), manifest="lock.json", **LOOK)


@pytest.mark.parametrize("table", [pl.from_pandas(TABLE), TABLE.set_index("donor", drop=False).rename_axis(None)])
def test_rows_that_no_index_tells_apart_are_known_by_the_added_column(table):
    parts = ts.split(table, cluster="donor", y="y", manifest="lock.json", rng=0)
    assert ts.evaluate(parts.add_to(table), part="test", manifest="lock.json", **LOOK).look.number == 1


def test_a_split_without_a_lock_adds_no_id():
    assert list(ts.split(TABLE, cluster="donor").to_frame()) == ["partition"]


def test_the_command_locks_a_table_with_no_id_as_python_does():
    TABLE.to_csv("cohort.csv", index=False)
    assert run("split cohort.csv --cluster donor --y y --rng 0 -o parts.csv --manifest lock.json").exit_code == 0
    ts.split(TABLE, cluster="donor", y="y", manifest="lock.json", rng=0)  # another split's file would be refused
    parts = pd.read_csv("parts.csv").sample(frac=1, random_state=0)
    parts.to_csv("shuffled.csv", index=False)
    assert json.loads(run(f"evaluate shuffled.csv {FLAGS}").stdout)["look"]["number"] == 1
    parts.drop(columns="row_id").to_csv("bare.csv", index=False)
    assert "row_id" in run(f"evaluate bare.csv {FLAGS}").stderr


def test_batches_need_no_id_and_do_not_depend_on_the_order_of_the_rows():
    plan = ts.plan("accuracy", expected=0.8, bound=0.7, power=0.8, looks=3)
    table = TABLE[["y", "p", "p_simple"]]
    first, second = (ts.split(each, test=plan, rng=0) for each in (table, table.sample(frac=1, random_state=0)))
    assert first.batch.equals(second.batch.sort_index())
    assert sum(len(batch["rows"]) for batch in first.manifest.batches) == first.test.sum()


def test_a_log_in_memory_is_the_log_on_disk_and_writes_nothing():
    parts, log = ts.split(TABLE, cluster="donor", y="y", manifest=True, rng=0), io.BytesIO()
    rows = parts.add_to(TABLE)
    assert ts.evaluate(rows, part="test", manifest=in_memory(parts, log), **LOOK).look.number == 1
    assert not list(Path().iterdir())

    rows.to_csv("parts.csv", index=False)
    parts.manifest.save("lock.json")
    Path("lock.log.jsonl").write_bytes(log.getvalue())
    second = json.loads(run(f"evaluate parts.csv {FLAGS}").stdout)["look"]
    assert (second["number"], second["development_data"], second["warnings"][1:]) == (2, False, [])

    lock = ts.open_manifest("lock.json", log=io.BytesIO(Path("lock.log.jsonl").read_bytes()))
    third = ts.evaluate(rows, part="test", manifest=lock, **LOOK | {"pred": "p_simple"}).look
    assert (third.number, third.development_data, len(lock.looks)) == (3, True, 3)
    assert len(ts.open_manifest("lock.json").looks) == 2


def test_a_look_is_never_taken_where_its_log_would_be_lost_or_is_damaged():
    parts, log = ts.split(TABLE, cluster="donor", y="y", manifest=True, rng=0), io.BytesIO(b"y,p\n")
    with pytest.raises(ts.InputError, match="log"):
        ts.open_manifest(io.BytesIO(parts.manifest.to_json().encode()))
    with pytest.raises(ts.InputError, match="damaged"):
        ts.evaluate(TABLE[parts.test], manifest=in_memory(parts, log), **LOOK)
    assert log.getvalue() == b"y,p\n"


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx", "jsonl"])
def test_a_new_split_keeps_the_columns_of_an_old_one(ending):
    old = TABLE.assign(Partition=ts.split(TABLE, rng=5).partition.astype("category"), fold=np.arange(len(TABLE)) % 3)
    old.astype({"fold": "Int64"}).to_parquet("old.parquet")
    for source, output in (("old.parquet", f"new.{ending}"), (f"new.{ending}", f"newer.{ending}")):
        assert "_previous" in run(f"split {source} --cluster donor --folds 3 --rng 0 -o {output}").stdout
    new = (pd.read_parquet if ending == "parquet" else ts.read_table)(f"newer.{ending}")
    parts = ts.split(old, cluster="donor", folds=3, rng=0)
    for table in (new, parts.add_to(old)):
        assert list(table["Partition_previous"]) == list(old["Partition"])
        assert list(table["fold_previous"]) == list(old["fold"])
        assert list(table["partition"]) == list(parts.partition)
    assert list(new["partition_previous_2"]) == list(parts.partition)
    assert ts.evaluate(parts.add_to(old), part="test", **LOOK).rows == parts.test.sum()
    assert ts.audit(parts.add_to(old), cluster="donor").passed


def test_a_column_that_the_split_uses_is_neither_renamed_nor_replaced():
    table = TABLE.assign(fold=TABLE["donor"])
    with pytest.raises(ts.InputError, match="already has a column 'fold'"):
        ts.split(table, cluster="fold", folds=3).add_to(table)
    with pytest.raises(ts.InputError, match="not the rows"):
        ts.split(table).add_to(table.sample(frac=1))
