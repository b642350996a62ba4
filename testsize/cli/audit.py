"""`testsize audit`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from testsize.cli.common import emit, output_options, table_file
from testsize.cli.reading import reading_options
from testsize.cli.split import column_options


@click.command()
@click.argument("file", type=table_file)
@click.option("--partition", metavar="COL", help="The column of labels. By default it is found by them.")
@click.option("--test", metavar="LABEL", help="The test set's label, if it is not a usual one.")
@column_options
@click.option("--duplicates", multiple=True, metavar="COL", help="Rows equal in these are copies. May be repeated.")
@click.option("--by", multiple=True, metavar="COL", help="Subgroups that the test set should include. May be repeated.")
@click.option("--covariates", multiple=True, metavar="COL", help="Compare only these columns. May be repeated.")
@click.option("--deployment", type=click.Path(exists=True, dir_okay=False), help="A sample of the rows to be served.")
@reading_options
@output_options
def audit(
    file: str, deployment: str | None, reading: dict[str, Any], as_json: bool, save: Sequence[Path], **options: Any
) -> None:
    """Check any split for leaks, and see how its test set differs.

    The exit status is 1 when there is a leak. Differences are only reported, and the verdict says what was not checked.

    \b
    testsize audit parts.csv --cluster donor --y outcome --by sex
    """
    from testsize import splitting
    from testsize.inputs.tables import read_table, roles_of

    table, sample = read_table(file, **roles_of(options), **reading), None
    if deployment:
        sample = read_table(
            deployment, **{name: value for name, value in reading.items() if name not in ("sheet", "header")}
        )
    found = splitting.audit(table, deployment=sample, **options)
    emit(found, as_json, save)
    if not found.ok:
        raise SystemExit(1)
