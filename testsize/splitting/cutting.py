"""The test set, and then the validation set, cut to the sizes that were asked for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from testsize.splitting.designs.balance import Cut
from testsize.splitting.designs.design import Design
from testsize.splitting.designs.periods import Periods
from testsize.splitting.remarks import why_inexact
from testsize.splitting.sizes import Size, check_room, judge, read_size
from testsize.support.arrays import Flags
from testsize.support.errors import InputError
from testsize.support.messages import Option


def held_out(design: Design, options: Mapping[str, Any]) -> tuple[dict[str, Cut], Size | None, list[str]]:
    """Each partition's cut, the test set's size unless a cutoff fixed it, and any warnings about the sizes."""
    if options["test_sites"] is not None and design.claim != "new_sites":
        raise InputError(
            Option("test_sites"),
            " holds out whole sites, so it needs ",
            Option("site"),
            " and ",
            Option("claim", "new_sites"),
            ".",
        )
    everything = np.ones(len(design.units), dtype=bool)
    totals = design.census(everything)
    counts = {kind: options[f"test_{kind}"] for kind in ("rows", "clusters", "sites")}
    size = read_size("test", options["test"], counts, totals)
    test, warnings = _hold_out(design, "test", everything, size, options["cutoff"])

    counts = {kind: options[f"validation_{kind}"] for kind in ("rows", "clusters")}
    second, cutoff = read_size("validation", options["validation"], counts, totals), options["validation_cutoff"]
    if second is None and cutoff is None:
        return {"test": test}, size, warnings
    validation, more = _hold_out(design, "validation", test.rest, second, cutoff)
    return {"test": test, "validation": validation}, size, warnings + more


def _hold_out(design: Design, part: str, active: Flags, size: Size | None, cutoff: Any) -> tuple[Cut, list[str]]:
    """One partition taken from the active rows, and any warning about its size."""
    option = "cutoff" if part == "test" else f"{part}_cutoff"
    if size and cutoff is not None and not size.at_least:
        raise InputError(Option(option), " and ", size.asked, f" each fix the {part} set. Give one of them.")
    if size:
        check_room(size, design.census(active), part, whole_sites=design.claim == "new_sites")
    if cutoff is not None and isinstance(design.method, Periods):
        cut = design.method.cut_at(active, design.method.time.point(cutoff, option))
    else:
        assert size is not None
        cut = design.method.hold_out(active, size, explain=part == "test")
    if not size:
        return cut, []
    warning = judge(size, design.census(cut.held), len(active), part, lambda: why_inexact(design))
    return cut, [warning] if warning else []
