"""A result's table as CSV in which no cell is a formula."""

import math
import re
from numbers import Number

import pandas as pd

# Where lists are separated by semicolons or tabs, a spreadsheet also starts a new cell after those.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def as_csv(frame: pd.DataFrame) -> str:
    """Numbers keep every digit. As in JSON, the open end of a one-sided interval is left empty."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index()
    rows = [[_inert(cell) for cell in row] for row in [tuple(frame.columns), *frame.itertuples(index=False)]]
    return pd.DataFrame(rows, dtype=object).to_csv(index=False, header=False, lineterminator="\n")


def _inert(cell: object) -> object:
    if cell is None or cell is pd.NA or cell is pd.NaT or (isinstance(cell, float) and math.isinf(cell)):
        return None
    if isinstance(cell, Number) or _NUMBER.fullmatch(str(cell)):
        return cell
    return _FORMULA_START.sub("'", re.sub(r"\r\n?", "\n", str(cell)))
