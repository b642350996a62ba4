"""The bundled examples, which are simulated."""

import numpy as np
import pandas as pd
from numpy.random import RandomState  # Unlike Generator's, its stream is the same in every NumPy release.
from scipy.special import expit, softmax

from testsize.inputs.options import choice


def example(name: str = "cohort") -> pd.DataFrame:
    """A small simulated table, which is the same every time. No real person is in any of them.

    Parameters
    ----------
    name
        - "cohort": 300 donors from 4 hospitals, with 2 to 6 aliquots each. The columns are `aliquot`, `donor`,
          `hospital`, `sex`, `date`, the donor's outcome `y`, and two models' risks: `p` and the weaker `p_simple`.
        - "cross_validation": 150 donors with 2 to 4 samples each, in 5 folds. The columns are `sample`, `donor`,
          `fold`, `y`, and the out-of-fold risks of two models: `p` and the weaker `p_simple`.
        - "time_to_event": 900 patients from 6 hospitals. The columns are `patient`, `hospital`, `sex`, the `years` of
          follow-up, whether it ended because they `relapsed`, and two models' risks by 5 years: `risk` and the weaker
          `risk_simple`.
        - "benchmark": 5 models' marks on 600 questions about 120 passages, with a row for each model and question. The
          columns are `model`, `question`, `passage`, `topic` and `correct`.
        - "classes": 240 patients with 1 to 4 slides each. The columns are `slide`, `patient`, the true `subtype`, the
          `predicted` one, and each subtype's probability: `p_basal`, `p_her2` and `p_luminal`.
        - "segmentation": 80 patients with 1 to 4 scans each. The columns are `scan`, `patient`, `scanner`, the voxels
          in the true lesion, the predicted one and both (`true_voxels`, `predicted_voxels` and `overlap`), the `dice`
          that these give, and an older model's `dice_old`.

    Examples
    --------
    >>> import testsize as ts
    >>> ts.example()["donor"].nunique()
    300
    >>> list(ts.example("benchmark"))
    ['model', 'question', 'passage', 'topic', 'correct']
    """
    return TABLES[choice("The example", name, TABLES)]()


def _ids(letter: str, numbers: np.ndarray, digits: int = 3) -> list[str]:
    return [f"{letter}{number + 1:0{digits}}" for number in numbers]


def _cohort() -> pd.DataFrame:
    random = RandomState(2)
    hospital = np.repeat(np.arange(4), [105, 80, 65, 50])
    clinical, omics = random.normal(0, [[1.0], [1.2]], (2, 300))
    shift = np.array([0.0, 0.35, -0.3, 0.1])[hospital]
    outcome = random.uniform(size=300) < expit(-1.1 + clinical + omics + shift)
    sex = random.choice(["female", "male"], 300)
    date = np.datetime64("2022-01-01") + random.randint(0, 3 * 365, 300)
    donor = np.repeat(np.arange(300), random.randint(2, 7, 300))
    noise = random.normal(0, 0.4, (2, len(donor)))
    return pd.DataFrame(
        {
            "aliquot": _ids("A", np.arange(len(donor)), 4),
            "donor": _ids("D", donor),
            "hospital": np.array(["North", "East", "South", "West"])[hospital[donor]],
            "sex": sex[donor],
            "date": pd.to_datetime(date[donor]),
            "y": outcome[donor].astype(int),
            "p": expit(-1.1 + (clinical + omics)[donor] + noise[0]).round(4),
            "p_simple": expit(-0.9 + 0.8 * clinical[donor] + noise[1]).round(4),
        }
    )


def _cross_validation() -> pd.DataFrame:
    random = RandomState(1)
    outcome = np.arange(150) < 60
    donor = np.repeat(random.permutation(150), random.randint(2, 5, 150))
    markers = random.normal(size=(150, 8)) + np.outer(outcome, np.linspace(0.8, 0.1, 8))
    features, y, fold = markers[donor] + random.normal(0, 0.4, (len(donor), 8)), outcome[donor], donor % 5

    def out_of_fold(x: np.ndarray) -> np.ndarray:
        """The risks from linear discriminant analysis, fitted to the other folds."""
        risk = np.empty(len(x))
        for held in (fold == each for each in range(5)):
            cases, controls = x[~held & y], x[~held & ~y]
            spread = np.cov(np.vstack([cases - cases.mean(0), controls - controls.mean(0)]).T)
            weights = np.linalg.solve(spread, cases.mean(0) - controls.mean(0))
            centred = x[held] - (cases.mean(0) + controls.mean(0)) / 2
            risk[held] = expit(centred @ weights + np.log(len(cases) / len(controls)))
        return risk.round(4)

    return pd.DataFrame(
        {
            "sample": _ids("S", np.arange(len(donor))),
            "donor": _ids("D", pd.factorize(donor)[0]),
            "fold": fold + 1,
            "y": y.astype(int),
            "p": out_of_fold(features),
            "p_simple": out_of_fold(features[:, :2]),
        }
    )


