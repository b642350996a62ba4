"""`testsize plan`."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from testsize.cli.common import (
    Command,
    announcing_first_use,
    as_typed,
    emit,
    output_options,
    refuse_repeats,
    table_file,
)
from testsize.cli.reading import reading_options

_NUMBER, _COUNT, _PAIR = {"type": float}, {"type": int}, {"type": float, "multiple": True}
_FLAG = {"is_flag": True, "default": None}
# These may be given for the whole plan, or inside one --target.
_OF_TARGET: list[tuple[str, dict[str, Any], str]] = [
    ("--margin", _NUMBER, "Half the width of the interval."),
    ("--bound", _NUMBER, "Show that the metric beats this value, one-sided."),
    ("--power", _NUMBER, "The chance of showing it, or of telling two models apart."),
    ("--noninferiority", _NUMBER, "Show that the first model is not worse by this much."),
    ("--share", _NUMBER, "The part of the test set that is in the subgroup of interest."),
    ("--expected", _PAIR, "The metric's true value. Repeat for a second model."),
    ("--prevalence", _NUMBER, "The share of rows that are events."),
    ("--auc", _PAIR, "The model's AUC, where another metric depends on it."),
    ("--risks", {"metavar": "TEXT"}, "Predicted risks: 'beta(1.33, 1.75)', 'logit_normal(-2, 1.5)' or a list."),
    ("--sensitivity", _PAIR, "The classifier's sensitivity."),
    ("--specificity", _PAIR, "The classifier's specificity."),
    ("--threshold", _NUMBER, "The prediction from which a row is called positive."),
    ("--at-sensitivity", _NUMBER, "The study will choose the threshold that reaches this sensitivity."),
    ("--at-specificity", _NUMBER, "The same for a specificity."),
    ("--sd", _PAIR, "The SD of one row's loss or score."),
    ("--skewness", _NUMBER, "Its skewness."),
    ("--bounds", {"type": (float, float), "metavar": "LOW HIGH"}, "Its range."),
    ("--r2", _PAIR, "For a continuous outcome, the model's R squared."),
    ("--outcome-sd", _NUMBER, "A continuous outcome's SD."),
    ("--outcome-mean", _NUMBER, "A continuous outcome's mean."),
    ("--censoring", _NUMBER, "For a time to an event, the share of rows censored before the horizon."),
    ("--c-index", _PAIR, "The model's C up to the horizon. --prevalence is then the risk by it."),
    ("--competing", _NUMBER, "The risk of a competing event by the horizon."),
    ("--horizon", _NUMBER, "The time that the risks are for."),
    ("--disagreement", _NUMBER, "The share of rows on which just one of two models is right."),
    ("--correlation", _NUMBER, "The correlation of two models' estimates."),
    ("--paired/--unpaired", {"default": None}, "Whether two models share one test set, as by default."),
    ("--icc", _NUMBER, "How alike two rows of a cluster are in what they add to the metric."),
    ("--site-icc", _NUMBER, "The same for two clusters at one site."),
    ("--confidence-level", _NUMBER, "0.95 by default."),
    ("--alternative", {"metavar": "SIDE"}, "two-sided, greater or less."),
    ("--method", {"metavar": "NAME"}, "auto, or a textbook formula such as wald, exact, riley or newcombe."),
]
_OF_PLAN: list[tuple[str, dict[str, Any], str]] = [
    ("--looks", _COUNT, "Label in so many batches, and stop once the test is settled."),
    ("--rows", _COUNT, "The test set's rows."),
    ("--clusters", _COUNT, "Its clusters, in all."),
    ("--cluster-size", _NUMBER, "The mean number of rows in a cluster."),
    ("--cluster-size-cv", _NUMBER, "Their SD over their mean."),
    ("--cluster-label", _FLAG, "The outcome belongs to the cluster, as for a donor's cells."),
    ("--sites", _COUNT, "Its sites, for a claim about new sites."),
    ("--clusters-per-site", _NUMBER, "The mean number of clusters at a site."),
    ("--site-size-cv", _NUMBER, "Their SD over their mean."),
    ("--cluster-noun", {"metavar": "WORD"}, "What to call a cluster, such as donor. A pilot's column supplies it."),
    ("--site-noun", {"metavar": "WORD"}, "What to call a site, such as hospital."),
    ("--row-cost", _NUMBER, "With costs, sizes left open give the cheapest design."),
    ("--cluster-cost", _NUMBER, "The cost of a cluster, without its rows."),
    ("--site-cost", _NUMBER, "The cost of a site, without its clusters."),
    ("--available-rows", _COUNT, "The rows at hand, for testing and development together."),
    ("--available-clusters", _COUNT, "The clusters at hand."),
    ("--available-sites", _COUNT, "The sites at hand."),
    ("--candidates", _COUNT, "How many models you will pick from."),
    ("--assurance", _NUMBER, "Reach the margin with this chance, by simulation."),
    ("--n-simulations", _COUNT, "Simulate so many studies. 1000 with --assurance."),
    ("--rng", {"type": int, "metavar": "SEED"}, "For simulation."),
    ("--n-jobs", _COUNT, "Workers for simulation. They change no result."),
]
_OF_PILOT: list[tuple[str, dict[str, Any], str]] = [
    ("--y", {"multiple": True, "metavar": "COL"}, "The pilot's outcome; or for mean, one or two columns of scores."),
    ("--denominator", {"multiple": True, "metavar": "COL"}, "For ratio, what its one or two --y are divided by."),
    ("--pred", {"multiple": True, "metavar": "COL"}, "Its prediction. Repeat to compare two models."),
    ("--cluster", {"multiple": True, "metavar": "COL"}, "Its independent unit. Repeat for a composite id."),
    ("--independent", _FLAG, "Say that its rows are independent."),
    ("--site", {"metavar": "COL"}, "Its sites."),
    ("--sample-weight", {"metavar": "COL"}, "Its sampling weights."),
    ("--follow-up", {"metavar": "COL"}, "Its times to the event or the last contact, with --horizon."),
    ("--censored", {"multiple": True, "metavar": "LABEL"}, "Its status for censoring. Others compete. Repeat."),
    ("--censoring-by", {"metavar": "COL"}, "Its groups that are censored differently."),
    ("--partition", {"metavar": "COL"}, "The column that marks its training and test rows, if it is not found."),
    ("--part", {"metavar": "LABEL"}, "Its rows to use: test, another of that column's labels, or all."),
    ("--pred-kind", {"metavar": "KIND"}, "probabilities, scores or labels, where its data leave that open."),
    ("--pos-label", {"metavar": "LABEL"}, "Its positive class, unless the outcome is 0/1 or true/false."),
    ("--outcome", {"metavar": "KIND"}, "binary, multiclass or continuous, where its data leave that open."),
    ("--unit", {"metavar": "UNIT"}, "row, cluster or cluster_mean, as in evaluate."),
    ("--clip", _NUMBER, "Keep its probabilities this far from 0 and 1."),
    ("--nan-policy", {"metavar": "POLICY"}, "raise, or omit to drop its incomplete rows."),
]
_OF_READING = ("horizon", "threshold", "at_sensitivity", "at_specificity", "bounds")


def _options(table: list[tuple[str, dict[str, Any], str]]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for flag, settings, text in reversed(table):
            command = click.option(flag, help=text, **settings)(command)
        return command

    return add


def _arguments(given: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed, as the library takes them."""
    found = {name: value for name, value in given.items() if value is not None and value != ()}
    found |= {name: value[0] for name, value in found.items() if isinstance(value, tuple) and len(value) == 1}
    if "risks" in found and "(" not in found["risks"]:
        found["risks"] = found["risks"].split(",")
    return found


