"""Each of a plan's arguments on its own: its kind and range, checked and as a plain value."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import fields
from numbers import Integral
from typing import Any

import numpy as np

from testsize.inputs.options import checked_bounds, closest, number, whole_number
from testsize.intervals.sequential import MOST_LOOKS
from testsize.metrics.expected.assumptions import Assumptions
from testsize.metrics.expected.risks import plain_risks
from testsize.planning.layout import MOST, MOST_WITHIN
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.nouns import singular
from testsize.support.wording import plural

MOST_TARGETS = 50
LONGEST_NOUN = 30
# Within these, no variance or fourth moment overflows, and a share of the largest test set is at least one row.
MAGNITUDES, LEAST_SHARE = (1e-24, 1e24), 1 / MOST

PER_MODEL = ("expected", "sensitivity", "specificity", "auc", "sd", "r2", "c_index")  # a pair compares two models
ASSUMED = tuple(field.name for field in fields(Assumptions))[1:]
OF_THE_ROWS = (*ASSUMED[1:], "disagreement", "correlation")  # what a pilot would show
TESTS = ("power", "bound", "noninferiority")
PER_TARGET = (
    *(*OF_THE_ROWS, *TESTS, "metric", "name", "share", "expected", "margin", "paired", "icc", "site_icc"),
    *("confidence_level", "alternative", "method"),
)
# Each number's range, and whether its ends are allowed. A metric may narrow it.
RANGES = {
    **dict.fromkeys(("expected", "bound", "outcome_mean"), (-math.inf, math.inf, False)),
    **dict.fromkeys(("margin", "noninferiority", "sd", "outcome_sd", "horizon"), (0, math.inf, False)),
    **dict.fromkeys(("prevalence", "threshold", "r2", "disagreement", "assurance"), (0, 1, False)),
    **dict.fromkeys(("at_sensitivity", "at_specificity"), (0, 1, False)),
    **dict.fromkeys(("sensitivity", "specificity", "auc", "c_index", "share"), (LEAST_SHARE, 1, True)),
    **dict.fromkeys(("icc", "site_icc", "censoring", "competing"), (0, 1, True)),
    **dict.fromkeys(("cluster_size", "clusters_per_site"), (1, MOST_WITHIN, True)),
    **dict.fromkeys(("cluster_size_cv", "site_size_cv"), (0, 5, True)),
    **dict.fromkeys(("row_cost", "cluster_cost", "site_cost"), (0, math.inf, True)),
    "power": (0.5, 1, True),
    "confidence_level": (0.5, 1, False),
    "correlation": (-1, 1, False),
    "skewness": (-100, 100, False),
}
COUNTS = {
    "looks": MOST_LOOKS,
    **dict.fromkeys(("rows", "clusters", "sites", "candidates"), MOST),
    **dict.fromkeys(("available_rows", "available_clusters", "available_sites"), MAGNITUDES[1]),
}


def plain_arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _plain_value(name, value) for name, value in given.items() if value is not None}


def _plain_value(name: str, value: Any) -> Any:
    if name in PER_MODEL and isinstance(value, list | tuple | np.ndarray):
        if np.ndim(value) != 1 or len(value) != 2:
            raise InputError(Option(name), f" must be one number, or two to compare models, not {value!r}.")
        return [_number(name, item) for item in value]
    if name in RANGES:
        found = _number(name, value)
        return int(value) if isinstance(value, Integral) else found
    if name in COUNTS:
        return whole_number(name, value, 2, COUNTS[name])
    if name == "bounds":
        return [_number("bounds", end) if math.isfinite(end) else None for end in checked_bounds(value)]
    if name in ("paired", "cluster_label") and not isinstance(value, bool | np.bool_):
        raise InputError(Option(name), f" must be True or False, not {value!r}.")
    if name in ("cluster_noun", "site_noun"):
        return _noun(name, value)
    if name == "targets":
        return _targets(value)
    return plain_risks(value) if name == "risks" else value.item() if isinstance(value, np.generic) else value


def _noun(name: str, value: Any) -> str:
    noun = singular(value.strip()) if isinstance(value, str) else ""
    is_plural = re.search(r"[^aisu]s$", noun) and plural(noun) != noun
    if is_plural or len(noun) > LONGEST_NOUN or not re.fullmatch(r"[^\W\d_]+([ -][^\W\d_]+)*", noun):
        raise InputError(
            Option(name),
            f" must be a noun in the singular, such as 'donor', of at most {LONGEST_NOUN} letters, not {value!r}.",
        )
    return noun


def _number(name: str, value: Any) -> float:
    low, high, closed = RANGES.get(name, RANGES["bound"])
    found = number(name, value, low, high, closed=closed)
    if found and not MAGNITUDES[0] <= abs(found) <= MAGNITUDES[1] and high == math.inf:
        raise InputError(
            Option(name), f" is too {'large' if abs(found) > 1 else 'small'} to plan with. Use other units."
        )
    if high == 1 and not closed:
        return _checked_share(name, found, low)
    return found


def _checked_share(name: str, value: float, low: float = 0, high: float = 1) -> float:
    """Refuse a value so near an end of its range that no test set could tell them apart."""
    if min(value - low, high - value) < LEAST_SHARE:
        raise InputError(
            Option(name),
            f" is too near {low if value - low < high - value else high:g} to plan with: the largest test set has "
            f"{MOST:,} rows. Give a less extreme value.",
        )
    return value


def _targets(targets: Any) -> list[dict[str, Any]]:
    if not isinstance(targets, list | tuple) or not all(isinstance(target, Mapping) for target in targets):
        raise InputError(Option("targets"), ' must be a list of dicts, such as [{"metric": "auc", "margin": 0.05}].')
    if not 1 <= len(targets) <= MOST_TARGETS:
        raise InputError(Option("targets"), f" must hold 1 to {MOST_TARGETS} targets, not {len(targets):,}.")
    for target in targets:
        for name in target.keys() - PER_TARGET:
            raise InputError(
                f"A target cannot set {name!r}.{closest(name, PER_TARGET)} Sizes and costs go beside ",
                Option("targets"),
                ".",
            )
    return [plain_arguments(target) for target in targets]
