"""`plan`, and what can be done with its result."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec

from testsize.inputs.options import choice
from testsize.planning import exploring
from testsize.planning.answer import answer
from testsize.planning.layout import Layout
from testsize.planning.questions import PlannedStudy
from testsize.planning.result import (
    Assurance,
    PlanRecord,
)
from testsize.planning.solving.assurance import assure, checked_runs
from testsize.planning.specification import Specification
from testsize.support.calls import plan_call, plan_command
from testsize.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Keywords = ParamSpec("Keywords")


class Plan(PlanRecord):
    """A test set's size and what it buys.

    With several targets, the fields from `metric` to `site_icc` are those of the target that sets the size.

    A small study is simulated anew for each other size or assumption. Where a method takes `approximate=True`, it
    reuses this plan's correction to the formulas instead, which is instant, and the less exact the further it goes.

    Attributes
    ----------
    summary, solved_for
        The answer in one sentence, and the name of what was left open, such as "rows", "cluster_size" or "power".
    headline
        The `summary` without what follows the answer itself, such as the saving from looks. It is not saved.
    cluster_noun, site_noun
        What the plan's sentences, tables and figures call a cluster and a site.
    rows, events
        The number of rows, and the events expected among them. `events` is None where the outcome has none, or their
        prevalence is unknown.
    labels
        For the PPV, about how many rows will be flagged. No other row needs a label.
    clusters, cluster_size
        The number of clusters and their mean size, or None for independent rows.
    sites, clusters_per_site
        The same for sites, or None unless the claim is about new sites.
    metric, question
        The metric's name; and "estimate", "bound", "superiority" or "noninferiority".
    expected
        The metric's assumed value, or the assumed difference between two models.
    margin, width
        The median margin of studies of this size, and twice that. For a one-sided interval, the margin is the distance
        from the estimate to the limit, and there is no width.
    power, bound
        For a test, the chance that it succeeds, and the value that it is to rule out.
    difference
        For two models, the expected difference, or the smallest one that can be detected.
    confidence_level, alternative, method
        Those of the interval that the plan is for.
    simulated
        Whether simulation corrected the formulas, as it does for a small study.
    se, df
        The estimate's standard error and degrees of freedom in a typical study.
    design_effect, effective_size
        The factor by which clustering multiplies the variance, and how many independent rows would do as well.
    icc, site_icc
        The correlations that were used, whether you stated them or a pilot measured them.
    threshold
        The threshold that the study is to use, if its targets name one and only one.
    censoring, horizon
        For a time to an event, the share of rows that are censored before the horizon, and that horizon.
    cost
        What the design costs, if costs were given.
    targets, binding
        A `Target` for each of several, and the name of the one that sets the size.
    looks, saving
        A `PlannedLook` for each look, and their `Saving`. With looks, `rows` is the most that the study can take, and
        `power` is that of all the looks together.
    scenarios
        Where two models' agreement was not given, a `Scenario` for several values of it, from kindest to harshest.
    pilot, budget, assurance
        A `PilotSummary`, a `Budget` and an `Assurance`. Each is None unless the arguments called for it.
    assumptions, notes, methods
        The assumptions in words, anything else that you should know, and a paragraph for a protocol.
    call
        The call of `interval` or `compare` that the plan was sized for.
    arguments, format_version
        The arguments as JSON values, which with any pilot give this plan again; and the version of the saved form.

    Examples
    --------
    >>> import testsize as ts
    >>> plan = ts.plan("auc", expected=0.80, prevalence=0.3, margin=0.05, cluster_size=4, icc=0.8)
    >>> plan.clusters, plan.replan(icc=0.2).clusters < plan.clusters
    (296, True)
    """

    @property
    def python(self) -> str:
        """The call that makes this plan."""
        return plan_call("ts.plan", self.arguments, self.pilot is not None)

    @property
    def command(self) -> str:
        """The command that makes this plan."""
        table = {"pilot": "FILE", "y": "COLUMN", "pred": "COLUMN", "cluster": "COLUMN"} if self.pilot else {}
        return plan_command(self.arguments, width=math.inf, **table)

    def replan(self, **changes: Any) -> Plan:
        """The plan with some arguments changed. None leaves one out."""
        return Plan(**vars(answer(self._changed(changes))))

    def curve(
        self, vary: str | None = None, values: Iterable[float] | None = None, *, approximate: bool = False
    ) -> pd.DataFrame:
        """Margin and power as one size varies and the others stay as planned, one row a size.

        `vary` is "rows", "clusters", "cluster_size", "sites" or "clusters_per_site": by default the one solved for.
        `values` are the sizes to try, by default a range around the plan's.
        """
        return exploring.curve(self, self._study(), vary, values, approximate)

    def grid(
        self, outer: Iterable[float] | None = None, inner: Iterable[float] | None = None, *, approximate: bool = False
    ) -> pd.DataFrame:
        """As `curve`, but over two sizes at once.

        `outer` holds numbers of clusters and `inner` their sizes. With sites, they are numbers of sites and of
        clusters per site.
        """
        return exploring.grid(self, self._study(), outer, inner, approximate)

    def vary(self, argument: str, values: Iterable[Any], *, approximate: bool = False) -> pd.DataFrame:
        """The plan made again at each value of one argument. Where none can be made, `error` says why."""
        choice("argument", argument, [field.name for field in fields(Specification)])
        like = self._study() if approximate else None
        return exploring.varied(lambda value: answer(self._changed({argument: value}), like), argument, values)

    def assure(self, n_simulations: int = 1000, *, rng: Any = None, n_jobs: int | None = None) -> Assurance:
        """Simulate this study: the spread of margins, the chance of meeting the (binding) target, and coverage.

        `n_simulations` is the number of studies, `rng` their seed, and `n_jobs` the number of joblib's workers.
        """
        study = self._study()
        return assure(study.binding, study.layout, checked_runs(n_simulations, rng, n_jobs))

    def to_frame(self) -> pd.DataFrame:
        """The plan's single values as one row."""
        return exploring.frame(
            [{key: value for key, value in self.to_dict().items() if not isinstance(value, list | dict)}]
        )

    def _changed(self, changes: Mapping[str, Any]) -> Specification:
        arguments = {**self.arguments, "pilot": self.pilot_result, **changes}
        if self.pilot is not None and self.pilot_result is None and "pilot" not in changes:
            raise InputError("A saved plan does not hold its pilot's rows. Give them again, with replan(pilot=...).")
        if arguments.get("assurance") is None and arguments.get("n_simulations") is None:
            arguments["rng"] = changes.get("rng")
        return Specification(**arguments)

    def _study(self) -> PlannedStudy:
        """A saved plan is explored at its stored sizes, even where this release would choose others."""
        study: PlannedStudy = self.study or self.replan().study
        if self.study is None and study.sizes.free():
            clusters = self.sites * self.clusters_per_site if self.sites and self.clusters_per_site else None
            return replace(
                study, layout=Layout(clusters or self.clusters or self.rows, self.cluster_size or 1.0, self.sites)
            )
        return study

    def __getstate__(self) -> dict[str, Any]:
        """The working parts cannot be pickled, and are made again when needed."""
        return {**self.__dict__, "study": None}


