"""Signs that risks, a horizon or the follow-up are not what they are taken for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from testsize.inputs.outcomes.censoring import FEWEST_HEIRS
from testsize.inputs.outcomes.history import CENSORED
from testsize.inputs.outcomes.reading import Reading
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted, quoted

if TYPE_CHECKING:
    from testsize.inputs.outcomes.time_to_event import TimeToEvent

FEW_AT_RISK = 10
OTHER_UNITS = 6  # follow-up in a smaller unit than the horizon's looks at least this many times as long
FAR_FEWER = 4  # times fewer events than were predicted


def check_plausible(samples: Sequence[TimeToEvent], names: Sequence[str], reading: Reading) -> None:
    """Refuse a horizon in the wrong units, and add warnings to `reading`. Nothing is ever changed."""
    first = samples[0]
    counts = first.follow_up
    if counts.censored and counts.at_risk < FEW_AT_RISK:
        reading.warnings.append(
            f"Only {counted(counts.at_risk, 'row')} reached the horizon with no event, to stand for the "
            f"{counts.censored:,} that were censored. Intervals may cover too rarely; an earlier horizon is safer."
        )
    if reading.censoring_by is not None and counts.censored and first.censoring.shared.any():
        short = sorted(map(reading.censoring_by.label, np.unique(reading.censoring_by.codes[first.censoring.shared])))
        reading.notes.append(
            f"Fewer than {FEWEST_HEIRS} rows outlast some censored rows in {quoted(short)}, so rows from all groups "
            "stand in for those."
        )
    for sample, name in zip(samples, names, strict=True):
        if _falls_with_risk(sample):
            cure = f"survival probabilities, give 1 - {name}" if sample.prediction == "probabilities" else None
            reading.warnings.append(
                f"{name} is lower in rows that had the event than in those that did not, but must rise with the risk. "
                f"If it holds {cure or 'predicted times to the event, change their sign'}. It was used as it is."
            )
        elif sample.history.time.max() > OTHER_UNITS * sample.history.horizon and reading.pred_kind is None:
            _check_units(sample, name)


def _falls_with_risk(sample: TimeToEvent) -> bool:
    """By more than one standard error, or at all where the complement is also nearer the observed risk."""
    events, rest = (sample.pred.compress(rows) for rows in (sample.y, ~sample.y & (sample.history.fate != CENSORED)))
    if not (len(events) and len(rest)) or sample.prediction == "labels":
        return False
    shortfall = rest.mean() - events.mean()
    if sample.prediction == "probabilities" and (sample.pred.mean() - 0.5) * (len(events) - len(rest)) < 0:
        return bool(shortfall > 0)
    return bool(shortfall > sample.pred.std() * math.sqrt(1 / len(events) + 1 / len(rest)))


def _check_units(sample: TimeToEvent, name: str) -> None:
    """Years against months or days: the horizon comes very early, before nearly all the events that were predicted."""
    expected = float(sample.pred.sum())
    if sample.prediction != "probabilities" or FAR_FEWER * sample.events >= expected:
        return
    observed = sample.risk_by_horizon * len(sample)
    if 0 < FAR_FEWER * (observed + 2 * math.sqrt(observed)) < expected:
        history = sample.history
        raise InputError(
            f"The horizon {history.horizon:,.10g} seems to be in other units than the follow-up, which runs to "
            f"{history.time.max():,.10g}: the risk by then is {observed / len(sample):.1%}, where {name} predicts "
            f"{expected / len(sample):.1%}. Give ",
            Option("horizon"),
            " in the same units. If it is, use ",
            Option("pred_kind", "probabilities"),
            ".",
        )
