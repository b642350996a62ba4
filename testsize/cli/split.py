"""`testsize split`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from testsize.cli.common import Command, comma_separated, emit, new_file, output_options, saved, table_file
from testsize.cli.reading import reading_options
from testsize.support.errors import InputError
from testsize.support.messages import Option


def column_options(command: Command) -> Command:
    """The flags that `split` and `audit` share."""
    several = {
        "--cluster": "The id that stays on one side, such as a donor. Repeat it for a composite id.",
        "--together": "A further id that stays on one side. May be repeated.",
        "--site": "The site, such as a hospital.",
        "--id": "The column that identifies a row. Repeat it for a composite id.",
    }
    options = [click.option(flag, multiple=True, metavar="COL", help=text) for flag, text in several.items()] + [
        click.option("--y", metavar="COL", help="The outcome."),
        click.option("--pos-label", metavar="LABEL", help="The outcome's event, unless it is coded 0/1."),
        click.option("--time", metavar="COL", help="Dates or numbers. The test set comes last in them."),
        click.option(
            "--gap", metavar="LENGTH", help="Time left free before the test set: days, or the column's units."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _folds(ctx: click.Context, option: click.Parameter, value: str | None) -> int | str | None:
    return value if value in (None, "site") else click.INT(value, option, ctx)


@click.command()
@click.argument("file", type=table_file)
@click.option("-o", "--output", type=new_file, help="Write the table here, with a partition column added.")
@click.option("--overwrite", is_flag=True, help="Replace an output that holds something else.")
@click.option(
    "--test", type=float, metavar="SHARE", help="The test set's share of the rows; 0 for folds alone.  [default: 0.2]"
)
@click.option("--test-rows", type=int, metavar="N", help="Or its number of rows.")
@click.option("--test-clusters", type=int, metavar="N", help="Or its number of clusters.")
@click.option("--test-sites", type=int, metavar="N", help="Or its number of sites, with --claim new_sites.")
@click.option("--plan", type=click.Path(exists=True, dir_okay=False), help="Or a plan to meet, saved as .json.")
@click.option("--validation", type=float, metavar="SHARE", help="A validation set's share of the rows.")
@click.option("--validation-rows", type=int, metavar="N", help="Or its number of rows.")
@click.option("--validation-clusters", type=int, metavar="N", help="Or its number of clusters.")
@click.option(
    "--claim",
    metavar="NAME",
    help="new_individuals, new_clusters, new_sites, future or new_region. All but new_sites follow from the columns.",
)
@click.option("--stratify", multiple=True, metavar="COL", help="A column to balance. May be repeated.")
@column_options
@click.option("--follow-up", metavar="COL", help="Time to the event or the last contact. --y is then the status.")
@click.option("--horizon", type=float, help="With --follow-up, the time by which events count; or the plan's.")
@click.option("--censored", multiple=True, metavar="LABEL", help="The status for censoring. Others compete. Repeat.")
@click.option("--cutoff", metavar="TIME", help="Where the test period starts, in place of a size.")
@click.option("--validation-cutoff", metavar="TIME", help="Where the validation period starts.")
@click.option("--spanning", metavar="RULE", help="For a cluster that spans a cutoff: train, test, exclude or both.")
@click.option("--coordinates", nargs=2, metavar="X Y", help="The columns that place a row, to hold out a region.")
@click.option("--block-size", type=float, metavar="DISTANCE", help="The side of a square block.")
@click.option("--buffer", type=float, metavar="DISTANCE", help="Exclude development rows this near a held-out row.")
@click.option("--degrees", is_flag=True, help="The coordinates are longitude and latitude, and distances are in km.")
@click.option("--folds", metavar="N", callback=_folds, help="Folds of the development rows: a number, or site.")
@click.option("--repeats", type=int, metavar="N", help="Draw the folds so many times, with a column for each.")
@click.option("--inner-folds", type=int, metavar="N", help="Folds for tuning, with a column for each outer fold.")
@click.option("--manifest", type=new_file, help="Lock the test set in this .json file.")
@click.option(
    "--metrics",
    "--metric",
    multiple=True,
    metavar="NAMES",
    callback=comma_separated,
    help="Metrics to prespecify, with commas.",
)
@click.option("--threshold", type=float, metavar="VALUE", help="The threshold to prespecify.")
@click.option("--rng", type=int, metavar="SEED", help="The seed. By default a fresh one is drawn and shown.")
@reading_options
@output_options
def split(
    file: str,
    output: Path | None,
    overwrite: bool,
    plan: str | None,
    manifest: Path | None,
    reading: dict[str, Any],
    as_json: bool,
    save: Sequence[Path],
    **options: Any,
) -> None:
    """Divide a table into training and test rows, by the right unit.

    \b
    testsize split cohort.csv --cluster donor --y outcome --test 0.2 -o parts.csv
    testsize split cohort.csv --site hospital --claim new_sites --test-sites 2 -o parts.csv
    testsize split cohort.csv --cluster donor --time date --cutoff 2024-01-01 -o parts.csv
    testsize split cohort.csv --cluster donor --y outcome --test 0 --folds 5 -o folds.csv
    """
    import testsize as ts
    from testsize.inputs.tables import format_of, open_table, roles_of
    from testsize.support.files import write

    if output:
        format_of(output)
    if plan:
        if sizes := [name for name, value in options.items() if name.startswith("test") and value is not None]:
            raise InputError("Give only one of ", Option(sizes[0]), " and --plan.")
        options["test"] = ts.load_plan(plan)
    table = open_table(file, **roles_of(options), **reading)
    parts = ts.split(table.frame, manifest=manifest is not None, **options)

    added = {str(name): column for name, column in parts.to_frame().items()}
    # The manifest goes first, so that a run which is killed never leaves a test set without its lock.
    outputs = [parts.manifest.output(manifest)] if manifest and parts.manifest else []
    if output:
        outputs.append(table.output(output, added, renamed=parts.renamed, overwrite=overwrite))
    write(*outputs, *saved(parts, save))
    emit(parts, as_json, save=())
    written = [f"Wrote {click.format_filename(path)}." for path in (output, manifest) if path]
    unsaved = [] if output else ["The table was not written: give --output FILE."]
    if not as_json:
        click.echo(" ".join(written + unsaved), err=True)
