"""A table's columns, read for a claim, and the method that holds out rows to support it."""

from functools import cached_property

import numpy as np
import pandas as pd

from testsize.inputs.cells import Conventions
from testsize.inputs.columns import names_in
from testsize.inputs.groups import Groups
from testsize.inputs.options import choice, number
from testsize.splitting.columns.copies import find_matches
from testsize.splitting.columns.fates import fates
from testsize.splitting.columns.keys import id_groups, row_ranks
from testsize.splitting.columns.strata import Stratum, find_events, stratum
from testsize.splitting.columns.times import Timeline, timeline
from testsize.splitting.columns.units import (
    Grouping,
    check_one_site_each,
    describe_links,
    grouping,
    groupings,
    linked,
    outer_levels,
)
from testsize.splitting.designs.balance import Balanced, Cut
from testsize.splitting.designs.claims import Rule, settle_claim
from testsize.splitting.designs.periods import SPANNING, Periods
from testsize.splitting.designs.regions import Regions, read_space
from testsize.splitting.sizes import Census
from testsize.support.arrays import Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.nouns import noun_in
from testsize.support.wording import counted, listed, plural


class Design:
    """A table's columns, read for one rule, and the method that cuts its rows."""

    def __init__(self, table: pd.DataFrame, rule: Rule, conventions: Conventions, seed: int) -> None:
        self.rule, self.claim, self.notes = rule, settle_claim(rule), list[str]()
        clusters, self.sites = grouping(table, rule.cluster, "cluster"), grouping(table, rule.site, "site")
        if clusters and self.sites:
            check_one_site_each(clusters, self.sites)
        self.whole = [*filter(None, [clusters]), *groupings(table, rule.together)]
        if self.claim == "new_sites" and self.sites:
            self.whole.append(self.sites)
        self.outer_levels = outer_levels(table, self.whole, rule.site)
        self.shares_sites = self._shares_sites()
        self.strata = self._strata(table)
        if rule.follow_up is None:
            self.events = find_events(self.strata[0] if rule.y is not None else None, self.strata, rule.pos_label)
        else:
            outcome, self.events = fates(table, vars(rule), conventions)
            self.strata[0] = outcome
        self.time: Timeline | None = None if rule.time is None else timeline(table, rule.time, conventions)
        space = None
        if self.claim == "new_region":
            sizes = number("block_size", rule.block_size, 0), number("buffer", rule.buffer, 0, closed=True)
            space = read_space(table, names_in(rule.coordinates), *sizes, degrees=rule.degrees)
            self.whole.append(space.blocks)
        self.units = linked(self.whole) if self.whole else self._single_rows(table)
        if self.whole and not clusters:
            clusters = Grouping(["unit"], Groups(self.units, pd.RangeIndex(int(self.units.max() + 1))))
        self.census = Census(clusters, self.sites, self.events)
        self.method: Balanced | Periods | Regions
        if self.time:
            if rule.spanning is not None and not self.whole:
                raise InputError(
                    Option("spanning"),
                    " says what to do with a cluster that spans the cutoff, so it needs ",
                    Option("cluster"),
                    ".",
                )
            self.spanning = choice("spanning", rule.spanning or "train", SPANNING)
            self.gap = self.time.span(rule.gap)
            self.method = Periods(self.time, self.units if self.whole else None, self.spanning, self.gap, self.census)
            return
        self._check_divisible()
        sites = Stratum(self.sites.name, self.sites.groups) if self.sites and self.shares_sites else None
        balanced = Balanced(self.units, self.strata, self.unbalanced, sites, self.census, np.random.default_rng(seed))
        self.method = Regions(balanced, space) if space else balanced

    def _shares_sites(self) -> bool:
        if not self.sites or self.claim not in ("new_individuals", "new_clusters"):
            return False
        if any(each.columns == self.sites.columns for each in self.whole):
            if self.rule.claim is not None:
                raise InputError(
                    f"Keeping each {self.sites.name!r} whole tests new sites. Use ", Option("claim", "new_sites"), "."
                )
            self.claim = "new_sites"
            return False
        return True

    def _strata(self, table: pd.DataFrame) -> list[Stratum]:
        """The outcome, if it was named, and then the covariates."""
        outcome = [] if self.rule.y is None else [stratum(table, self.rule.y, "y")]
        others = [stratum(table, name, "stratify") for name in names_in(self.rule.stratify)]
        return list({each.name: each for each in outcome + others}.values())

    def _single_rows(self, table: pd.DataFrame) -> Ints:
        """Each row is its own unit, unless it is a copy of another."""
        if self.time:
            return np.arange(len(table))
        ids = names_in(self.rule.id)
        ranks = id_groups(table, ids, "id").codes if ids else row_ranks(table)
        matches = find_matches(table, ids)
        if not (matches and matches.copies):
            return ranks
        firsts = np.full(matches.codes.max() + 1, len(table))
        np.minimum.at(firsts, matches.codes, ranks)
        self.notes.append(
            f"Rows that are equal in {listed(map(repr, matches.columns))} were kept on one side, as copies of one "
            f"record: there {'is' if len(table) - len(firsts) == 1 else 'are'} "
            f"{counted(len(table) - len(firsts), 'repeat')}."
        )
        return np.unique(firsts[matches.codes], return_inverse=True)[1]

    def _check_divisible(self) -> None:
        if self.units.any():
            return
        raise InputError(
            f"The table cannot be split. {self.links}"
            if self.links
            else "The table cannot be split: all its rows are in one unit"
            + (f" of {self.kept}. Keep a smaller unit whole, or add another." if self.whole else ". Add more rows.")
        )

    @property
    def unbalanced(self) -> Stratum | None:
        """The outcome, where picking places for their prevalence would hide what the claim is about."""
        free = self.claim in ("new_sites", "new_region") and self.rule.y not in [None, *names_in(self.rule.stratify)]
        return self.strata[0] if free else None

    @property
    def balanced(self) -> list[Stratum]:
        return [] if self.time else [each for each in self.strata if each is not self.unbalanced]

    @cached_property
    def links(self) -> str:
        return describe_links(self.whole, self.units) if len(self.whole) > 1 else ""

    @property
    def kept(self) -> str:
        """The ids that stay whole, for a sentence."""
        return listed(dict.fromkeys(repr(each.name) for each in self.whole))

    @property
    def unit_noun(self) -> str:
        """What stays whole. Where several ids are linked, a unit is none of them."""
        return noun_in([name for each in self.whole for name in each.columns]) or "cluster"

    def unit_name(self, row: int) -> str:
        """The unit that holds a row, by the coarsest of its ids."""
        rows = self.units == self.units[row]
        if not self.whole:
            return f"a record with {counted(rows.sum(), 'copy', 'copies')}"
        coarsest = min(self.whole, key=lambda each: each.count(rows))
        return f"{coarsest.name} {coarsest.named(np.unique(coarsest.codes[rows]))} ({counted(rows.sum(), 'row')})"

    def statement(self, test: Cut | None) -> str:
        """The claim that the test set supports, or without one the folds, and how."""
        subject = {
            "new_individuals": "new individuals",
            "new_clusters": f"new {plural(self.unit_noun)}",
            "new_sites": f"new {self.census.nouns.sites}",
            "future": "a future period",
            "new_region": "a new region",
        }[self.claim]
        where = f" at the same {self.census.nouns.sites}" if self.shares_sites else ""
        who = "The test set measures" if test else "The folds measure"
        return " ".join([f"{who} performance for {subject}{where}.", *self._how(test.cutoff if test else None)])

    def _how(self, cutoff: str | None) -> list[str]:
        if self.time:
            how = [f"Its rows have {self.time.name!r} at or after {cutoff}."]
            if cutoff is None:
                how = [f"Each is a period of {self.time.name!r}, predicted from the rows before its cutoff."]
            if self.gap:
                how.append(f"A gap of {self.time.show_span(self.gap)} before the cutoff is excluded.")
            if self.whole:
                how.append(f"Each {self.unit_noun} ({self.kept}) that spans the cutoff {SPANNING[self.spanning]}.")
            return how
        how = [f"Each {self.kept} stays whole." if self.whole else "Rows are taken to be independent."]
        if self.claim == "new_region":
            unit = " km" if self.rule.degrees else " in the units of the coordinates"
            how.append(f"Blocks are squares with sides of {self.rule.block_size:g}{unit}.")
            if self.rule.buffer:
                how.append(f"Development rows within {self.rule.buffer:g}{unit} of a held-out row are excluded.")
        balanced = [each.name for each in self.balanced] + (
            [self.sites.name] if self.sites and self.shares_sites else []
        )
        if balanced:
            how.append(f"The draw is random, and balanced on {listed(map(repr, balanced))}.")
        return how
