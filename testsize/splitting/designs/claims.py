"""The claim that a split is for: stated, fixed by a plan, or implied by the columns that were named."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from testsize.inputs.columns import names_in
from testsize.inputs.options import choice, is_given
from testsize.splitting.columns.units import (
    Names,
    Together,
)
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import listed

CLAIMS = ("new_individuals", "new_clusters", "new_sites", "future", "new_region")
# The options that mean something for one claim only. The first of each selects that claim.
OWN_OPTIONS = {
    "future": ("time", "cutoff", "validation_cutoff", "gap", "spanning"),
    "new_region": ("coordinates", "block_size", "buffer", "degrees"),
}


@dataclass(frozen=True)
class Rule:
    """The options that decide a design, as the caller gave them."""

    claim: str | None
    cluster: Names
    together: Together
    site: Names
    stratify: Names
    y: str | None
    pos_label: Any
    follow_up: str | None
    horizon: float | None
    censored: Any
    id: Names
    time: str | None
    cutoff: Any
    validation_cutoff: Any
    gap: Any
    spanning: str | None
    coordinates: Names
    block_size: float | None
    buffer: float | None
    degrees: bool

    def given(self, option: str) -> bool:
        return is_given(getattr(self, option))


def claim_for_plan(plan: Any, options: Mapping[str, Any]) -> Any:
    """A plan that counts sites is about new ones, and a split that shares its sites would only seem to meet it."""
    if not isinstance(plan, Mapping) or plan.get("sites") is None:
        return options["claim"]
    sites, stated = names_in(options["site"]), options["claim"]
    if not sites:
        raise InputError("The plan is for a claim about new sites. Name their column with ", Option("site"), ".")
    others = [own[0] for own in OWN_OPTIONS.values() if options[own[0]] is not None]
    if stated in (None, "new_sites") and not others:
        return "new_sites"
    if not others:
        way_out = Message("Leave out ", Option("claim"))
    elif sites in map(names_in, [options["cluster"], *names_in(options["together"])]) and options["spanning"] != "both":
        return stated
    else:
        way_out = Message(
            "Leave out ", Option(others[0]), ", or keep each site whole as well with ", Option("together")
        )
    raise InputError(
        "The plan is for a claim about new sites, but this split would put a site on both sides. ",
        way_out,
        "; or plan again without sites.",
    )


def settle_claim(rule: Rule) -> str:
    """The claim that was stated, or else the one that the named columns imply."""
    grouped = rule.given("cluster") or rule.given("together")
    implied = [claim for claim, options in OWN_OPTIONS.items() if rule.given(options[0])]
    if len(implied) > 1:
        raise InputError(
            Option("time"), " holds out a future period and ", Option("coordinates"), " a region. Give one of them."
        )
    claim = implied[0] if implied else "new_clusters" if grouped else "new_individuals"
    if rule.claim is not None:
        claim = choice("claim", rule.claim, CLAIMS)
    for owner, options in OWN_OPTIONS.items():
        if owner != claim and (strays := [option for option in options if rule.given(option)]):
            way = (
                Message("Give ", Option(options[0]), " too")
                if rule.claim is None
                else Message("Change ", Option("claim", claim))
            )
            raise InputError(
                Option(strays[0]),
                f" is for the claim {owner!r}. ",
                way,
                ", or leave out ",
                listed(map(Option, strays)),
                ".",
            )
    required = {"new_sites": ["site"], "future": ["time"], "new_region": ["coordinates", "block_size", "buffer"]}
    if lacking := [option for option in required.get(claim, []) if not rule.given(option)]:
        hint = " The buffer is the distance over which places resemble each other, or 0." * ("buffer" in lacking)
        raise InputError(f"The claim {claim!r} needs ", listed(map(Option, lacking)), f".{hint}")
    if claim == "new_clusters" and not grouped:
        raise InputError(
            "The claim 'new_clusters' needs ", Option("cluster"), ", the column that identifies a donor or family."
        )
    return claim
