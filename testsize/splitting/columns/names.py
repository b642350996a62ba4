"""What a column's name suggests. It is only ever a reason to tell the user something, never to act."""

from testsize.support.nouns import words_in

PERSON = (
    "donor patient pat pt pid mrn subject subj subjid usubjid uniquepid eid person participant individual respondent "
    "volunteer speaker student pupil child infant customer client user animal mouse family mother household litter"
)
SOURCE = "passage document article paragraph story conversation dialogue video repo repository"
SITE = "site hospital clinic centre center community district school lab cohort country region"
ID = "id uid uuid guid key"
FILLERS = f"{ID} no nr num number code name"


def names_person(name: object) -> bool:
    """True of "patient" and "subject_no", but not of "patient_age"."""
    return _ends_in(name, PERSON)


def names_source(name: object) -> bool:
    """True of what a benchmark's items are drawn from, such as "passage_id"."""
    return _ends_in(name, SOURCE)


def names_site(name: object) -> bool:
    return _ends_in(name, SITE)


def names_id(name: object) -> bool:
    return names_person(name) or names_source(name) or any(word in ID.split() for word in words_in(name))


def telling_words(name: object) -> list[str]:
    return [word for word in words_in(name) if word not in FILLERS.split()]


def _ends_in(name: object, nouns: str) -> bool:
    return any(word in nouns.split() for word in telling_words(name)[-1:])
