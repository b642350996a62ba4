"""`load_plan`: a plan as it was stored."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import fields
from os import PathLike
from typing import Any

from testsize.planning.api import Plan
from testsize.planning.result import (
    FORMAT_VERSION,
    Assurance,
    Budget,
    PilotSummary,
    PlannedLook,
    Saving,
    Scenario,
    Target,
)
from testsize.support.errors import InputError
from testsize.support.files import user_path

_PARTS = {"targets": Target, "scenarios": Scenario, "pilot": PilotSummary, "budget": Budget, "assurance": Assurance}
_PARTS |= {"looks": PlannedLook, "saving": Saving}


def load_plan(saved: str | PathLike[str] | Mapping[str, Any]) -> Plan:
    """A plan as it was saved. Nothing is worked out again.

    Parameters
    ----------
    saved
        The path of the plan's JSON file, or its `to_dict()`.

    Returns
    -------
    Plan
        With its stored sizes and figures. `replan()` gives this release's answer to the same question.

    Examples
    --------
    >>> import testsize as ts
    >>> ts.load_plan(ts.plan("accuracy", expected=0.90, margin=0.02).to_dict()).rows
    868
    """
    try:
        stored = saved if isinstance(saved, Mapping) else json.loads(user_path(saved).read_bytes())
        newer = stored["format_version"] > FORMAT_VERSION
        if not newer:
            parts = {name: _restored(kind, stored.get(name)) for name, kind in _PARTS.items() if name in stored}
            found: Plan = _restored(Plan, {**stored, **parts})
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError("This is not a saved plan. Save a plan as a .json file, and give that.") from None
    if newer:
        raise InputError("This plan was saved by a later release of testsize. Upgrade to open it.")
    return found


def _restored(kind: Any, stored: Any) -> Any:
    if stored is None or isinstance(stored, list):
        return stored if stored is None else tuple(_restored(kind, item) for item in stored)
    known = {each.name: stored[each.name] for each in fields(kind) if each.name in stored}
    return kind(**{name: tuple(value) if isinstance(value, list) else value for name, value in known.items()})
