"""`testsize evaluate` and `testsize example`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from testsize.cli.common import announcing_first_use, comma_separated, emit, new_file, output_options, table_file
from testsize.cli.reading import reading_options

NOT_PASSED = 3  # the exit code; 1 is for bad input and 2 for bad usage
EXAMPLE = {"y": ("y",), "pred": ("p",), "cluster": ("donor",)}


def _pairs(ctx: click.Context, option: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    if any("=" not in value for value in values):
        raise click.BadParameter(f"write it as {option.metavar}.")
    pairs = dict(value.rsplit("=", 1) for value in values)
    if len(pairs) < len(values):
        raise click.BadParameter("a class is given twice. Give each class one column.")
    return pairs


@click.command()
@click.argument("files", type=table_file, nargs=-1, metavar="[FILE]...")
@click.option("--example", is_flag=True, help="Use the bundled simulated table in place of FILE.")
@click.option(
    "--y", multiple=True, metavar="COL", help="The outcome. With no --pred, a score a row; repeat for systems."
)
@click.option("--pred", multiple=True, metavar="COL", help="A prediction. Repeat to compare models.")
@click.option(
    "--class-pred", multiple=True, metavar="CLASS=COL", callback=_pairs, help="One class's probability. Repeat."
)
@click.option("--denominator", multiple=True, metavar="COL", help="For a ratio of totals: what --y is divided by.")
@click.option("--model", multiple=True, metavar="COL", help="In a long table, the column that names the model.")
@click.option("--item", multiple=True, metavar="COL", help="In a long table or several files, the item's id.")
@click.option("--better", metavar="WAY", help="higher or lower, for a mean or a ratio.")
@click.option("--cluster", multiple=True, metavar="COL", help="The independent unit. Repeat for a composite id.")
@click.option("--independent", is_flag=True, help="Say that rows are independent.")
@click.option("--site", metavar="COL", help="The site. Adds claims about the average site and a new one.")
@click.option("--claim", metavar="NAME", help="With --site, the headline: these_sites, average_site or new_site.")
@click.option("--crossed", multiple=True, metavar="COL", help="A second grouping that crosses the clusters.")
@click.option("--time", metavar="COL", help="Dates, for --period or --block.")
@click.option("--block", metavar="LENGTH", help="With --time, make each day, week, month, quarter or year a unit.")
@click.option("--period", metavar="LENGTH", help="With --time, give results by such a period, and flag changes.")
@click.option(
    "--reference", metavar="PERIOD", help="What periods are compared with: the first, 2024Q1, 2024-01/2024-06."
)
@click.option(
    "--require", multiple=True, metavar="BOUND", help="A gate, such as 'ppv>=0.8'. Exits with 3 unless all are shown."
)
@click.option("--by", multiple=True, metavar="COL", help="Subgroups. May be repeated.")
@click.option("--simultaneous", is_flag=True, help="Make subgroup intervals hold together.")
@click.option("--subgroup-margin", type=float, help="The margin above which a subgroup is too small.")
@click.option(
    "--metrics",
    "--metric",
    multiple=True,
    metavar="NAMES",
    callback=comma_separated,
    help="Metrics, with commas; the main one first.",
)
@click.option(
    "--threshold",
    type=float,
    multiple=True,
    help="Call a row positive from this. 0.5 for probabilities. May be repeated.",
)
@click.option("--at-sensitivity", type=float, metavar="RATE", help="Choose the threshold that reaches this rate.")
@click.option("--at-specificity", type=float, metavar="RATE", help="Likewise for specificity.")
@click.option(
    "--decision-thresholds", type=float, multiple=True, metavar="RISK", help="For the decision curve. Repeat."
)
@click.option("--curves", type=new_file, help="Write every curve and its band to this .csv or .json file.")
@click.option("--pos-label", metavar="LABEL", help="The positive class, unless the outcome is 0/1 or true/false.")
@click.option("--follow-up", metavar="COL", help="Time to the event or the last contact. --y is then the status.")
@click.option("--horizon", type=float, help="With --follow-up, the time that the predictions are risks by.")
@click.option("--censored", multiple=True, metavar="LABEL", help="The status for censoring. Others compete. Repeat.")
@click.option("--censoring-by", multiple=True, metavar="COL", help="Groups that are censored differently; or --site.")
@click.option("--outcome", metavar="KIND", help="binary, multiclass or continuous, where the data leave it open.")
@click.option("--labels", multiple=True, metavar="CLASSES", callback=comma_separated, help="Every class, with commas.")
@click.option("--pred-kind", metavar="KIND", help="probabilities, scores or labels, where the data leave it open.")
@click.option("--baseline", metavar="COL", help="The prediction that others are compared with. By default the last.")
@click.option(
    "--noninferiority",
    type=float,
    metavar="MARGIN",
    help="Test that the main metric is not worse by this. Only --require sets the exit code.",
)
@click.option(
    "--unit",
    metavar="UNIT",
    help="row, cluster (equal weights), cluster_mean (average predictions) or per_cluster (average the metric).",
)
@click.option("--sample-weight", metavar="COL", help="Sampling weights.")
@click.option("--prevalence", type=float, help="Report at this prevalence, for an enriched test set.")
@click.option("--bounds", type=(float, float), metavar="LOW HIGH", help="The range of a bounded score.")
@click.option("--clip", type=float, help="Keep probabilities this far from 0 and 1 for log loss and calibration.")
@click.option("--nan-policy", metavar="POLICY", help="raise, or omit to drop and count incomplete rows.")
@click.option("--confidence-level", type=float, help="0.95 by default.")
@click.option("--alternative", metavar="SIDE", help="two-sided, greater or less.")
@click.option(
    "--method", metavar="NAME", help="auto, bootstrap, percentile, bca, wald, delong, wilson, exact or corrected_t."
)
@click.option("--n-resamples", type=int, help="For a bootstrap. 2000 by default.")
@click.option("--rng", type=int, metavar="SEED", help="For a bootstrap.")
@click.option("--n-jobs", type=int, help="Threads for a bootstrap, or for a large table's subgroups.")
@click.option("--fold", metavar="COL", help="Each row's fold, if the predictions are from cross-validation.")
@click.option("--repeat", metavar="COL", help="With --fold, each row's repeat.")
@click.option("--no-fold", is_flag=True, help="Say that one model made the predictions, though a column holds folds.")
@click.option("--no-repeat", is_flag=True, help="Say that a column named like repeats holds something else.")
@click.option("--partition", metavar="COL", help="The column that marks training and test rows, if it is not found.")
@click.option("--part", metavar="LABEL", help="The rows to score: test, another of that column's labels, or all.")
@click.option("--manifest", type=click.Path(exists=True, dir_okay=False), help="A split's manifest, to log this look.")
@reading_options
@click.option("--full", is_flag=True, help="Print every metric and table, and not only the summary.")
@output_options
def evaluate(
    files: Sequence[str],
    example: bool,
    independent: bool,
    curves: Path | None,
    reading: dict[str, Any],
    full: bool,
    as_json: bool,
    save: Sequence[Path],
    **given: Any,
) -> None:
    """Put cluster-aware intervals on final results.

    FILE is a CSV, TSV, Parquet, Excel or JSON Lines table, or - for standard input. Several files, one a model, are
    joined on --item. A dotted COL, such as doc.passage, reaches into nested JSON.

    \b
    testsize evaluate results.csv --y outcome --pred risk --cluster donor
    testsize evaluate a.jsonl b.jsonl c.jsonl --y acc --item doc_id --independent
    testsize evaluate --example --site hospital --by sex --save report.html
    testsize evaluate --example --require 'auc>=0.7'
    """
    options = {name: value for name, value in given.items() if value not in (None, (), {})}
    file = list(files) if len(files) > 1 else next(iter(files), None)
    for name in ("fold", "repeat"):
        if options.pop(f"no_{name}", False) and options.setdefault(name, False):
            raise click.UsageError(f"--no-{name} contradicts --{name}. Give one or the other.")
    if example == (file is not None):
        raise click.UsageError("Give a FILE, or try --example.")
    if example:
        options = {name: value for name, value in EXAMPLE.items() if not (independent and name == "cluster")} | options
    if "y" not in options:
        raise click.UsageError("Name the outcome column with --y.")
    named_unit = "cluster" in options or "block" in options or ("time" in options and "period" not in options)
    if independent and named_unit:
        raise click.UsageError("--independent contradicts --cluster and blocks of --time. Give one or the other.")
    classes = options.pop("class_pred", {})
    options["pred"] = [*options.get("pred", ()), *([classes] if classes else ())] or None

    import testsize as ts
    from testsize.display.export import check_destination

    if curves:
        check_destination("Curves", curves)
    has_unit = independent or named_unit
    table = ts.example() if file is None else ts.read_table(file, **_roles(options), only=has_unit, **reading)
    if has_unit:
        options.setdefault("cluster", None)
    if example:
        click.echo("The example is simulated: 300 donors from 4 hospitals, with no real person in it.", err=True)
    if len(options["y"]) == 1:
        options["y"] = options["y"][0]
    with announcing_first_use():
        report = ts.evaluate(table, **options)
        if curves:
            report.curves.save(curves)
        emit(report, as_json, save, full=full)
    if report.passed is False:
        raise click.exceptions.Exit(NOT_PASSED)


def _roles(options: dict[str, Any]) -> dict[str, Any]:
    """How to read each column that is used, or that a manifest locks."""
    from testsize.inputs.tables import roles_of

    if "manifest" not in options:
        return roles_of(options)
    from testsize.splitting import open_manifest

    return open_manifest(options["manifest"]).roles_with(options)


@click.command()
@click.argument("name", default="cohort")
def example(name: str) -> None:
    """Print a bundled simulated table as CSV.

    \b
    cohort            Two models' risks for 300 donors from 4 hospitals (the default)
    cross_validation  Out-of-fold risks for 150 donors
    time_to_event     Risks of a relapse by 5 years for 900 patients
    benchmark         Five models' marks on 600 questions
    classes           Three subtypes' probabilities for 240 patients' slides
    segmentation      Overlaps and Dice for 80 patients' scans
    """
    import testsize as ts

    click.echo(ts.example(name).to_csv(index=False, lineterminator="\n"), nl=False)
