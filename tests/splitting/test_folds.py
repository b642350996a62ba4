import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from testsize import InputError
from testsize.splitting import split


def test_folds_share_out_the_development_rows_by_donor_and_outcome(cohort):
    parts = split(cohort, cluster="donor", y="y", folds=5, rng=0)
    rows = cohort[parts.development]
    folds = list(parts.cv.split(rows))
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(rows)))
    for number, (train, held) in enumerate(folds, start=1):
        assert len(train) + len(held) == len(rows)
        assert not set(rows["donor"].iloc[train]) & set(rows["donor"].iloc[held])
        assert len(held) == pytest.approx(len(rows) / 5, abs=2)
        assert rows["y"].iloc[held].sum() == pytest.approx(rows["y"].sum() / 5, abs=2)
        assert set(parts.to_frame()["fold"][rows.index[held]]) == {str(number)}
    assert parts.partition.equals(split(cohort, cluster="donor", y="y", rng=0).partition)


def test_scikit_learn_takes_them_for_the_development_rows_only(cohort):
    parts = split(cohort, cluster="donor", y="y", folds=3, rng=0)
    search = GridSearchCV(LogisticRegression(), {"fit_intercept": [True, False]}, cv=parts.cv, scoring="roc_auc")
    rows = cohort[parts.development]
    assert search.fit(rows[["p"]], rows["y"]).n_splits_ == 3
    assert search.best_score_ > 0.7
    with pytest.raises(InputError, match="leaves out the test rows"):
        search.fit(cohort[["p"]], cohort["y"])
    with pytest.raises(InputError, match="another order"):
        search.fit(rows[["p"]][::-1], rows["y"][::-1])


def test_time_folds_predict_each_period_from_those_before_it():
    table = pd.DataFrame({"year": np.repeat(range(2018, 2024), 10)})
    parts = split(table, time="year", cutoff=2023, folds=4)
    years = table["year"][parts.development].to_numpy()
    found = [(set(years[train]), set(years[held])) for train, held in parts.cv.split()]
    assert found == [(set(range(2018, year)), {year}) for year in range(2019, 2023)]
    assert parts.to_frame()["fold_2"][::10].tolist() == ["train", "train", "validation", "excluded", "excluded", "test"]
    with pytest.raises(InputError, match="which allow 4"):
        split(table, time="year", cutoff=2023, folds=5)


def test_no_fold_is_empty_beside_a_dominant_cluster(donors):
    table = donors([600, 10, 10, 10, 10, 10])
    parts = split(table, cluster="donor", test_rows=10, folds=5, rng=0)
    assert sorted(fold.rows for fold in parts.folds) == [10, 10, 10, 10, 600]
    with pytest.raises(InputError, match="at most 5 folds"):
        split(table, cluster="donor", test_rows=10, folds=6)


def test_a_fold_without_events_is_reported(donors):
    def reported(cases):
        parts = split(donors([2] * 20, y=np.arange(20) < cases), cluster="donor", y="y", folds=4, rng=0)
        return any("missing from folds" in warning for warning in parts.warnings)

    assert reported(3) and not reported(10)


FORMS = {
    "array": lambda rows: rows[["p", "p_simple"]].to_numpy(),
    "32 bits": lambda rows: rows[["p"]].to_numpy(dtype=np.float32),
    "a fresh index": lambda rows: rows.reset_index(drop=True),
    "nullable": lambda rows: rows.convert_dtypes().assign(gaps=pd.array([None] * len(rows), "Int64")),
    "polars": lambda rows: pl.from_pandas(rows[["donor", "p"]]),
    "list": lambda rows: rows["p"].tolist(),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_reordered_rows_are_refused_without_an_index_to_show_it(cohort, form):
    parts = split(cohort, cluster="donor", y="y", folds=3, rng=0)
    rows = cohort[parts.development]
    assert len(list(parts.cv.split(form(rows), rows["y"].to_numpy()))) == 3
    with pytest.raises(InputError, match="another order"):
        parts.cv.split(form(rows.sort_values("p")))


def test_features_that_the_table_lacks_are_judged_by_the_outcome_beside_them(cohort):
    parts = split(cohort, cluster="donor", y="y", folds=3, rng=0)
    y = cohort["y"][parts.development].to_numpy()
    for features in (sparse.eye(len(y), format="csr"), np.zeros((len(y), 2, 2)), [{"word": 1}] * len(y)):
        assert len(list(parts.cv.split(features, y))) == 3
        with pytest.raises(InputError, match="another order"):
            parts.cv.split(features, np.sort(y))


def test_columns_with_gaps_lists_and_infinities_can_be_split(cohort):
    odd = cohort.assign(
        count=pd.array([None, 1] * 599, "Int64"),
        flag=pd.array([None, True] * 599, "boolean"),
        tags=[["a"], []] * 599,
        ratio=[np.inf, np.nan] * 599,
        kind=pd.Categorical([None, "a"] * 599),
    )
    parts = split(odd, cluster="donor", folds=3, rng=0)
    assert len(list(parts.cv.split(odd[parts.development]))) == 3
