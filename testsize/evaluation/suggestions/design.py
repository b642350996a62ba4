"""Guesses at how the rows hang together: units, sites, subgroups, dates, and a long table's models and items."""

import numpy as np

from testsize.evaluation.suggestions.profiles import Profile, sole
from testsize.splitting.audits.verdict import FEW_VALUES, may_be_id
from testsize.splitting.columns.names import ID, names_id, names_person, names_source

# Several of these may be one person's, though the table does not say so.
PARTS = (
    "study series exam examination accession scan image img slice slide tile patch frame file filename path lesion eye "
    "nodule tumor tumour sample specimen aliquot biopsy cell barcode visit encounter admission hadm stay episode "
    "session recording trial row record question item utterance"
)
NOT_UNITS = "batch plate lane run reader rater annotator model gene drug age zip postcode"
BIRTH = "birth birthdate birthday born dob yob dateofbirth"
TRAITS = f"sex gender age {BIRTH}"  # constant within a person
FACILITIES = "site hospital clinic centre center institution facility practice school lab"
AREAS = "community district village cohort country region"
OF_SITES = "study trial recruiting recruitment enrolling source treating referring clinical medical collection"
SUBGROUPS = "sex gender race ethnicity ethnic topic category language domain difficulty scanner manufacturer vendor"
# These dates say nothing of when a prediction was made, or they give the outcome away.
OTHER_DATES = f"{BIRTH} death died dod event outcome relapse last end discharge follow followup censor export updated"
ITEMS = "item question doc problem task prompt example instance sample id"
LONGEST_STUDY_YEARS = 40
MOST_MODELS = 500


def structure(columns: list[Profile]) -> dict[str, list[Profile]]:
    sites = _sites(columns)
    units = _units(columns, sites)
    sites = [each for each in sites if all(unit.lies_within(each, share=1) for unit in units[:1])]
    return {
        "cluster": units,
        "site": sites,
        "by": _subgroups(columns),
        "id": _row_ids(columns),
        "time": _dates(columns),
    }


def _units(columns: list[Profile], sites: list[Profile]) -> list[Profile]:
    """The outermost of the columns that are named for a unit or, if there are none, that behave like one."""
    named = [each for each in columns if (names_person(each.name) or names_source(each.name)) and _holds_ids(each)]
    if not any(each.repeats for each in named):
        others = [each for each in columns if each not in named and _may_group_people(each)]
        # With one row a person, a repeated id beside it may be the real unit.
        named = [] if any(names_id(each.name) for each in others) else named
        named = named or [each for each in others if _behaves_like_unit(each, columns)]
    usable = [each for each in named if each.is_complete] or named
    # Numbers that restart at each site are no one person's.
    usable = [each for each in usable if all(map(each.lies_within, sites))] or usable
    outermost = [outer for outer in usable if all(each.lies_within(outer) for each in usable if each is not outer)]
    return sorted(outermost, key=lambda each: (each.distinct, not names_person(each.name)))


def _holds_ids(column: Profile) -> bool:
    """A column called donor may say "living" or "deceased", and one called subject "law" or "anatomy"."""
    if not column.is_discrete or column.distinct < 3:
        return False
    if column.has(f"{ID} name") or column.is_numeric:
        return True
    numbered = any(character.isdigit() for character in str(column.cells.dropna().iloc[0]))
    return numbered or (column.distinct > FEW_VALUES and not column.has("subject family"))


def _may_group_people(column: Profile) -> bool:
    if column.has(f"{PARTS} {NOT_UNITS} {FACILITIES} {AREAS} {BIRTH}") or not may_be_id(column.cells):
        return False
    return column.is_discrete and column.repeats and column.distinct > FEW_VALUES


def _behaves_like_unit(column: Profile, columns: list[Profile]) -> bool:
    """Its rows agree in a person's traits; or the table has none, and the name says no more than "id"."""
    if traits := [each for each in columns if each.is_only(TRAITS, "date of year years") and each.distinct > 1]:
        return column.distinct < 0.8 * len(column.codes) and any(column.lies_within(each) for each in traits)
    return column.has(ID) and column.is_only(ID, "case cluster group unit")


def _sites(columns: list[Profile]) -> list[Profile]:
    for nouns in (FACILITIES, AREAS):
        found = [each for each in columns if each.is_only(nouns, OF_SITES) and each.is_discrete and each.repeats]
        if found:
            return found if all(each.lies_within(found[0]) and found[0].lies_within(each) for each in found) else []
    return []


def _subgroups(columns: list[Profile]) -> list[Profile]:
    named = [each for each in columns if each.has(SUBGROUPS) or (each.has("age") and each.has("group band"))]
    return [each for each in named if each.is_discrete and each.repeats and each.distinct <= FEW_VALUES]


def _row_ids(columns: list[Profile]) -> list[Profile]:
    named = [
        each
        for place, each in enumerate(columns)
        if names_id(each.name) or each.is_only(PARTS) or not (place or each.is_numeric)
    ]
    return [each for each in named if each.is_discrete and each.distinct == len(each.codes)][:1]


def _dates(columns: list[Profile]) -> list[Profile]:
    usable = [each for each in columns if not each.has(OTHER_DATES)]
    dates = [each for each in usable if each.is_date and each.distinct > 1 and not _spans_lifetimes(each)]
    years = [each for each in usable if each.is_only("year") and each.is_numeric and each.repeats]
    years = [each for each in years if not _spans_lifetimes(each)]
    return sole([each for each in dates if each.is_only("date time datetime timestamp")]) or sole(dates or years)


def _spans_lifetimes(column: Profile) -> bool:
    """As dates of birth do, under any name."""
    cells = column.cells.dropna()
    if cells.dtype.kind == "M":
        years = cells.dt.year
    elif column.is_numeric:
        years = cells
    else:
        years = cells.head(1000).astype(str).str.extract(r"(\d{4})", expand=False).astype(float)
    return bool(years.max() - years.min() > LONGEST_STUDY_YEARS)


def long_layout(columns: list[Profile]) -> dict[str, list[Profile]]:
    """The model's column and the item's, if each model has its own row for most items."""
    named = [each for each in columns if each.is_only("model system method algorithm llm")]
    for model in sole([each for each in named if each.is_discrete and 1 < each.distinct <= MOST_MODELS]):
        shared = [
            each
            for each in columns
            if each is not model
            and (each.is_only(ITEMS) or names_id(each.name) or each.is_only(PARTS))
            and each.is_discrete
            and len(np.unique(each.pairs_with(model))) > 0.75 * each.distinct * model.distinct > model.distinct
        ]
        if shared:
            return {"model": [model], "item": [max(shared, key=lambda each: each.distinct)]}
    return {}