def _time_to_event() -> pd.DataFrame:
    random = RandomState(0)
    hospital = np.repeat(np.arange(6), [220, 180, 160, 130, 120, 90])
    clinical, omics = random.normal(0, 0.7, (2, 900))
    hazard = np.exp(clinical + omics) / 15
    shift = np.array([0.0, 0.2, -0.2, 0.1, -0.1, 0.0])[hospital]
    relapse, lost = random.exponential(np.exp(-shift) / hazard), random.uniform(1, 12, 900)
    return pd.DataFrame(
        {
            "patient": _ids("P", np.arange(900)),
            "hospital": np.array(["North", "East", "South", "West", "Central", "Coast"])[hospital],
            "sex": random.choice(["female", "male"], 900),
            "years": np.ceil(100 * np.minimum(relapse, lost)) / 100,
            "relapsed": (relapse <= lost).astype(int),
            "risk": (1 - np.exp(-5 * hazard)).clip(max=0.999).round(4),
            "risk_simple": (1 - np.exp(-5 * np.exp(0.9 * clinical) / 13)).round(4),
        }
    )


def _benchmark() -> pd.DataFrame:
    random = RandomState(0)
    skills = {"large": 2.0, "large-tuned": 2.2, "medium": 1.2, "small": 0.4, "tiny": -0.4}
    passage = np.arange(600) // 5
    difficulty = random.normal(0, 1.0, 120)[passage] + random.normal(0, 0.8, 600)
    topic = random.choice(["history", "law", "science"], 120)[passage]
    questions = pd.DataFrame({"question": _ids("Q", np.arange(600)), "passage": _ids("T", passage), "topic": topic})
    marked = [
        questions.assign(model=model, correct=(random.uniform(size=600) < expit(skill - difficulty)).astype(int))
        for model, skill in skills.items()
    ]
    return pd.concat(marked, ignore_index=True)[["model", *questions, "correct"]]


def _classes() -> pd.DataFrame:
    random = RandomState(0)
    names, shares = np.array(["basal", "her2", "luminal"]), np.array([0.25, 0.2, 0.55])
    subtype = random.choice(3, 240, p=shares)
    patient = np.repeat(np.arange(240), random.randint(1, 5, 240))
    looks = (1.5 * np.eye(3)[subtype] + random.normal(0, 0.8, (240, 3)))[patient]
    probabilities = softmax(1.5 * (looks + random.normal(0, 0.6, looks.shape)) + np.log(shares), axis=1)
    return pd.DataFrame(
        {
            "slide": _ids("S", np.arange(len(patient))),
            "patient": _ids("P", patient),
            "subtype": names[subtype[patient]],
            "predicted": names[probabilities.argmax(axis=1)],
            **{f"p_{name}": column.round(6) for name, column in zip(names, probabilities.T, strict=True)},
        }
    )


def _segmentation() -> pd.DataFrame:
    random = RandomState(0)
    patient = np.repeat(np.arange(80), random.randint(1, 5, 80))
    size = random.normal(size=80)[patient] + random.normal(0, 0.3, len(patient))
    lesion = np.ceil(2000 * np.exp(size)).astype(int)
    ease = 0.5 * size + random.normal(0, 0.7, 80)[patient]  # small lesions are harder

    def segmented(skill: float) -> tuple[np.ndarray, np.ndarray]:
        found, stray = skill + ease + random.normal(0, 0.4, (2, len(patient)))
        overlap = random.binomial(lesion, expit(found))
        return overlap, overlap + random.poisson(lesion * expit(-stray))

    (overlap, predicted), (old_overlap, old_predicted) = segmented(1.7), segmented(1.4)
    return pd.DataFrame(
        {
            "scan": _ids("S", np.arange(len(patient))),
            "patient": _ids("P", patient),
            "scanner": random.choice(["1.5 T", "3 T"], 80)[patient],
            "true_voxels": lesion,
            "predicted_voxels": predicted,
            "overlap": overlap,
            "dice": (2 * overlap / (lesion + predicted)).round(4),
            "dice_old": (2 * old_overlap / (lesion + old_predicted)).round(4),
        }
    )


TABLES = {
    "cohort": _cohort,
    "cross_validation": _cross_validation,
    "time_to_event": _time_to_event,
    "benchmark": _benchmark,
    "classes": _classes,
    "segmentation": _segmentation,
}
