"""Whether censoring weights that all clusters share could mislead."""

from dataclasses import replace

from testsize.inputs.outcomes import Sample, TimeToEvent
from testsize.metrics.units import Units
from testsize.support.messages import Message, Option
from testsize.support.nouns import Nouns

NOTABLE_GAP = 0.03  # between two estimates of the risk, as a share of it


def censoring_notes(sample: Sample, units: Units, nouns: Nouns) -> list[str]:
    """They do where clusters that differ in risk were also followed for different lengths of time."""
    if not isinstance(sample, TimeToEvent) or sample.history.group is not None or not sample.events:
        return []
    shared = sample.risk_by_horizon
    apart = replace(sample, history=replace(sample.history, group=units.codes)).risk_by_horizon
    if abs(apart / shared - 1) <= NOTABLE_GAP:
        return []
    return [
        Message(
            f"The risk by the horizon is {shared:.1%}, but {apart:.1%} if censoring is estimated within each "
            f"{nouns.cluster}. If {nouns.clusters} were followed for different lengths of time, give them as ",
            Option("censoring_by"),
            " too.",
        )
    ]
