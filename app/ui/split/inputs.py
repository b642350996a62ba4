"""The Split page's inputs for a new split."""

import secrets

import streamlit as st

from testsize.display.markdown import escaped
from ui.columns import Inputs
from ui.fields import Field, fold, page
from ui.form import Form
from ui.plan.planned import Planned, current_plan
from ui.plan.questions import QUESTIONS
from ui.source import Source
from ui.split.options import TO_SPLIT
from ui.split.request import Division

CLAIM = "The model is meant for"
CLAIMS = {
    "new_clusters": "New patients or donors, who may have several rows",
    "new_individuals": "New individuals, with one row each",
    "new_sites": "New sites, such as other hospitals",
    "future": "A future period",
    "new_region": "A new region",
}
# What each claim cannot do without.
NEEDS = {
    "new_clusters": ({"cluster"}, "Choose the unit to keep whole, such as the patient."),
    "new_sites": ({"site"}, "Choose the site."),
    "future": ({"time"}, "Choose the date."),
    "new_region": ({"coordinates", "block_size", "buffer"}, "Choose two coordinates, and give the block and buffer."),
}
COUNTS = {"test_rows": ("rows", 200), "test_clusters": ("units", 50), "test_sites": ("sites", 1)}


def follow_plan(source: Source | None) -> None:
    """After "Split my data" on the Plan page, each table starts on the plan's size and claim."""
    visit = Form("split")
    if source and (form := Form(source.scope)).get("by_plan") != visit.get("by_plan"):
        starts = {"by_plan": visit.get("by_plan"), "page.audit": False, "page.size": "plan"}
        for keyword, value in (starts | ({"claim": plan.claim} if (plan := current_plan()) else {})).items():
            form.set(keyword, value)


def ask_for_split(form: Form, source: Source) -> Division | str:
    """Draws the inputs. Returns what they ask for, or else what must still be chosen."""
    inputs, own = Inputs(form, source, TO_SPLIT), Form(f"{form.scope}.page")
    help = "The test set must stand for them, so this decides what is held out."
    claim = form.choice("claim", CLAIM, help, CLAIMS, radio=True)
    if claim != "new_individuals":
        inputs.suggest("cluster")
    for keyword in {"future": ["time"], "new_region": ["coordinates"]}.get(claim, ["site"]):
        inputs.suggest(keyword)
    for keyword in ["degrees", "block_size", "buffer"] * (claim == "new_region"):
        inputs.ask(keyword)
    y, help = inputs.suggest("y"), "Then only events by a horizon count, and censored rows are shared out too."
    if followed := y and own.flag("followed", "It is a time to an event", help, "follow_up" in source.outline.likely):
        inputs.ask_for_follow_up()
    else:
        inputs.ask_for_positive(y)
    size = _ask_for_size(inputs, own, claim)
    _ask_for_options(inputs, claim)
    _name_the_rest(form)
    inputs.ask_for_rest()

    needed, lacking = NEEDS.get(claim, (set(), ""))
    if not needed <= form.given.keys() or len(form.given.get("coordinates", "xy")) != 2:
        return lacking or "Choose two coordinates."
    if followed and not ("follow_up" in form.given and ("horizon" in form.given or isinstance(size, Planned))):
        return "Choose the follow-up time, and give the horizon."
    if "rng" in form.fields and "rng" not in form.given:
        return "Under “Validation, balance, seed”, give a seed, so that the split can be repeated."
    return size if isinstance(size, str) else Division.of(source, form.given, size)


def _ask_for_size(inputs: Inputs, own: Form, claim: str) -> Planned | str | None:
    """The plan, if it sets the size; or what must still be given, so that a default size is never taken unasked."""
    form = inputs.form
    ways = {"test": "A share of the rows", "test_rows": "A number of rows", "test_clusters": "A number of units"}
    ways |= {"test_sites": "A number of sites"} if claim == "new_sites" else {}
    ways |= {"cutoff": "Everything from a date on"} if claim == "future" else {}
    ways |= {"plan": "What my plan needs"}
    ways |= {} if claim in ("future", "new_region") else {"none": "No test set: cross-validate"}
    ways |= {"each_site": "No test set: leave out each site in turn"} if claim == "new_sites" else {}
    way = own.choice("size", "Size of the test set", "The Plan page says how large.", ways)
    for keyword in ("test", "cutoff", *COUNTS):
        own.stands_for("size", keyword, set_to=keyword if keyword in ways else ...)
    own.stands_for("size", *["folds"] * (way == "each_site"))
    if way == "plan":
        return _planned(claim)
    if way in ("none", "each_site"):
        form.given |= {"test": 0.0} | ({"folds": "site"} if way == "each_site" else {})
        if way == "none":
            help = "Each is predicted by a model built on the others."
            form.within(way).number("folds", "Folds", help, 5, step=1, blank="Such as 5")
            inputs.ask("repeats")
        return None if "folds" in form.given else "Give the number of folds."
    if way == "test":
        form.number(way, "Test share", "0.2 holds out a fifth of the rows.", 0.2, step=0.05, blank="Such as 0.2")
    elif way == "cutoff":
        form.text(way, "First date of the test set", "Written as year-month-day.", "Such as 2024-01-01")
    else:
        noun, start = COUNTS[way]
        form.number(way, f"Test {noun}", f"How many {noun} to hold out.", start, step=1, blank=f"Such as {start}")
    if form.given.get(way) == 0:
        return "To hold nothing out, choose “No test set: cross-validate” as the size."
    return None if way in form.given else f"Type the {form.fields[way].label.lower()}."


def _planned(claim: str) -> Planned | str:
    if not (plan := current_plan()):
        return "The Plan page has no plan at present. Complete it, or choose another size."
    st.caption(escaped(plan.sentence))
    if claim in ("new_individuals", "new_clusters") and plan.claim not in (claim, "new_individuals"):
        return f"Your plan is for another claim. Under “{CLAIM}”, choose “{CLAIMS[plan.claim]}”; or plan again."
    return plan


def _ask_for_options(inputs: Inputs, claim: str) -> None:
    given = inputs.form.given
    with fold("Validation, balance, seed"):
        if has_test_set := given.get("test") != 0:
            inputs.ask("validation")
            inputs.ask("folds")
        inputs.ask("together")
        if claim == "future":
            inputs.ask("gap")
            if "cluster" in given or "together" in given:
                inputs.ask("spanning")
        else:
            inputs.ask("stratify")
        inputs.ask("rng", secrets.randbelow(1_000_000))
    if has_test_set:
        with fold("Lock and prespecify"):
            inputs.suggest("id")
            inputs.ask("metrics")
            inputs.ask("threshold")


def _name_the_rest(form: Form) -> None:
    """Options that a note may advise, and that another claim or another page gives."""
    if "time" not in form.fields:
        form.stands_for("claim", "time", set_to="future")
    page().fields |= {name: Field(QUESTIONS[name].worded("donor").label, "", {}) for name in ("cluster_size", "icc")}
    page().fields["fold"] = Field("Cross-validation fold", "", {})
