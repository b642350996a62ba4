"""The installed package, in processes of its own."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import testsize as ts


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, **options).stdout


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import testsize.cli", {"numpy", "rich"}),
        (
            "import testsize as ts; str(ts.plan('auc', expected=0.8, prevalence=0.2, margin=0.05))",
            {"numba", "pandas", "scipy.stats"},
        ),
        (
            "import testsize as ts; str(ts.plan('accuracy', expected=0.9, clusters=8, cluster_size=5, icc=0.2))",
            {"pandas", "scipy.stats"},
        ),
        (
            "import testsize as ts; str(ts.evaluate(ts.example(), y='y', pred='p', cluster='donor'))",
            {"statsmodels", "plotly", "scipy.stats"},
        ),
    ],
)
def test_slow_imports_wait_until_needed(code, unwanted):
    assert unwanted & set(python(f"{code}; import sys; print(*sys.modules)").split()) == set()


def test_the_citation_names_this_version():
    lines = (Path(__file__).parents[1] / "CITATION.cff").read_text(encoding="utf-8").splitlines()
    assert f"version: {ts.__version__}" in lines


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    """The kernels' folder in a copy of the package, which keeps its caches to itself."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python's own cache can miss an edit within the second
    shutil.copytree(Path(ts.__file__).parent, tmp_path / "testsize", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path / "testsize/kernels"


def test_a_cached_kernel_follows_changes_in_other_files(kernels, tmp_path):
    imports = "from testsize.kernels import LANES, kernel\n"
    imports += "from testsize.support.arrays import BLOCK\n"
    (kernels / "inner.py").write_text(f"{imports}@kernel\ndef divided(x): return BLOCK / x")
    (kernels / "outer.py").write_text(
        f"{imports}from .inner import divided\n@kernel\ndef both(x): return LANES, divided(x)"
    )
    code = """
from testsize.kernels import announcing_compilation, outer
try:
    with announcing_compilation(lambda: print("compiled")):
        print(*outer.both(0.0))
except ZeroDivisionError:
    print("raised")
"""

    def run_after(file, old, new):
        (kernels / file).write_text((kernels / file).read_text().replace(old, new))
        return python(code, cwd=tmp_path).split()

    assert python(code, cwd=tmp_path).split() == ["compiled", "64", "inf"]
    assert python(code, cwd=tmp_path).split() == ["64", "inf"]
    assert run_after("inner.py", "BLOCK / x", "-BLOCK / x") == ["compiled", "64", "-inf"]
    assert run_after("../support/arrays.py", "BLOCK = ", "BLOCK = -") == ["compiled", "64", "inf"]
    assert run_after("__init__.py", "LANES = 64", "LANES = 32") == ["compiled", "32", "inf"]
    assert run_after("__init__.py", 'error_model="numpy"', 'error_model="python"') == ["compiled", "raised"]


def test_kernels_run_where_no_cache_can_be_written(kernels, tmp_path):
    blocked = kernels / "__pycache__"
    blocked.touch()  # a file in the folder's place stops root too, which permissions do not
    environment = os.environ | dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(blocked))
    code = "import testsize as ts; print(ts.__file__, ts.interval('auc', [0, 0, 1, 1], [1, 3, 2, 4]).estimate)"
    assert python(code, cwd=tmp_path, env=environment).split() == [str(tmp_path / "testsize/__init__.py"), "0.75"]


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_a_long_bootstrap_reports_progress_and_stops_on_ctrl_c():
    code = """
import signal, numpy as np, testsize as ts
signal.signal(signal.SIGINT, signal.default_int_handler)
with ts.watch_progress(lambda task, share: print(task, flush=True)):
    ts.interval("mean", np.random.default_rng(0).random(10**6), method="bootstrap", n_resamples=10**6)
"""
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout.readline() == "Resampling\n"
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=30)[1]  # the whole run would take minutes
        finally:
            process.kill()


def test_kernels_stay_inside_their_arrays(tmp_path):
    """Compiled code checks no index unless told to."""
    code = """
import numpy as np, testsize as ts
random = np.random.default_rng(0)
for rows, units in ((8, 4), (301, 7), (3001, 700), (100_003, 90)):
    y, cluster = np.arange(rows) % 3 == 0, random.permutation(rows) % units
    for p in (random.random(rows), random.choice([0.2, 0.4, 0.7], rows)):
        for options in ({}, {"cluster": cluster.astype(str)}, {"cluster": cluster, "method": "bootstrap", "rng": 0}):
            for metric in ("auc", "average_precision", "calibration_slope", "ici")[: 2 + 2 * (rows > 8)]:
                found = ts.interval(metric, y, p, **options)
                print(found.low, found.high)
"""
    checked = python(code, env=os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)})
    assert list(map(float, checked.split())) == pytest.approx(list(map(float, python(code).split())))


def test_one_entry_adds_a_metric_everywhere():
    """The miss rate is 1 less the sensitivity, which scikit-learn puts at 245 of 346 for the example at 0.3."""
    code = """
import contextlib, io, json, testsize as ts
from testsize.inputs.outcomes import Binary
from testsize.cli import main
from testsize.metrics import METRICS, Metric
from testsize.metrics.totals import Rate

def miss_rate(sample, units):
    return Rate(sample, units, ~sample.called, among=sample.y, noun="positive rows")

METRICS["miss_rate"] = Metric("miss_rate", "miss rate", {Binary: miss_rate}, better="lower", proportion=True)
table, options = ts.example(), {"threshold": 0.3, "cluster": ts.example()["donor"]}
found = ts.interval("miss_rate", table["y"], table["p"], **options)
with contextlib.redirect_stdout(io.StringIO()) as shown:
    main("evaluate --example --threshold 0.3 --json".split(), standalone_mode=False)
print(
    found.estimate,
    ts.compare("miss_rate", table["y"], table["p"], 0 * table["p"], **options).estimate + 1,
    json.loads(shown.getvalue())["metrics"]["miss_rate"]["estimate"],
    ts.plan(pilot=found, margin=0.1).expected,
)
"""
    assert list(map(float, python(code).split())) == pytest.approx([101 / 346] * 4)
