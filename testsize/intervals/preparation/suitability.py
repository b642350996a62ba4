"""Whether a metric suits a sample."""

from testsize.inputs.outcomes import Sample
from testsize.metrics import Metric
from testsize.support.errors import UndefinedMetricError
from testsize.support.wording import listed


def check_suits(metric: Metric, sample: Sample) -> None:
    """Raise UndefinedMetricError if this kind of prediction cannot give the metric."""
    if type(sample) not in metric.build:
        kinds = listed([each.kind for each in metric.build], last="or")
        raise UndefinedMetricError(
            f"it is for a {kinds} outcome, not a {sample.kind} one."
            if sample.has_outcome
            else 'it needs predictions. For one score a row, such as right or wrong, use "mean".'
        )
    if metric.declared:
        on_risks = metric.acts_on_risk and sample.prediction == "scores"
        if reason := sample.lacks("probabilities" if on_risks else metric.needs):
            raise UndefinedMetricError(reason)