def _taking_fields_of(
    specification: Callable[Keywords, Specification],
) -> Callable[[Callable[[Specification], Plan]], Callable[Keywords, Plan]]:
    """Let a function be called with the fields of its one argument, so that they are declared once."""

    def decorate(function: Callable[[Specification], Plan]) -> Callable[Keywords, Plan]:
        @wraps(function)
        def called(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Plan:
            return function(specification(*arguments, **keywords))

        vars(called)["__signature__"] = inspect.signature(specification).replace(return_annotation="Plan")
        return called

    return decorate


@_taking_fields_of(Specification)
def plan(asked: Specification) -> Plan:
    """Size a test set for the interval that `interval` or `compare` will give. What is left out is solved for.

    An argument that would change nothing is refused, as are assumptions that contradict each other.

    Parameters
    ----------
    metric
        A name such as "auc". With a pilot, it is the pilot's.
    margin
        Half the width of the interval. About half of all studies of the planned size reach it; see `assurance`.
    bound, power
        Show that the metric beats `bound`, one-sided, with this chance. With a size and `power` alone, the answer is
        the best bound that can be shown or, for two models, the smallest difference that can be detected.
    noninferiority
        Show that the first model is not worse than the second by this much.
    looks
        Label the test set in this many batches (2 to 10), and stop once the test is settled. The size is then the most
        that it can take, and the result's `looks` and `saving` hold the schedule and the average size.
    targets, share
        Several targets, as dicts of these arguments and perhaps a "name". What they leave out comes from the call.
        `share` is the part of the test set (of its clusters, if any) that is in a target's subgroup.
    expected
        The metric's true value, or two models' values. `auc`, `sensitivity`, `specificity`, `sd` and `r2` may be
        pairs too.
    prevalence, auc, risks
        The share of rows that are events; and the predictions, by their AUC or their distribution:
        "beta(1.33, 1.75)", "logit_normal(-1.75, 1.5)", a SciPy distribution, or a list of predicted risks.
    sensitivity, specificity, threshold
        A classifier's rates, or the risk at which rows are called positive.
    at_sensitivity, at_specificity
        In place of `threshold`: the study will choose the one that reaches this rate, as in `interval`.
    sd, skewness, bounds
        The SD, the skewness and the `(low, high)` range of one row's loss or score.
    r2, outcome_sd, outcome_mean
        For a continuous outcome: the model's R², and the outcome's own SD and mean.
    censoring
        For a time to an event, the share of rows that are censored before the horizon. `prevalence` is then the risk
        of the event by the horizon.
    c_index
        The model's C index up to the horizon. It is not needed if `expected` or `auc` describes the model.
    competing, horizon
        The risk of a competing event by the horizon; and the horizon itself, which is only recorded.
    disagreement, correlation, paired
        For two models: the share of the rows that count on which just one is right, or the correlation of their
        estimates. With neither, the plan shows the range and takes the least favourable. `paired=False` gives each
        model a test set of its own.
    pilot
        A result of `interval` or `compare`. It supplies the variance, the clustering and the sizes left open.
    rows, clusters, cluster_size, sites, clusters_per_site
        The sizes. Give any of them, and the one that is left open is solved for. With `sites` or `clusters_per_site`,
        the plan is for a claim about new sites.
    icc, site_icc
        How alike the contributions to the metric are, for two rows in one cluster and for two clusters at one site.
    cluster_size_cv, site_size_cv, cluster_label
        The sizes' SD over their mean; and whether the outcome belongs to the cluster, as for a donor's cells.
    cluster_noun, site_noun
        What to call a cluster and a site, in the singular, such as "donor" and "hospital". They change only the
        wording. A pilot supplies them from the names of its columns.
    row_cost, cluster_cost, site_cost
        With more than one size left open, the answer is the cheapest design.
    available_rows, available_clusters, available_sites, candidates
        The data at hand, for a verdict on what is left for development; and how many models you will pick from.
    assurance
        The share of studies that must reach `margin`, such as 0.9. The size is then found by simulation.
    n_simulations, rng, n_jobs
        The number of simulated studies (1,000 by default; at most 100,000), their seed, and the number of workers.
        Without `assurance`, `n_simulations` checks the plan and leaves its size alone.
    confidence_level, alternative
        The interval's level, 0.95 by default; and "two-sided", "greater" or "less". The default is one-sided for
        `bound` and `noninferiority`, and otherwise two-sided.
    method
        "auto", or a textbook formula: "wald", "wilson", "exact", "riley", "binormal", "newcombe", "hanley_mcneil",
        "obuchowski" or "delong".

    Returns
    -------
    Plan
        The sizes (`rows`, `clusters`, `sites`), the `margin` and `power` that they give, the `assumptions`, and a
        `methods` paragraph. `simulated` says whether the study is so small that simulation corrected the formulas.

    Raises
    ------
    UnreachableError
        If no size that is left open can meet the target.

    References
    ----------
    Riley RD et al. (2021). Minimum sample size for external validation of a clinical prediction model with a binary
    outcome. Statistics in Medicine 40, 4230-4251. doi:10.1002/sim.9025

    Archer L et al. (2021). Minimum sample size for external validation of a clinical prediction model with a
    continuous outcome. Statistics in Medicine 40, 133-146. doi:10.1002/sim.8766

    Eldridge SM, Ashby D, Kerry S (2006). Sample size for cluster randomized trials: effect of coefficient of variation
    of cluster size and analysis method. International Journal of Epidemiology 35, 1292-1300.

    Examples
    --------
    >>> import testsize as ts
    >>> ts.plan("accuracy", expected=0.90, margin=0.02).rows
    868
    >>> round(ts.plan("auc", expected=0.80, prevalence=0.2, rows=500).margin, 3)
    0.048
    """
    return Plan(**vars(answer(asked)))
