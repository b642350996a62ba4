"""Which kind of outcome a user gave."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from testsize.inputs.options import choice
from testsize.inputs.outcomes.amounts import Continuous
from testsize.inputs.outcomes.binary import Binary
from testsize.inputs.outcomes.multiclass import Multiclass
from testsize.inputs.outcomes.reading import Reading
from testsize.inputs.outcomes.sample import Sample
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import quoted

if TYPE_CHECKING:
    from testsize.inputs.values import Values

# The kinds that `outcome=` can name.
OUTCOMES: dict[str, type[Sample]] = {each.kind: each for each in (Binary, Multiclass, Continuous)}


def kind_of(y: Values, pred: Values, possible: Collection[type[Sample]], reading: Reading) -> type[Sample]:
    """The kind that was stated, or that the data show. Where they leave it open, the user is asked."""
    if reading.outcome is not None:
        return OUTCOMES[choice("outcome", reading.outcome, OUTCOMES)]
    if list(possible) == [Continuous]:
        return Continuous
    if reading.pos_label is not None:
        return Binary
    if (pred.is_table and Multiclass in possible) or list(possible) == [Multiclass]:
        return Multiclass
    if y.only(0, 1) or y.only(-1, 1):
        return Binary
    if y.numbers is not None and not y.is_whole and len(np.unique(y.numbers[:1000])) > 2:
        return Continuous
    predicts_labels = pred.numbers is None or (y.numbers is not None and pred.is_whole)
    if len(y.groups) <= 2:  # where only classes are in question, it does not matter which is positive
        symmetric = set(possible) == {Binary, Multiclass} and predicts_labels
        return Multiclass if symmetric and None not in pred.places_in(y.distinct) else Binary
    if y.numbers is None or Continuous not in possible or (y.labels is not None and predicts_labels):
        return Multiclass
    if y.is_whole and Multiclass in possible and predicts_labels:
        raise InputError(
            f"{y.name} and its predictions are whole numbers ({quoted(y.distinct)}), which could be classes or "
            "amounts. Say which with ",
            Option("outcome", "multiclass"),
            " or ",
            Option("outcome", "continuous"),
            ".",
        )
    if y.is_whole and pred.numbers is not None and 0 <= pred.numbers.min() <= pred.numbers.max() <= 1:
        raise InputError(
            f"The predictions look like probabilities, but {y.name} has {len(y.groups)} values: {quoted(y.distinct)}. "
            "Recode it, name the positive class with ",
            Option("pos_label"),
            ", or for an amount use ",
            Option("outcome", "continuous"),
            ".",
        )
    return Continuous
