import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate

from testsize import InputError
from testsize.splitting import split


def fold_sizes(cv, *given):
    return sorted(len(held) for _, held in cv.split(*given))


def test_every_row_is_held_out_once_a_repeat_with_its_donor(cohort):
    parts = split(cohort, cluster="donor", y="y", test=0, folds=5, repeats=3, rng=0)
    assert parts.development.all() and parts.manifest is None and not parts.warnings
    assert str(parts).count("No test set: 1,198 rows in 5 folds, drawn 3 times.") == 1
    frame, cuts = parts.to_frame().drop(columns="partition"), list(parts.cv.split(cohort))
    assert list(frame) == ["fold_repeat_1", "fold_repeat_2", "fold_repeat_3"] and len(cuts) == 15
    for repeat, (_, fold) in enumerate(frame.items()):
        assert fold.groupby(cohort["donor"]).nunique().max() == 1
        assert np.ptp(fold.value_counts()) <= 1 and np.ptp(cohort["y"].groupby(fold).sum()) <= 7
        assert list(np.flatnonzero(fold == "2")) == list(cuts[5 * repeat + 1][1])
    assert pd.crosstab(frame["fold_repeat_1"], frame["fold_repeat_2"]).min().min() > 0


def test_the_folds_follow_the_seed_and_not_the_order_of_rows(cohort):
    def folds(table, rng):
        return split(table, cluster="donor", y="y", test=0, folds=4, rng=rng).to_frame()["fold"].sort_index()

    assert folds(cohort, 1).equals(folds(cohort.sample(frac=1, random_state=0), 1))
    assert not folds(cohort, 1).equals(folds(cohort, 2))


@pytest.mark.parametrize("seed", range(25))
def test_rows_are_never_less_even_than_group_k_folds(donors, seed):
    rng = np.random.default_rng(seed)
    count, folds = int(rng.integers(6, 40)), int(rng.integers(2, 7))
    table = donors(np.geomspace(2, 1500, 200).astype(int)[rng.integers(200, size=count)], y=np.arange(count) % 2)
    theirs = fold_sizes(GroupKFold(folds), table, None, table["donor"])
    ours = fold_sizes(split(table, cluster="donor", test=0, folds=folds, rng=seed).cv)
    assert theirs[0] <= ours[0] and ours[-1] <= theirs[-1]
    for options in ({"test": 0, "y": "y", "repeats": 2}, {"test_clusters": 1}):
        parts = split(table, cluster="donor", folds=min(folds, count - 1), rng=seed, **options)
        rows = table[parts.development]
        ours, theirs = fold_sizes(parts.cv), fold_sizes(GroupKFold(len(parts.folds)), rows, None, rows["donor"])
        assert min(theirs[0], 0.98 * np.mean(theirs)) <= ours[0] and ours[-1] <= max(theirs[-1], 1.02 * np.mean(theirs))


def test_donors_with_the_outcome_are_shared_out(donors):
    sizes = np.random.default_rng(0).integers(20, 60, 40)
    for seed in range(5):
        parts = split(donors(sizes, y=[1] * 10 + [0] * 30), cluster="donor", y="y", test=0, folds=5, rng=seed)
        events = [fold.events for fold in parts.folds]
        assert max(events) < 1.25 * min(events)


def test_one_site_is_left_out_at_a_time(cohort):
    parts = split(cohort, cluster="donor", site="hospital", y="y", test=0, folds="site", rng=0)
    assert parts.claim == "new_sites"
    held = [set(cohort["hospital"].iloc[rows]) for _, rows in parts.cv.split(cohort)]
    assert sorted(map(sorted, held)) == [[name] for name in sorted(set(cohort["hospital"]))]


def test_time_folds_need_no_test_set():
    table = pd.DataFrame({"year": np.repeat(range(2020, 2024), 10)})
    parts = split(table, time="year", test=0, folds=3)
    assert [(len(train), set(table["year"][held])) for train, held in parts.cv.split()] == [
        (10, {2021}),
        (20, {2022}),
        (30, {2023}),
    ]


@pytest.mark.parametrize("form", [lambda rows: rows, lambda rows: rows.to_numpy() * 2], ids=["table", "new values"])
def test_inner_folds_keep_donors_whole_inside_each_outer_fold(cohort, form):
    parts = split(cohort, cluster="donor", y="y", test=0, folds=4, inner_folds=3, rng=0)
    features, y = cohort[["p", "p_simple"]], cohort["y"]
    for outer, (train, _) in enumerate([*parts.cv.split(), (np.arange(len(cohort)), None)]):
        donors, found = cohort["donor"].to_numpy()[train], parts.inner_cv.split(form(features.iloc[train]), y[train])
        for (inner, held), (_, named) in zip(found, parts.inner_cv[outer].split(), strict=True):
            assert len(inner) + len(held) == len(train) and not set(donors[inner]) & set(donors[held])
            assert list(held) == list(named)
    frame = parts.to_frame()
    assert frame["fold_inner_2"].eq("excluded").equals(frame["fold"].eq("2")) and frame["fold_inner_all"].nunique() == 3
    search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=parts.inner_cv)
    assert cross_validate(search, form(features), y, cv=parts.cv, error_score="raise")["test_score"].min() > 0.6
    with pytest.raises(InputError, match="cannot tell which rows"):
        search.fit(form(features[:900]), y[:900])


def test_repeats_that_cannot_differ_are_reported(donors):
    parts = split(donors([5, 6, 7]), cluster="donor", test=0, folds=3, repeats=2, rng=0)
    assert "only 1 way" in parts.warnings[0]
    assert not split(donors([5] * 30), cluster="donor", test=0, folds=3, repeats=2, rng=0).warnings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": 0}, "Give folds too"),
        ({"repeats": 2}, "Give folds too"),
        ({"test": 0, "folds": 5, "validation": 0.1}, "leave out validation"),
        ({"test": 0, "folds": 5, "manifest": "lock.json"}, "leave out manifest"),
        ({"test": 0, "folds": "site"}, "Give site"),
        ({"test": 0, "folds": "donor"}, 'or "site"'),
        ({"test": 0, "folds": "site", "site": "hospital", "repeats": 2}, "would be the same"),
        ({"test": 0, "folds": "site", "site": "hospital", "inner_folds": 4}, "inner_folds does not fit"),
        ({"test": 0, "folds": 3, "time": "date", "repeats": 2}, "would be the same"),
    ],
)
def test_options_that_contradict_are_refused(cohort, options, message):
    with pytest.raises(InputError, match=message):
        split(cohort, cluster="donor", **options)
