"""What has to be labelled, and when."""

from __future__ import annotations

import math

from testsize.intervals.sequential import FEWEST_IN_BATCH
from testsize.planning.questions import PlannedStudy
from testsize.planning.result import PlannedLook, Saving
from testsize.planning.solving.sizing import least
from testsize.planning.staged import StagedGoal
from testsize.support.errors import InputError
from testsize.support.messages import Option


def labels_for(study: PlannedStudy, rows: float) -> int | None:
    """About how many of these rows are flagged, if the plan is for one model's PPV, to which no other row counts."""
    forecast = study.binding.forecast
    if any(each.forecast.metric.name != "ppv" or each.forecast.models for each in study.questions):
        return None
    return max(round(rows * forecast.row.parts[0].share), 1) if forecast.row.parts else None


def schedule_of(study: PlannedStudy) -> tuple[tuple[PlannedLook, ...], Saving | None]:
    goal, layout, sizes = study.binding.goal, study.layout, study.sizes
    if not isinstance(goal, StagedGoal):
        return (), None
    if not goal.fits(layout):
        raise InputError(
            f"{goal.looks} looks need at least {FEWEST_IN_BATCH * goal.looks} independent units, and there are "
            f"{layout.units:,.0f}. Give fewer ",
            Option("looks"),
            ".",
        )
    stages = goal.stages(layout)
    stops = [stage.chance for stage in stages[:-1]]
    stops.append(max(1 - math.fsum(stops), 0.0))
    looks = []
    for number, (stage, stop) in enumerate(zip(stages, stops, strict=True), start=1):
        whole, labels = sizes.whole(stage.layout), labels_for(study, stage.layout.rows)
        looks.append(PlannedLook(number, *whole, labels, 1 - stage.tail, stop))
    used = math.fsum(stop * stage.layout.rows for stage, stop in zip(stages, stops, strict=True)) / layout.rows
    whole, single, open_sizes = sizes.whole(layout), layout, sizes.within(layout)
    for level in open_sizes.free():
        single = open_sizes.layout(**{level: least([goal.single_look()], open_sizes, level) or 0})
    saving = Saving(
        rows=round(used * whole.rows),
        clusters=whole.clusters and round(used * whole.clusters),
        labels=labels_for(study, used * layout.rows),
        single_look_rows=sizes.whole(single).rows,
        share=1 - used * layout.rows / single.rows,
    )
    return tuple(looks), saving
