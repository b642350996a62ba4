"""Telling an earlier result, which a new one of its kind may replace, from any other file.

Saved results carry no mark of their own, so each kind is known by what it has always said.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path

from testsize.support.files import opening


@dataclass(frozen=True)
class Kind:
    noun: str
    fields: str  # some of those that its JSON has
    columns: str | None  # a pattern for its CSV's header, or None if it is not a table
    words: str  # a pattern for its page, with the markup and line breaks taken out


_INTERVAL = Kind(
    "interval",
    "metric estimate low high se design_effect notes",
    r"metric,estimate,low,high,margin,se,.*",
    r"The .{,200} was .{,200}% (CI|lower limit|upper limit) .{,400} Method: ",
)
KINDS = {
    "Interval": _INTERVAL,
    "Comparison": _INTERVAL,
    "NewSite": Kind(
        "interval for a new site",
        "metric estimate between_sd average sites notes",
        r"site,rows,events,clusters,estimate,low,high,.*",
        r"At a new \w+, the .{,200}% prediction interval from ",
    ),
    "Report": Kind(
        "report",
        "claim metrics subgroups statements notes versions",
        r"model,claim,table,group,metric,estimate,.*",
        r"(Test-set evaluation|Cross-validation) .* The intervals are about ",
    ),
    "Curves": Kind("set of curves", "confidence_level curves", r"model,curve,x,y,low,high,.*", r"Curves .*The curve "),
    "Plan": Kind(
        "plan",
        "format_version solved_for rows assumptions call",
        r"format_version,summary,solved_for,.*",
        r"Test-set plan .* Assumptions .* Sized for ",
    ),
    "Assurance": Kind("simulation", "n_simulations chance margin_median", None, r"Of [\d,]+ studies simulated from "),
    "Split": Kind(
        "summary of a split",
        "claim statement rule rng parts notes warnings",
        r"partition(,batch)?(,fold|,fold_(repeat|inner)_\w+)*",
        r"Split .* (Partition|Fold) Rows Share ",
    ),
    "Audit": Kind("audit", "ok leaks checked parts notes", None, r"Audit .* Partition Rows Share "),
}
_PAGE = 100_000  # characters that are read of a page
_SCRIPTS = 20_000_000  # and of a web page, most of which is scripts


def is_earlier(kind: Kind, form: str, path: Path) -> bool:
    """Whether the file is a result of this kind, saved in this form by this release or an earlier one."""
    if form == "json":
        return set(kind.fields.split()) <= _fields(path)
    if form == "csv":
        return bool(kind.columns and re.fullmatch(kind.columns, header(path)))
    text = opening(path, _SCRIPTS if form == "html" else _PAGE)
    if form == "html":
        if '<meta name="generator" content="testsize ' not in text[:500]:
            return False
        text = re.sub(r"(?s)<(head|script)\b.*?</\1>|<[^<>]*>", " ", text)[:_PAGE]
    return bool(re.match(kind.words, " ".join(re.sub(r"[#*|\\]", "", text).split())))


def header(path: Path) -> str:
    return opening(path).partition("\n")[0]


def _fields(path: Path) -> set[str]:
    try:
        return set(json.loads(path.read_bytes())) if opening(path, 1) == "{" else set()
    except (ValueError, RecursionError):
        return set()
