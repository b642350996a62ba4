"""What a report says of a time to an event."""

from collections.abc import Iterator

import numpy as np

from testsize.display.document import Block, Table, filled_table
from testsize.evaluation.report import Report
from testsize.inputs.columns import names_in
from testsize.inputs.outcomes import TimeToEvent
from testsize.support.wording import listed

STEPS_TO_HORIZON = 5


def follow_up_blocks(report: Report) -> Iterator[Block]:
    """The usual table of numbers at risk."""
    first = report.study.samples[0]
    if not isinstance(first, TimeToEvent):
        return
    rows = []
    for step in range(1, STEPS_TO_HORIZON + 1):
        counts, risk = first.by_time(first.history.horizon * (step / STEPS_TO_HORIZON))
        competing = f"{counts.competing:,}" if first.follow_up.competing else ""
        ended = [f"{counts.events:,}", competing, f"{counts.censored:,}"]
        rows.append([f"{counts.horizon:,.6g}", *ended, f"{counts.at_risk:,}", f"{risk:.1%}"])
    counts_are = "What had become of the rows by each time"
    risk_is = "risk of the event by each time, allowing for censoring."
    if predicted := [
        f"{np.average(sample.pred, weights=sample.weight):.1%} by {name!r}"
        for name, sample in zip(report.models, report.study.samples, strict=True)
        if sample.prediction == "probabilities"
    ]:
        risk_is += f" The mean prediction for the horizon was {listed(predicted)}."
    columns = ["Time", "Events", "Competing", "Censored", "At risk", "Risk"]
    if first.weight is None:
        yield filled_table(columns, rows, f"{counts_are}, and the {risk_is}")
    else:  # the counts would not give the risk, so they stand apart from it
        yield filled_table(columns[:-1], [row[:-1] for row in rows], f"{counts_are}, unweighted.")
        yield Table(["Time", "Risk"], [[row[0], row[-1]] for row in rows], f"The weighted {risk_is}")


def estimators(report: Report) -> Iterator[str]:
    """How the outcome was defined and censoring allowed for, with the conventions on which tools differ."""
    if report.follow_up is None:
        return
    counts, names = report.follow_up, report.metrics.keys()
    yield (
        f"The outcome was the event by {counts.horizon:,.10g} on the scale of {report.columns['follow_up']!r}"
        + ("; rows with a competing event before then counted as non-events." if counts.competing else ".")
    )
    groups = " + ".join(map(repr, names_in(report.columns.get("censoring_by", report.columns.get("site")))))
    if counts.censored and names - {"harrell_c"}:
        within = f" within each {groups}" if groups else ""
        yield (
            f"Rows with a known outcome were weighted by the inverse of their probability of remaining uncensored, "
            f"from a Kaplan-Meier estimate{within} (Graf et al. 1999; Blanche, Dartigues and Jacqmin-Gadda 2013). That "
            f"takes censoring to be independent of the outcome and the prediction{within and ' within them'}."
        )
    if names & {"harrell_c", "uno_c"}:
        sources = ["Harrell et al. 1982"] * ("harrell_c" in names) + ["Uno et al. 2011"] * ("uno_c" in names)
        sources += ["Wolbers et al. 2014"] * (counts.competing > 0)
        yield f"Concordance was over pairs whose earlier event came by the horizon ({'; '.join(sources)})."
    if "oe_ratio" in names:
        estimator = "Aalen-Johansen" if counts.competing else "Kaplan-Meier"
        yield f"The O/E ratio is the {estimator} risk over the mean prediction."
    if names & {"calibration_slope", "calibration_intercept"}:
        yield "The calibration slope and intercept are from logistic regressions on the predicted log odds."
