"""A lock outlasts the versions that made it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import testsize as ts
from testsize.splitting import open_manifest

HERE = Path(__file__).parent
SPLIT = {"cluster": "donor", "y": "y", "id": "aliquot", "rng": 0}
ANALYSIS = {"metrics": ["auc", "ppv"], "threshold": 0.3}
PLAN = {"expected": 0.8, "prevalence": 0.3, "margin": 0.12, "cluster_size": 4, "icc": 0.8}


def look_at(parts, path, pred="p"):
    return ts.evaluate(ts.example()[parts.test], y="y", pred=pred, cluster="donor", manifest=path).look


def test_a_manifest_records_the_versions_that_made_it(tmp_path):
    ts.split(ts.example(), **SPLIT, manifest=tmp_path / "split.json")
    recorded = json.loads((tmp_path / "split.json").read_text())["versions"]
    assert recorded.items() >= {"testsize": ts.__version__, "numpy": np.__version__, "pandas": pd.__version__}.items()
    assert open_manifest(tmp_path / "split.json").versions == recorded


@pytest.mark.parametrize("name", ["manifest_v1.json", "looked_v1.json", "planned_v1.json"])
def test_a_released_manifest_opens_whole(name):
    assert open_manifest(HERE / name).to_dict() == json.loads((HERE / name).read_text())


def test_a_released_split_can_be_repeated_and_keeps_its_log(tmp_path):
    path = Path(shutil.copy(HERE / "looked_v1.json", tmp_path))
    shutil.copy(HERE / "looked_v1.log.jsonl", tmp_path)
    parts = ts.split(ts.example(), **SPLIT, **ANALYSIS, manifest=path)
    assert path.read_bytes() == (HERE / "looked_v1.json").read_bytes()
    found = look_at(parts, path, ["p", "p_simple"])
    assert (found.number, found.warnings) == (3, ())


def test_a_released_split_to_a_plan_can_be_repeated_but_not_to_another_plan(tmp_path):
    """Release 0.1.0 wrote this manifest. Its plan has the same size as today's, with another margin and wording."""
    path = Path(shutil.copy(HERE / "planned_v1.json", tmp_path))
    parts = ts.split(ts.example(), **SPLIT, test=ts.plan("auc", **PLAN), manifest=path)
    other = ts.plan("auc", **PLAN | {"margin": 0.1201})
    assert ts.split(ts.example(), **SPLIT, test=other).partition.equals(parts.partition)
    with pytest.raises(ts.InputError):
        ts.split(ts.example(), **SPLIT, test=other, manifest=path)
    assert path.read_bytes() == (HERE / "planned_v1.json").read_bytes()


def test_other_versions_neither_replace_a_manifest_nor_part_it_from_its_log(tmp_path, monkeypatch):
    path = tmp_path / "split.json"
    with monkeypatch.context() as patch:
        patch.setattr("testsize.support.versions._version", lambda _: "0.0")
        look_at(ts.split(ts.example(), **SPLIT, **ANALYSIS, manifest=path), path)
    ts.split(ts.example(), **SPLIT, **ANALYSIS, manifest=path)
    assert open_manifest(path).versions["pandas"] == "0.0"
    path.unlink()
    found = look_at(ts.split(ts.example(), **SPLIT, **ANALYSIS, manifest=path), path)
    assert open_manifest(path).versions["pandas"] == pd.__version__
    assert (found.number, found.warnings) == (2, ())
