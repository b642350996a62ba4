"""From status and follow-up columns to each row's fate by the horizon."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from testsize.inputs.outcomes.history import CENSORED, COMPETING, EVENT, History
from testsize.inputs.outcomes.reading import MOST_CLASSES, Reading
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, quoted

if TYPE_CHECKING:
    from testsize.inputs.values import Values

SHARE_BY_HORIZON = 0.1  # of all the events; with fewer, the horizon's units are in doubt
# Data sets differ on whether 1 in such a column means censored or not.
_ABOUT_CENSORING = re.compile(r"cens(?!us)|cnsr", re.IGNORECASE)


def read_history(y: Values, reading: Reading) -> tuple[History, Any]:
    """With the label of the event."""
    given, horizon = reading.follow_up, reading.horizon
    assert given is not None
    time = given.floats() + 0.0  # which turns -0.0 into 0
    if (shortest := time.min()) < 0:
        raise InputError(
            f"{given.name} has {counted(np.count_nonzero(time < 0), 'negative value')}, down to {shortest:g}. It must "
            "be the time from the prediction to the event or the last contact. Correct them, or remove those rows."
        )
    if given.only(0, 1) and len(y.groups) > 2:
        raise InputError(
            f"{given.name} holds only 0 and 1. The status is ",
            Option("y"),
            ", and the time is ",
            Option("follow_up"),
            ": swap them.",
        )
    status, positive = _statuses(y, reading)
    span = f"{given.name} runs from {shortest:,.10g} to {time.max():,.10g}"
    if horizon is None:
        raise InputError(
            Option("follow_up"),
            " needs ",
            Option("horizon"),
            f": the time that the predictions are for, in the same units. {span}.",
        )
    with np.errstate(over="ignore"):
        time[time == float(np.float32(horizon))] = horizon  # meant as it, if follow-up was stored in 32 bits
    if time.max() < horizon:
        raise InputError(
            f"The horizon {horizon:,.10g} is beyond all follow-up, so nobody is left at risk: {span}. Give ",
            Option("horizon"),
            " in the same units, or choose an earlier one.",
        )
    history = History.of(horizon, time, status, None if reading.censoring_by is None else reading.censoring_by.codes)
    if not history.counts.events and (later := time[status == EVENT]).size:
        raise InputError(
            f"No event happened by the horizon {horizon:,.10g}: the first is at {later.min():,.10g}, and {span}. Give ",
            Option("horizon"),
            " in the same units, or choose a later one.",
        )
    if SHARE_BY_HORIZON * (ever := np.count_nonzero(status == EVENT)) > history.counts.events:
        reading.notes.append(
            f"Only {history.counts.events:,} of the {counted(ever, 'event')} came by the horizon {horizon:,.10g}, and "
            f"{span}. Check that both are in the same units."
        )
    return history, positive


def _statuses(y: Values, reading: Reading) -> tuple[Any, Any]:
    """Each row as EVENT, COMPETING or CENSORED, and the label of the event."""
    unstated = reading.pos_label is None and reading.censored is None
    if unstated and y.only(0, 1):
        if _ABOUT_CENSORING.search(y.name):
            raise InputError(
                f"{y.name} is named for censoring, so 1 could mean the event or its absence. Say which label means "
                "censored, with ",
                Option("censored", 0),
                " or ",
                Option("censored", 1),
                ".",
            )
        return (y.numbers == 0) * np.uint8(CENSORED), 1
    if len(y.groups) > MOST_CLASSES:
        raise InputError(
            f"{y.name} has {len(y.groups):,} distinct values. Give the status as ",
            Option("y"),
            ", and the time as ",
            Option("follow_up"),
            ".",
        )
    event, censored = _chosen_labels(y, reading)
    if competing := [label for label in y.distinct if label != event and label not in censored]:
        reading.notes.append(
            f"In {y.name}, {event!r} is the event, and {quoted(censored)} censored. Rows with "
            f"{quoted(competing, last='or')} had a competing event, after which the event cannot happen."
        )
    codes = [EVENT if label == event else CENSORED if label in censored else COMPETING for label in y.distinct]
    return y.recoded(np.array(codes, dtype=np.uint8)), event  # type: ignore[arg-type]


def _chosen_labels(y: Values, reading: Reading) -> tuple[Any, list[Any]]:
    """The event's label and those for censoring. One is inferred from the other only where that is safe."""
    labels, stated = y.distinct, reading.censored
    events = _found(y, "pos_label", [] if reading.pos_label is None else [reading.pos_label])
    censored = _found(y, "censored", [] if stated is None else list(stated) if np.ndim(stated) else [stated])
    if events and events[0] in censored:
        raise InputError(
            Option("pos_label"),
            " and ",
            Option("censored"),
            f" both name {events[0]!r}. Give the event and censoring a label each.",
        )
    rest = [label for label in labels if label not in events + censored]
    if censored and not events and len(rest) == 1:
        events = rest
    elif events and not censored and 0 in rest:
        censored = [0]
    elif events and not censored and len(rest) == 1 and (labels, events) != ([1, 2], [1]):
        censored = rest
    if events and (censored or not rest):
        return events[0], censored
    usual = (1, 0) if 0 in labels else (2, 1) if labels == [1, 2] else None
    example = Message(", as in ", Option("pos_label", usual[0]), " and ", Option("censored", usual[1])) if usual else ""
    raise InputError(
        f"{y.name} has the labels {quoted(labels)}. Say which is the event with ",
        Option("pos_label"),
        ", and which means censored with ",
        Option("censored"),
        example,
        ".",
        " That is how R codes them." if labels == [1, 2] else " Any others are competing events.",
    )


def _found(y: Values, option: str, wanted: list[Any]) -> list[Any]:
    """The labels as the column spells them. A column with one label may lack the other."""
    places = y.places_of(wanted)
    if None in places and len(y.distinct) > 1:
        raise InputError(
            Option(option),
            f" names {wanted[places.index(None)]!r}, but {y.name} has the labels {quoted(y.distinct)}. Give one of "
            "those.",
        )
    return [label if place is None else y.distinct[place] for label, place in zip(wanted, places, strict=True)]
