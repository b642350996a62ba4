"""Results as evaluation tools write them. The files in tools/ are made up, in those tools' layouts.

Expected values are worked out from the files with json and pandas.
"""

import io
import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli import main

TOOLS = Path(__file__).parent / "tools"
SUMS, EVERY_TASK = (sorted(TOOLS.glob(f"lm_eval/*/samples_{task}*.jsonl")) for task in ("sums", ""))
LOGS = sorted(TOOLS.glob("inspect/*.json"))


def run(files, flags):
    return CliRunner().invoke(main, ["evaluate", *map(str, files), *flags.split(), "--json"], catch_exceptions=False)


def means(ran):
    assert ran.exit_code == 0, ran.stderr
    return {each["model"]: each["estimate"] for each in json.loads(ran.stdout)["ranking"]}


def strict_means(files):
    table = pd.concat(pd.read_json(path, lines=True).assign(model=path.parent.name) for path in files)
    return pytest.approx(table[table["filter"] == "strict-match"].groupby("model")["exact_match"].mean().to_dict())


def test_the_harness_files_are_named_by_folder_and_their_filters_are_never_averaged():
    flags = "--y exact_match --item doc_id --cluster doc.story"
    assert "--partition filter with --part strict-match" in run(SUMS, flags).stderr
    ran = run(SUMS, f"{flags} --partition filter --part strict-match")
    assert means(ran) == strict_means(SUMS)
    assert json.loads(ran.stdout)["clusters"] == 4


def test_the_harness_ids_restart_in_each_task():
    flags = "--y exact_match --item doc_id --independent --partition filter --part strict-match"
    assert "--item task --item doc_id" in run(EVERY_TASK, flags).stderr
    assert means(run(EVERY_TASK, f"{flags} --item task --by task")) == strict_means(EVERY_TASK)


def test_inspects_logs_and_its_table_of_samples_agree():
    table = pd.read_csv(TOOLS / "inspect/samples.csv")
    expected = pytest.approx((table["score_match"] == "C").groupby(table["model"]).mean().to_dict())
    flags = "--model model --item id --pos-label C"
    logged = run(LOGS, f"{flags} --y scores.match.value --cluster metadata.topic")
    assert means(logged) == expected
    assert json.loads(logged.stdout)["rows"] == 6  # and not twice that, for the epochs
    assert means(run([TOOLS / "inspect/samples.csv"], f"{flags} --y score_match --cluster metadata_topic")) == expected


@pytest.mark.parametrize("holder", ["jsonl", "parquet", "csv", "pandas"])
def test_a_dotted_path_reaches_the_same_field_in_every_holder(holder, tmp_path):
    records = [{"id": row, "a.b": {"gpt-4.1": {"marks": [9, row % 3]}}} for row in range(6)]
    table, name, path = pd.DataFrame(records), "a.b.gpt-4.1.marks.1", tmp_path / f"t.{holder}"
    if holder == "jsonl":
        table.to_json(path, orient="records", lines=True)
    elif holder == "parquet":
        table.to_parquet(path)
    elif holder == "csv":
        table.assign(**{"a.b": table["a.b"].map(json.dumps)}).to_csv(path, index=False)
    if holder != "pandas":
        table = ts.read_table(path, numbers=name, only=True)
    assert ts.evaluate(table, y=name, cluster=None)["mean"].estimate == 1


def test_a_field_that_a_row_lacks_is_missing_and_one_that_all_lack_is_named():
    data = b'{"s": {"value": 1}}\n{"s": {}}\n{"s": null}\n'
    assert ts.read_table(io.BytesIO(data), numbers="s.value")["s.value"].isna().tolist() == [False, True, True]
    with pytest.raises(ts.InputError, match=r"no column 's\.valu'.*Its fields are 's\.value'"):
        ts.read_table(io.BytesIO(data), numbers="s.valu")


def test_a_field_is_not_written_back():
    data = b'id,doc\n1,"{""n"":7}"\n2,"{}"\n'
    written = ts.open_table(io.BytesIO(data), numbers="doc.n").to_bytes("t.jsonl", {})
    assert list(map(json.loads, written.splitlines())) == [{"id": 1, "doc": '{"n":7}'}, {"id": 2, "doc": "{}"}]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["gpt-4.1.csv", "gpt-4.5.csv"], ["gpt-4.1", "gpt-4.5"]),
        (["a/out.csv", "b/out.csv"], ["a", "b"]),
        (["a/x.csv", "a/y.csv", "b/x.csv"], ["a/x", "a/y", "b/x"]),
    ],
)
def test_files_are_joined_on_the_item_and_named_apart(tmp_path, paths, names):
    for place, path in enumerate(paths := [tmp_path / path for path in paths]):
        path.parent.mkdir(exist_ok=True)
        path.write_text(["id,s\n007,1\n7,2\n8,4\n", "S;Id\n4,5;8\n1,5;007\n2,5;7\n"][place % 2])
    report = ts.evaluate(ts.read_table(paths, ids="id", numbers="s"), y="s", item="id", cluster=None)
    assert list(report.models) == names
    assert report.study.samples[1].y.tolist() == [1.5, 2.5, 4.5]
    assert list(ts.read_table(dict(zip("xy", paths, strict=False)))["model_file"].unique()) == ["x", "y"]


def test_files_that_cannot_be_joined_are_refused(tmp_path):
    (first := tmp_path / "a.csv").write_text("id,s\n1,1\n2,0\n3,1\n")
    (second := tmp_path / "b.csv").write_text("id,s\n1,1\n2,0\n")
    assert "'b' lacks 1" in run([first, second], "--y s --item id --independent").stderr
    assert "ids as --item" in run([first, second], "--y s --independent").stderr
    assert "given twice" in run([first, first], "--y s --item id --independent").stderr
    assert run([first, second], f"--y s --item id --independent --nan-policy omit --save {second}").exit_code == 1
    assert second.read_text() == "id,s\n1,1\n2,0\n"


def test_the_commands_evaluate_and_plan_a_ratio(tmp_path):
    table = pd.DataFrame({"a": [1, 0, 3, 2] * 10, "b": [2, 1, 3, 5] * 10, "words": [10, 8, 12, 20] * 10})
    table.to_csv(path := tmp_path / "speech.csv", index=False)
    flags = "--y a --y b --denominator words --independent"
    assert list(means(run([path], flags)).items()) == [("a", 6 / 50), ("b", 11 / 50)]
    assert list(means(run([path], f"{flags} --better higher"))) == ["b", "a"]
    planned = CliRunner().invoke(main, f"plan ratio --margin 0.005 --pilot {path} {flags} --json".split())
    pilot = ts.compare("ratio", table["a"], table["b"], denominator=table["words"])
    assert json.loads(planned.stdout)["rows"] == ts.plan(pilot=pilot, margin=0.005).rows