@click.command("--target", add_help_option=False)
@click.argument("metric", required=False)
@click.option("--name")
@_options(_OF_TARGET)
def _target(**given: Any) -> None:
    """Only its parser is used."""


def _targets(ctx: click.Context, option: click.Parameter, texts: Sequence[str]) -> list[dict[str, Any]] | None:
    def parsed(words: list[str]) -> dict[str, Any]:
        refuse_repeats(_target, words)
        return _arguments(_target.make_context("--target", words).params)

    try:
        return [parsed(shlex.split(text)) for text in texts] or None
    except (click.UsageError, ValueError) as error:
        reason = error.format_message() if isinstance(error, click.UsageError) else f"{error}."
        raise click.BadParameter(f"{reason} Write a target as 'auc --margin 0.05'.") from None


@click.command()
@click.argument("metric", required=False)
@_options(_OF_TARGET)
@click.option(
    "--target",
    "targets",
    multiple=True,
    callback=_targets,
    metavar="'METRIC OPTIONS'",
    help="One of several targets: a metric, any of the options above, and --name.",
)
@_options(_OF_PLAN)
@click.option("--pilot", type=table_file, help="A table of earlier results, which supplies the variance and the ICC.")
@_options(_OF_PILOT)
@reading_options
@output_options
def plan(pilot: str | None, reading: dict[str, Any], as_json: bool, save: Sequence[Path], **given: Any) -> None:
    """Size a test set. Leave out the size, the margin or the power to solve for it.

    \b
    testsize plan accuracy --expected 0.9 --margin 0.02 --available-rows 3000
    testsize plan auc --expected 0.8 --prevalence 0.2 --rows 500
    testsize plan accuracy --expected 0.92 --expected 0.88 --power 0.8
    testsize plan auc --margin 0.03 --pilot pilot.csv --y y --pred p --cluster donor
    """
    names = [flag[2:].replace("-", "_") for flag, _, _ in _OF_PILOT]
    about_pilot = {name: value for name in names if (value := given.pop(name)) not in (None, ())}
    arguments = _arguments(given)

    import testsize as ts

    if pilot is None:
        if stray := [*about_pilot, *reading]:
            raise click.UsageError(f"--{stray[0].replace('_', '-')} describes a pilot's table. Give --pilot FILE too.")
        return emit(ts.plan(**arguments), as_json, save)

    with announcing_first_use():
        result = _pilot_result(pilot, about_pilot, arguments, reading)
        for note in (str(result.study.scored), *result.notes):
            click.echo(f"Pilot: {as_typed(note)}", err=True)
        return emit(ts.plan(pilot=result, **arguments), as_json, save)


