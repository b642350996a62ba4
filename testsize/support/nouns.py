"""The user's own words for units, such as donors and hospitals, as the names of their columns give them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from testsize.support.wording import counted, plural

# A name gives a noun only if it is one of these, since "300 mrns" would be worse than "300 clusters".
_KNOWN = """
    adult applicant athlete author baby borrower candidate case child client clinician couple customer doctor donor
    driver employee examinee family household individual infant member mother nurse parent participant patient person
    physician player proband pupil rater reader recipient resident respondent reviewer speaker student subject surgeon
    teacher twin user veteran volunteer woman worker writer annotator
    animal bird cage cat colony cow dog fish flock herd horse litter mouse nest pig plant rat sheep tank tree
    admission biopsy birth cell clone compound culture drug embryo encounter episode exam examination experiment eye
    gene joint kidney knee lesion molecule nodule organ organoid pedigree plate pregnancy procedure protein replicate
    sample scaffold scan slide species specimen stay strain tissue tooth tumor tumour variant visit well
    article book chapter clip conversation dialog dialogue document essay image item page paper paragraph passage photo
    problem prompt query question recording report repository scene sentence story task template thread topic utterance
    video dataset benchmark domain language source
    account batch block camera company device engine firm group instrument machine pair product project run scanner
    sensor session shop store team trial vehicle vendor day week month quarter year season
    area bank biobank branch building center centre city classroom clinic cohort community country county department
    district facility factory farm field hospital institution lab laboratory location market neighborhood neighbourhood
    plot practice province provider region registry school site state station study town university village ward
""".split()  # noqa: SIM905
_SINGULARS = {form: noun for noun in _KNOWN for form in (noun, plural(noun))}
_OF_AN_ID = {"id", "ids", "uid", "uuid", "guid", "key", "no", "nr", "num", "number", "code", "name", "idx", "index"}
# These are what hospitals and trials call a person's id.
_OF_A_PERSON = {("study", "id"), ("trial", "id"), ("lab", "id")} | {
    (place, number)
    for place in ("hospital", "clinic", "study", "trial", "lab")
    for number in ("no", "nr", "num", "number")
}
_NO_QUALIFIERS = {"n", "is", "has", "per", "new", "same", "first", "last"}


class Nouns(NamedTuple):
    """What each level of the data is called, in the singular."""

    cluster: str = "cluster"
    site: str = "site"
    row: str = "row"

    @classmethod
    def of(cls, clusters: Sequence[object] = (), sites: Sequence[object] = ()) -> Nouns:
        """From the names of the columns that identify each level.

        >>> Nouns.of(["PatientID"], ["x3"])
        Nouns(cluster='patient', site='site', row='row')
        """
        cluster, site = noun_in(clusters) or "cluster", noun_in(sites) or "site"
        return cls("cluster" if sites and cluster == site else cluster, site)

    @property
    def clusters(self) -> str:
        return plural(self.cluster)

    @property
    def sites(self) -> str:
        return plural(self.site)

    def unit(self, clustered: bool) -> str:
        """The independent unit. A donor with one row is still a donor."""
        return self.cluster if clustered or self.cluster != "cluster" else self.row

    def for_kind(self, kind: str) -> str:
        """The noun for a kind of count, as options and fields name it: "clusters", "sites", "rows" or "events"."""
        return {"clusters": self.cluster, "sites": self.site}.get(kind, kind[:-1])

    def counted(self, count: float, kind: str) -> str:
        return counted(count, self.for_kind(kind))


PLAIN = Nouns()


def noun_in(names: Sequence[object]) -> str | None:
    """What one column identifies, if its name says so beyond doubt. Several columns have no one noun.

    >>> [noun_in([name]) for name in ("donor_id", "Patient ID", "source_documents", "mrn", "patient_age")]
    ['donor', 'patient', 'document', None, None]
    """
    words = words_in(names[0]) if len(names) == 1 else []
    rest = [word for word in words if word not in _OF_AN_ID]
    if not 1 <= len(rest) <= 2 or rest[0] in _NO_QUALIFIERS or tuple(words[-2:]) in _OF_A_PERSON:
        return None
    return _SINGULARS.get(rest[-1])


def singular(noun: str) -> str:
    """A known plural's singular, and any other word as it is."""
    return _SINGULARS.get(noun, noun)


def words_in(name: object) -> list[str]:
    """A column's name as words in lower case.

    >>> words_in("subjectId"), words_in("Patient No."), words_in("PATIENTID")
    (['subject', 'id'], ['patient', 'no'], ['patient', 'id'])
    """
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", str(name)).lower())
    return [part for word in words for part in _without_id(word)]


def _without_id(word: str) -> list[str]:
    stem = word.removesuffix("id")
    return [stem, "id"] if stem != word and stem in (*_KNOWN, "pat", "pt", "pid", "mrn", "subj") else [word]
