"""Suggested columns, for tables laid out as well-known data sets and tools lay them out. The values are simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import testsize as ts

INPUTS = Path(__file__).parents[1] / "splitting" / "inputs"
ROW = np.arange(720)
PERSON, VISIT, FAMILY = ROW // 6, ROW // 2, ROW // 18
random = np.random.default_rng(0)


def ids(codes, prefix="X"):
    return [f"{prefix}{code:04}" for code in codes]


def each(codes, values):
    """One of `values` for each of the units that `codes` numbers."""
    return random.choice(values, codes.max() + 1)[codes]


def days(codes, start, span):
    return pd.Timestamp(start) + pd.to_timedelta(each(codes, np.arange(span)), "D")


def share():
    return random.uniform(size=len(ROW))


SEX, FLAG, AGE = each(PERSON, ["F", "M"]), each(PERSON, [0, 1]), each(PERSON, np.arange(20, 90))
HOSPITAL, BORN, SEEN = each(FAMILY, ["A", "B"]), days(PERSON, "1935-01-01", 22_000), days(VISIT, "2021-01-01", 900)
PEOPLE, ROWS = ids(PERSON), ids(ROW, "R")

# Each table, with the first suggestion for some roles. None stands for no suggestion.
CASES = {
    "records": (
        {"mrn": PERSON + 7_000_000, "hospital": HOSPITAL, "sex": SEX, "birth_date": BORN, "visit_date": SEEN}
        | {"died": FLAG, "risk": share()},
        {"cluster": "mrn", "y": "died", "pred": "risk", "time": "visit_date", "site": "hospital", "by": "sex"},
    ),
    "nothing but traits": (
        {"hospital": HOSPITAL, "sex": SEX, "male": FLAG, "smoker": FLAG, "age": AGE, "DOB": BORN.astype(str)},
        {"cluster": None, "y": None, "pred": None, "time": None},
    ),
    "a birth date by another name": ({"date": BORN, "geboren": BORN.astype(str)}, {"time": None}),
    "newborns": ({"date_of_birth": SEEN, "BirthYear": SEEN.year}, {"time": None}),
    "two dates": ({"admitted": SEEN, "operated": SEEN + pd.Timedelta(days=2)}, {"time": None}),
    "dates of the outcome": ({"index_date": SEEN, "death_date": SEEN, "last_contact": SEEN}, {"time": "index_date"}),
    "many hospitals": ({"hospital_id": FAMILY, "sex": SEX, "y": FLAG}, {"cluster": None, "site": "hospital_id"}),
    "MIMIC": (
        {"stay_id": ROW + 30_000_000, "hadm_id": VISIT + 20_000_000, "subject_id": PERSON + 10_000_000}
        | {"gender": SEX, "marital_status": each(PERSON, ["single", "married"]), "hospital_expire_flag": FLAG}
        | {"sofa_score": each(ROW, np.arange(20)), "y_prob": share()},
        {"cluster": "subject_id", "id": "stay_id", "y": "hospital_expire_flag", "pred": "y_prob", "site": None},
    ),
    "eICU": (
        {"patientunitstayid": ROW, "uniquepid": PEOPLE, "hospitalid": FAMILY, "gender": SEX},
        {"cluster": "uniquepid", "site": "hospitalid"},
    ),
    "CDISC": (
        {
            "STUDYID": "S1",
            "USUBJID": PEOPLE,
            "SUBJID": PERSON % 3,
            "SITEID": FAMILY,
            "SEX": SEX,
            "BRTHDTC": BORN.astype(str),
        },
        {"cluster": "USUBJID", "site": "SITEID", "time": None, "y": None},
    ),
    "DICOM": (
        {"SOPInstanceUID": ROWS, "StudyInstanceUID": ids(VISIT), "PatientID": PEOPLE, "PatientSex": SEX}
        | {"PatientAge": AGE, "PatientBirthDate": BORN, "StudyDate": SEEN, "Target": FLAG},
        {"cluster": "PatientID", "id": "SOPInstanceUID", "time": "StudyDate", "y": "Target", "by": "PatientSex"},
    ),
    "studies of unknown people": (
        {"image": ROWS, "study_id": ids(VISIT), "sex": SEX, "label": FLAG, "score": share()},
        {"cluster": None, "id": "image", "y": "label", "pred": "score"},
    ),
    "skin lesions": (
        {"image_name": ROWS, "lesion_id": ids(VISIT), "patient_id": PEOPLE, "target": FLAG}
        | {"anatom_site": each(PERSON, ["arm", "leg"]), "diagnosis": each(ROW, ["nevus", "melanoma", "other"])},
        {"cluster": "patient_id", "y": "target", "site": None},
    ),
    "tiles": (
        {"slide_id": ids(VISIT), "case_id": PEOPLE, "x": ROW * 7 % 311, "y": ROW * 3 % 257, "label": FLAG},
        {"cluster": "case_id", "y": "label"},
    ),
    "a reader study": (
        {"reader_id": ids(ROW % 24), "patient": PERSON, "truth": FLAG, "rating": ROW % 5},
        {"cluster": "patient", "y": "truth"},
    ),
    "single cells": (
        {"barcode": ROWS, "sample_id": ids(VISIT), "donor_id": ids(ROW // 90), "cluster": ROW % 23}
        | {"region": each(ROW, ["cortex", "pons"]), "batch": ROW % 16, "cell_type": each(ROW, ["B", "T", "NK"])},
        {"cluster": "donor_id", "id": "barcode", "site": None},
    ),
    "single cells of unknown donors": (
        {"orig.ident": ids(ROW // 90), "seurat_clusters": ROW % 23, "cluster": ROW % 19, "gene_id": ids(ROW % 50)},
        {"cluster": None},
    ),
    "families": (
        {"participant": PEOPLE, "family_id": FAMILY, "family_history": FLAG},
        {"cluster": "family_id", "y": None},
    ),
    "a few with a family": (
        {"participant": PEOPLE, "family_id": np.where(FAMILY < 5, FAMILY, np.nan)},
        {"cluster": "participant"},
    ),
    "crossed people": ({"patient_id": PERSON, "user_id": ROW % 17}, {"cluster": None}),
    "people who move": ({"patient": PEOPLE, "clinic": ROW % 5}, {"cluster": "patient", "site": None}),
    "a kind of donor": (
        {"donor": each(ROW, ["living", "deceased", "unknown"]), "patient": FLAG, "patient_age": AGE},
        {"cluster": None},
    ),
    "one row a person": ({"patient": ROWS, "centre": HOSPITAL}, {"cluster": "patient", "id": "patient"}),
    "one row a twin": ({"patient": ROWS, "pair_id": VISIT}, {"cluster": None, "id": "patient"}),
    "an id in another language": (
        {"pseudonym": PEOPLE, "icd": ids(ROW % 40), "sex": SEX},
        {"cluster": "pseudonym"},
    ),
    "codes that are no ids": ({"icd_code": ids(ROW % 40), "zip": FAMILY + 10_000, "sex": SEX}, {"cluster": None}),
    "a bare id": ({"id": PERSON, "visit": ROW % 6, "y": FLAG}, {"cluster": "id"}),
    "two outcomes": ({"died": FLAG, "readmitted": 1 - FLAG, "p": share()}, {"y": None, "pred": "p"}),
    "an outcome that its risk names": (
        {"diabetes": 1 - FLAG, "sepsis": FLAG, "sepsis_risk": share()},
        {"y": "sepsis", "pred": "sepsis_risk"},
    ),
    "scikit-learn": (
        {"y_pred": FLAG, "y_score": share(), "y_true": FLAG},
        {"y": "y_true", "pred": "y_score", "by": None},
    ),
    "no predictions": (
        {"label": FLAG, "p_value": share(), "bmi": 20 + share(), "risk_group": ROW % 3, "purity": share()},
        {"y": "label", "pred": None},
    ),
    "regression": ({"actual_cost": 90 * share(), "predicted_cost": 90 * share()}, {"y": "actual_cost"}),
    "survival": (
        {"OS_MONTHS": 60 * share(), "OS_STATUS": FLAG, "age_years": AGE, "risk": share()},
        {"y": "OS_STATUS", "follow_up": "OS_MONTHS"},
    ),
    "lm-evaluation-harness": (
        {"doc_id": ROW, "subject": each(ROW, [f"law {letter}" for letter in "abcdefghijklmnopqrst"])}
        | {"target": ROW % 4, "acc": FLAG},
        {"y": "acc", "pred": None, "cluster": None, "model": None},
    ),
    "reading comprehension": (
        {"question_id": ROWS, "passage_id": PERSON, "article": FAMILY, "exact_match": FLAG},
        {"cluster": "article", "y": "exact_match"},
    ),
    "a long table of scores": (
        {"system": ids(ROW % 3), "task_id": ROW // 3, "score": share()},
        {"model": "system", "item": "task_id", "y": "score", "pred": None, "cluster": None},
    ),
    "a scanner's model": ({"model": ids(FAMILY % 3), "patient_id": PERSON, "y": FLAG}, {"model": None}),
    "speech": ({"utterance": ROWS, "speaker": PEOPLE, "errors": ROW % 4}, {"cluster": "speaker"}),
    "studies of known patients": (
        pd.read_csv(INPUTS / "split_by_study.csv"),
        {"cluster": "patient_id", "y": "label", "id": "image", "partition": "partition", "pred": None},
    ),
    "PatientLevelPrediction": (
        pd.read_csv(INPUTS / "train_cv_test.csv"),
        {"cluster": "subjectId", "y": "outcomeCount", "pred": "value", "partition": "evaluationType"},
    ),
    "the folds example": (ts.example("cross_validation"), {"cluster": "donor", "y": "y", "pred": "p", "fold": "fold"}),
    "the relapse example": (
        ts.example("time_to_event"),
        {"cluster": "patient", "y": "relapsed", "pred": "risk", "follow_up": "years", "time": None},
    ),
    "the benchmark example": (
        ts.example("benchmark"),
        {"cluster": "passage", "y": "correct", "pred": None, "model": "model", "item": "question"},
    ),
    "the classes example": (ts.example("classes"), {"y": "subtype", "pred": "predicted", "class_pred": "p_basal"}),
    "the segmentation example": (ts.example("segmentation"), {"cluster": "patient", "y": "dice", "pred": None}),
}


def firsts(table, roles):
    found = ts.suggest_columns(table)
    return {role: next(iter(found.get(role, ())), None) for role in roles}


@pytest.mark.parametrize("case", CASES)
def test_a_role_gets_the_right_column_or_none(case):
    table, expected = pd.DataFrame(CASES[case][0]), CASES[case][1]
    assert firsts(table, expected) == expected
    assert firsts(table.sample(frac=1, random_state=0).iloc[:, ::-1], expected) == expected


@pytest.mark.parametrize("case", [case for case, (_, expected) in CASES.items() if expected.get("cluster")])
def test_no_audit_passes_that_leaves_the_suggested_unit_on_both_sides(case):
    table, unit = pd.DataFrame(CASES[case][0]), CASES[case][1]["cluster"]
    table = table.assign(line=range(len(table)), partition=np.where(np.arange(len(table)) % 5, "train", "test"))
    assert not ts.audit(table).passed
    shared = table.groupby(unit)["partition"].nunique().max() > 1
    assert (unit in [each.column for each in ts.audit(table, cluster="line").unchecked if each.matters]) == shared


@pytest.mark.parametrize("cells", [[], [np.nan] * 3, [None] * 3, [np.inf, 0.5, 1], [[1], [2], [1]], [1, "a", 2.5]])
def test_odd_columns_under_telling_names_raise_nothing(cells):
    names = ["patient", "y", "p", "date", "year", "site", "sex", "model", "id", "status", "time"]
    assert ts.suggest_columns(pd.DataFrame(dict.fromkeys(names, cells)))["site"] in ([], ["site"])
