"""Totals by group, for a column of any length."""

import numpy as np

from testsize.support.arrays import Flags, Floats, Ints, kernel_pays


def totals_by(values: Floats | Flags, group: Ints, groups: int) -> Floats:
    if len(values) != len(group) or not kernel_pays(len(group)):
        return np.asarray(np.bincount(group, values, groups), dtype=np.float64)
    from testsize.kernels import sums

    return sums.totals_by(values if values.dtype == bool else np.require(values, np.float64, "C"), group, groups)
