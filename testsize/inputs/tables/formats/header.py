"""Which row is the header, and which of its cells are the columns that the user named."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from statistics import median_high

from testsize.inputs.nested import root_of
from testsize.inputs.options import closest
from testsize.inputs.roles.texts import MISSING_WORDS
from testsize.inputs.tables.cells import Request
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import listed, quoted

SEARCHED_ROWS = 200
MOST_WIDE_TITLES = 3
_GAPS = {"", *(word.casefold() for word in MISSING_WORDS)}
_UNNAMED = re.compile(r"|__index_level_\d+__")  # the second is how pandas stores an index without a name
Rows = Sequence[Sequence[str]]


def name_key(name: str) -> str:
    """What a column's name is, apart from letter case, spaces and underscores."""
    return re.sub(r"[\s_\u200b\ufeff]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def printed_name(title: str, place: int) -> str:
    """A column's name, or "column 1" and so on for one that has none."""
    return f"column {place + 1}" if _UNNAMED.fullmatch(title.strip()) else title.strip()


def header_place(rows: Rows, request: Request, where: str, top: int = 1) -> int:
    """The header's place among a file's first rows, of which the first is the file's row `top`."""
    if request.header is not None:
        if not 0 <= request.header - top < len(rows) or not any(rows[request.header - top]):
            raise InputError(
                f"{where} has no names in row {request.header:,}. Give the row that holds them, among the first "
                f"{SEARCHED_ROWS}, as ",
                Option("header"),
                ".",
            )
        return request.header - top
    place, found = find_header(rows, request.names)
    if found or (below := _header_below(rows, place)) is None:
        return place
    raise InputError(
        f"{where} could have its columns' names in row {top + place} ({quoted(rows[place], most=3)}) or in row "
        f"{top + below} ({quoted(rows[below], most=3)}). If the first is a title, use ",
        Option("header", top + below),
        ". If the second holds units, delete it; and if it is data, use ",
        Option("header", top + place),
        ".",
    )


def _header_below(rows: Rows, place: int) -> int | None:
    """The last of the next few rows that is not data, if it could be the header under a title as wide as the table."""
    following = [number for number in range(place + 1, len(rows)) if any(map(str.strip, rows[number]))]
    for count in range(min(MOST_WIDE_TITLES, len(following) - 1), 0, -1):
        row, body = rows[following[count - 1]], [rows[number] for number in following[count:]]
        if _could_be_names(row) and _stands_out(row, body):
            return following[count - 1]
    return None


def _could_be_names(row: Sequence[str]) -> bool:
    """A header may lack a name above the row names."""
    names = [cell.strip() for cell in row[not row[0].strip() :]]
    return all(names) and len(set(names)) == len(names) and not _numbers_in(names)


def _stands_out(row: Sequence[str], body: Rows) -> bool:
    """Whether it has words above columns of numbers, or new words above columns of few labels, and fits no column."""
    above_numbers, above_labels, others = 0, 0, 0
    for place, cell in enumerate(row):
        column = [each[place] for each in body if place < len(each) and each[place].strip().casefold() not in _GAPS]
        if cell.strip().casefold() in _GAPS or not column:
            continue
        if cell.strip().casefold() in {each.strip().casefold() for each in column}:
            return False
        if _numbers_in(column) == len(column):
            above_numbers += cell.strip()[0] not in "<>≤≥"
        elif 5 * len(set(column)) <= len(column):
            above_labels += 1
        elif any(map(str.isdigit, cell)) and all(any(map(str.isdigit, each)) for each in column):
            others += 1  # one id among others like it
    return not others and (above_numbers > 0 or above_labels > 1)


def find_header(rows: Rows, names: Sequence[str]) -> tuple[int, int]:
    """The header's place among a file's first rows, and how many of `names` it holds."""
    likely = _first_full_row(rows)
    wanted = set(map(name_key, names))
    best = (0, True, -likely)
    for place, row in enumerate(rows if wanted else []):
        found = len(wanted.intersection(map(name_key, row)))
        if found and (place <= likely or found > 1 or not _is_data(rows, place, wanted)):
            best = max(best, (found, place >= likely, -place))
        if best[:2] == (len(wanted), True):
            break
    return -best[2], best[0]


def _first_full_row(rows: Rows) -> int:
    """A title fills fewer cells than the rows of its table. A header may lack one, above the row names."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = median_high([count for count in filled if count] or [0])
    for place, (count, row) in enumerate(zip(filled, rows, strict=True)):
        if count >= usual or (count == usual - 1 and count and (count > 2 or not row[0].strip())):
            # A row with numbers, right under one without, is data under a header that has gaps.
            is_data = place > 0 and filled[place - 1] and _numbers_in(row) and not _numbers_in(rows[place - 1])
            return place - 1 if is_data and (filled[place - 1] > 1 or 2 * _numbers_in(row) >= count) else place
    return 0


def _numbers_in(row: Sequence[str]) -> int:
    return sum(bool(re.fullmatch(r"[-+\d.,/: ]*\d", cell)) for cell in row)


def _is_data(rows: Rows, place: int, wanted: set[str]) -> bool:
    """Whether a row holds a wanted name only as a value, as when a label was given in place of its column."""
    if _numbers_in(rows[place]):
        return True
    column = next(column for column, cell in enumerate(rows[place]) if name_key(cell) in wanted)
    return any(row[column : column + 1] == rows[place][column : column + 1] for row in rows[place + 1 :])


def match_names(header: Sequence[str], request: Request, where: str) -> dict[str, int]:
    """Each name's place in the header. An exact spelling wins, so `P` and `p` can be two columns."""
    places_of = defaultdict(list)
    for place, title in enumerate(header):
        for key in {name_key(title), name_key(printed_name(title, place))}:
            places_of[key].append(place)
    places = {}
    for name in [*request.names, *(name for name in request.if_present if name_key(name) in places_of)]:
        alike = places_of[name_key(name)]
        found = [place for place in alike if header[place].strip() == name.strip()] or alike
        if not found and (root := root_of(name, lambda start: bool(places_of.get(name_key(start))))):
            found = places_of[name_key(root)]  # a field within that column
        if not found:
            present = [
                printed_name(title, place)[:60] for place, title in enumerate(header) if title.strip() or not place
            ]
            raise InputError(
                f"There is no column {name!r} in {where}.{closest(name, present)} "
                f"Its columns are {quoted(present, most=20)}."
            )
        if len(found) > 1:
            raise repeated(name, found, where)
        places[name] = found[0]
    return places


def repeated(name: str, places: Sequence[int], where: str) -> InputError:
    return InputError(
        f"The column name {name!r} is repeated in {where}, as columns {listed(place + 1 for place in places)}. "
        "Rename all but one."
    )