def _pilot_result(file: str, options: dict[str, Any], arguments: dict[str, Any], reading: dict[str, Any]) -> Any:
    """The pilot's interval or comparison. It takes the options that say how it is read out of the plan's arguments."""
    import testsize as ts
    from testsize.evaluation.columns import chosen_rows
    from testsize.inputs.tables import roles_of
    from testsize.metrics import metric_named

    roles = roles_of(options)
    y, pred, ids = (list(options.pop(name, ())) for name in ("y", "pred", "cluster"))
    metric = arguments.get("metric") or (arguments.get("targets") or [{}])[0].get("metric")
    if metric is None:
        raise click.UsageError("Name the metric to plan for, such as auc.")
    declared, denominators = metric_named(metric), list(options.pop("denominator", ()))
    if declared.of_ratios != bool(denominators) or len(denominators) > len(y):
        raise click.UsageError("For ratio, and no other metric, give one --denominator, or one for each --y.")
    of_scores = declared.of_scores or declared.of_ratios
    values, models = y + pred, y if of_scores else pred
    if len(models) not in (1, 2) or (pred if of_scores else len(y) != 1):
        raise click.UsageError(
            "Name the pilot's columns: one --y and one or two --pred. For scores, such as right or wrong, plan for "
            "mean, with one or two --y."
        )
    if bool(ids) == bool(options.pop("independent", None)):
        raise click.UsageError("Name the pilot's independent unit with --cluster, or else say --independent.")
    table = ts.read_table(file, **roles, only=True, **reading)
    options["partition"] = chosen_rows(table, options.get("partition"), options.get("part"), values).partition
    options |= {name: arguments.pop(name) for name in _OF_READING if name in arguments}
    columns = "site", "sample_weight", "partition", "follow_up", "censoring_by"
    options |= {role: table[name] for role in columns if (name := options.get(role))}
    if denominators and len(models) == 2:
        options["denominator"] = [table[denominators[0]], table[denominators[-1]]]
    else:
        values += denominators
    measure: Callable[..., Any] = ts.interval if len(models) == 1 else ts.compare
    return measure(metric, *(table[name] for name in values), cluster=table[ids] if ids else None, **options)
