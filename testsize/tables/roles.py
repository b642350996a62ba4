"""How to read each column that the keywords of `split`, `audit` or `evaluate` name."""

from collections.abc import Iterator, Mapping
from typing import Any

# A column named under several roles is read in the last.
_KEYWORDS = {
    "columns": ("partition", "y", "pred", "by", "stratify", "covariates"),
    "ids": ("cluster", "together", "site", "crossed", "id", "duplicates"),
    "numbers": ("coordinates", "sample_weight"),
    "times": ("time",),
}


def roles_of(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords for `read_table`.

    >>> roles_of({"y": "relapse", "pred": ["risk"], "by": "site", "site": "site", "threshold": 0.2})
    {'columns': ['relapse', 'risk'], 'ids': ['site']}
    """
    role_of = dict(
        pair for role, each in _KEYWORDS.items() for keyword in each for pair in _named(keywords.get(keyword), role)
    )
    if keywords.get("block") and keywords.get("time"):
        role_of[keywords["time"]] = "dates"
    return {role: [name for name in role_of if role_of[name] == role] for role in dict.fromkeys(role_of.values())}


def _named(given: Any, role: str) -> Iterator[tuple[str, str]]:
    if isinstance(given, Mapping):  # each class's probability
        yield from _named(list(given.values()), "numbers")
    elif isinstance(given, list | tuple):
        for each in given:
            yield from _named(each, role)
    elif given is not None:
        yield given, role
