"""One class for each kind of outcome, holding a model's predictions beside it. None of them loads pandas."""

from testsize.inputs.outcomes.amounts import Continuous, RowScores, Untyped
from testsize.inputs.outcomes.binary import Binary
from testsize.inputs.outcomes.kinds import OUTCOMES
from testsize.inputs.outcomes.multiclass import Multiclass
from testsize.inputs.outcomes.ratios import Ratios
from testsize.inputs.outcomes.sample import Categorical, Sample
from testsize.inputs.outcomes.time_to_event import TimeToEvent

__all__ = [
    "OUTCOMES",
    "Binary",
    "Categorical",
    "Continuous",
    "Multiclass",
    "Ratios",
    "RowScores",
    "Sample",
    "TimeToEvent",
    "Untyped",
]
