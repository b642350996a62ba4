"""A plan: the answer, what it rests on, and the words and calls to take away."""

from functools import partial

from testsize.display.document import Block, Code, Document, Figure, Heading, Notes, Paragraph, Table, filled_table
from testsize.display.figures import planning as figures
from testsize.display.phrases import title_of
from testsize.planning import Assurance, PilotSummary, Plan
from testsize.planning.words.prose import assumption_title
from testsize.support.nouns import Nouns
from testsize.support.results import Result
from testsize.support.wording import counted, level_text

SMALL_PILOT = 1.5  # the ratio of the margin's upper limit to its lower one


def describe(result: Result) -> Document:
    if isinstance(result, Assurance):
        return Document("", [Paragraph(_assurance_text(result), lead=True), *_assurance_figure(result)])
    assert isinstance(result, Plan)
    blocks: list[Block] = [Paragraph(result.summary, lead=True), Paragraph(_facts(result))]
    if result.budget:
        blocks.append(
            Paragraph(result.budget.verdict) if result.budget.enough else Notes([result.budget.verdict], True)
        )
    if result.pilot:
        blocks.append(_pilot_block(result.pilot, result.nouns))
    blocks += [table for table in (_looks(result), _targets(result), _scenarios(result)) if table.rows]
    if result.notes:
        blocks.append(Notes(result.notes))
    if result.assurance:
        blocks += [Paragraph(_assurance_text(result.assurance)), *_assurance_figure(result.assurance)]
    if result.pilot is None or result.pilot_result is not None:
        quantity = figures.quantity_of(result).capitalize()
        blocks.append(Figure(partial(figures.plot_plan, result), f"{quantity} against size, with the plan marked."))
    assumed = [f"{assumption_title(name, result.nouns)}: " + value for name, value in result.assumptions.items()]
    blocks += [Heading("Assumptions", "assumptions"), Notes(assumed), Heading("Sized for", "call"), Code(result.call)]
    blocks += [Heading("Methods", "methods"), Paragraph(result.methods)]
    return Document("Test-set plan", blocks)


def _facts(plan: Plan) -> str:
    title = f"{'difference in ' * (plan.difference is not None)}{title_of(plan.metric)}"
    facts = [
        f"The expected margin for the {title} is {plan.margin:.3g}"
        + (f" (width {plan.width:.3g})." if plan.width else ".")
    ]
    if plan.power is not None:
        facts.append(f"Power {plan.power:.1%}.")
    if plan.sites:
        facts.append(f"{figures.title_in(plan, 'clusters_per_site')}: {round(plan.clusters_per_site or 0, 1):,.10g}.")
    if plan.clusters:
        facts.append(f"{figures.title_in(plan, 'cluster_size')}: {round(plan.cluster_size or 0, 2):,.10g}.")
    if plan.clusters or plan.sites:
        facts.append(f"Design effect {plan.design_effect:,.2f}; effective size {plan.effective_size:,.0f}.")
    if plan.cost is not None:
        facts.append(f"Cost {plan.cost:,.{0 if plan.cost >= 100 else 2}f}.")
    return " ".join(facts)


def _pilot_block(pilot: PilotSummary, nouns: Nouns) -> Block:
    low, high = pilot.margin_range
    ranges = [f"the margin at this size could be {low:.2g} to {high:.2g}"]
    if pilot.power_range:
        ranges.append("the power {:.0%} to {:.0%}".format(*pilot.power_range))
    if needed := pilot.clusters_range or pilot.rows_range:
        ranges.append(
            f"the size needed {needed[0]:,} to {needed[1]:,} {nouns.clusters if pilot.clusters_range else 'rows'}"
        )
    held = counted(pilot.clusters, nouns.cluster) if pilot.clusters else counted(pilot.rows, "row")
    text = f"The pilot's {held} leave its variance uncertain: {', and '.join(ranges)} (80% limits)."
    return Notes([text], warning=True) if high > SMALL_PILOT * low else Paragraph(text)


def _cell(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _size_titles(plan: Plan) -> list[str]:
    return [figures.title_in(plan, level) for level in ("sites", "clusters", "rows")]


def _targets(plan: Plan) -> Table:
    rows = [
        [
            target.name,
            target.goal,
            *(_cell(size, ",") for size in (target.sites, target.clusters, target.rows)),
            f"{target.margin:.3g}",
            _cell(target.power, ".1%"),
            "not met" if not target.met else "binds" if target.binds else "",
        ]
        for target in plan.targets
    ]
    columns = ["Target", "Goal", *_size_titles(plan), "Margin", "Power", "Status"]
    return filled_table(columns, rows, "The size that each target needs alone, and what the plan gives it", 2)


def _looks(plan: Plan) -> Table:
    rows = [
        [
            str(look.number),
            *(_cell(size, ",") for size in (look.sites, look.clusters, look.rows, look.labels)),
            level_text(look.confidence_level),
            f"{look.chance:.0%}",
        ]
        for look in plan.looks
    ]
    caption = "The total at each look, its one-sided level, and the chance of ending there if the assumptions hold"
    return filled_table(["Look", *_size_titles(plan), "Labels", "Level", "Ends here"], rows, caption)


def _scenarios(plan: Plan) -> Table:
    name = plan.scenarios[0].assumption if plan.scenarios else ""
    rows = [
        [
            f"{each.value:.3g}",
            *(_cell(size, ",") for size in (each.clusters, each.rows)),
            _cell(each.difference, ".3g"),
            f"{each.margin:.3g}",
            _cell(each.power, ".1%"),
        ]
        for each in plan.scenarios
    ]
    caption = f"The answer depends on the models' {name}. Give it, or a pilot; the plan takes the last line."
    return filled_table([name.capitalize(), *_size_titles(plan)[1:], "Difference", "Margin", "Power"], rows, caption)


def _assurance_text(found: Assurance) -> str:
    undefined = f" {found.undefined_share:.1%} had no interval, and count as misses." if found.undefined_share else ""
    return (
        f"Of {found.n_simulations:,} studies simulated from {found.source} (seed {found.seed}), {found.chance:.1%} "
        f"(standard error {100 * found.chance_se:.1f} points) managed to {found.target}. Their median margin was "
        f"{found.margin_median:.3g}, 80% lay from {found.margin_low:.3g} to {found.margin_high:.3g}, and "
        f"{found.coverage:.1%} of the intervals held the true value.{undefined}"
        + (
            ""
            if found.average_rows is None
            else f" With the looks, they stopped at {found.average_rows:,.0f} rows on average."
        )
    )


def _assurance_figure(found: Assurance) -> list[Block]:
    caption = "The share of simulated studies that reach each margin."
    return [] if found.margins is None else [Figure(partial(figures.plot_assurance, found), caption)]
