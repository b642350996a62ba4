"""The bundled example, which is simulated."""

import numpy as np
import pandas as pd
from scipy.special import expit


def example() -> pd.DataFrame:
    """Simulated predictions for 300 donors from 4 hospitals, with 2 to 6 aliquots each. No real person is in it.

    The columns are `aliquot`, `donor`, `hospital`, `sex`, `date`, the donor's outcome `y`, and the risks that two
    models give each aliquot: `p` and the weaker `p_simple`.

    >>> example()["donor"].nunique()
    300
    """
    random = np.random.RandomState(2)  # Unlike Generator's, this stream is the same in every NumPy release.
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
            "aliquot": [f"A{row + 1:04}" for row in range(len(donor))],
            "donor": [f"D{number + 1:03}" for number in donor],
            "hospital": np.array(["North", "East", "South", "West"])[hospital[donor]],
            "sex": sex[donor],
            "date": pd.to_datetime(date[donor]),
            "y": outcome[donor].astype(int),
            "p": expit(-1.1 + (clinical + omics)[donor] + noise[0]).round(4),
            "p_simple": expit(-0.9 + 0.8 * clinical[donor] + noise[1]).round(4),
        }
    )
