"""Excel workbooks."""

from __future__ import annotations

import re
import zipfile
import zlib
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from testsize.inputs.cells import as_arrow, as_text
from testsize.inputs.options import choice
from testsize.inputs.tables.cells import Cells, Request
from testsize.inputs.tables.formats.header import SEARCHED_ROWS, find_header, header_place, match_names, name_key
from testsize.inputs.tables.sources import InputFile
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import quoted

_BYTES_A_CELL = 32  # calamine holds every cell of a sheet's rectangle, empty or not


def _open_workbook(source: InputFile) -> CalamineWorkbook:
    source.check_size(source.size())
    try:
        if source.starts_with(b"PK"):
            _check_unpacked_size(source)
        return CalamineWorkbook.from_filelike(source.file)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"{source.name} cannot be read as an Excel workbook ({error}). Save it again without a password, "
            "or unpack it if it is a zip archive."
        ) from None


def _check_unpacked_size(source: InputFile) -> None:
    with zipfile.ZipFile(source.file) as archive:
        source.check_size(sum(part.file_size for part in archive.infolist()))
        for part in archive.infolist():
            with archive.open(part) as content:
                corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', content.read(4096))
            if corner:
                width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(corner[1])))
                source.check_size(
                    width * int(corner[2]) * _BYTES_A_CELL,
                    f"A sheet reaches to cell {(corner[1] + corner[2]).decode()}. Delete any stray cells",
                )
    source.file.seek(0)


def _visible_sheets(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def read_workbook(source: InputFile, request: Request) -> Cells:
    workbook = _open_workbook(source)
    try:
        name, sheet = _chosen_sheet(workbook, source, request)
        rows = _rows(sheet)
    except CalamineError as error:
        raise source.damaged("an Excel workbook", error) from None
    if not rows:
        raise InputError(f"Sheet {name!r} of {source.name} is empty. Choose another sheet.")
    first_rows = _as_texts(rows[:SEARCHED_ROWS])
    top = (sheet.start or (0, 0))[0] + 1
    place = header_place(first_rows, request, f"Sheet {name!r} of {source.name}", top)
    named = match_names(first_rows[place], request, f"sheet {name!r} of {source.name} (row {top + place})")
    kept = [row for row in range(place + 1, len(rows)) if any(map(_is_filled, rows[row]))]
    places = range(len(rows[place]))
    originals: dict[int, Any] = {column: [_plain(rows[row][column]) for row in kept] for column in places}
    columns = {column: as_arrow(cells, request.decimal) for column, cells in originals.items()}
    return Cells(first_rows[place], columns, named, np.array(kept, dtype=np.int64) + top, "row", originals=originals)


def _chosen_sheet(workbook: CalamineWorkbook, source: InputFile, request: Request) -> tuple[str, Any]:
    """The sheet that was asked for, or else the only one that holds the named columns."""
    names = _visible_sheets(workbook) or workbook.sheet_names
    if request.sheet is not None:
        alike = [name for name in workbook.sheet_names if name_key(name) == name_key(request.sheet)]
        names = [choice("sheet", alike[0] if len(alike) == 1 else request.sheet, workbook.sheet_names)]
    sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    fit = {
        name: find_header(_as_texts(_rows(sheet, SEARCHED_ROWS)), request.names)[1]
        + (sheet.height > 0)
        + (not request.names and sheet.height > 1 and sheet.width > 1)
        for name, sheet in sheets.items()
    }
    best = [name for name in names if fit[name] == max(fit.values())]
    if len(best) != 1:
        raise InputError(
            f"{source.name} has several sheets that could be meant: {quoted(best, most=20)}. Choose one, as in ",
            Option("sheet", best[0]),
            ".",
        )
    return best[0], sheets[best[0]]


def _rows(sheet: Any, most: int | None = None) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python(nrows=most, preserve_errors=True, empty_as_none=True)
    return rows


def _as_texts(rows: list[list[Any]]) -> list[list[str]]:
    return [[as_text(_plain(cell)) or "" for cell in row] for row in rows]


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _plain(cell: Any) -> Any:
    """Excel stores the id 7 as 7.0."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell
