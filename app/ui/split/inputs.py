"""The Split page's inputs."""

import secrets

import streamlit as st

from testsize.display.markdown import escaped
from testsize.metrics import METRICS
from ui.evaluate.follow_up import ask_for_follow_up
from ui.form import Form
from ui.plan.planned import current_plan
from ui.source import Source, ask_for_positive
from ui.split.work import has_test_set

CLAIMS = {
    "new_clusters": "New patients or donors, who have several rows",
    "new_individuals": "New individuals, with one row each",
    "new_sites": "New sites, such as other hospitals",
    "future": "A future period",
    "new_region": "A new region",
}
SPANNING = {
    None: "Train on it, and drop its later rows",
    "test": "Test on it, and drop its earlier rows",
    "exclude": "Drop it",
    "both": "Keep it on both sides",
}


def ask_for_split(form: Form, source: Source) -> str | None:
    """Draws the inputs. Returns what must still be chosen, if anything."""
    columns, likely = source.outline.columns, source.outline.likely
    help = "The test set must stand for them, so this decides what is held out."
    claim = form.choice("claim", "The model is meant for", help, CLAIMS, radio=True)
    _ask_for_units(form, source, claim)
    if claim == "future":
        form.one_of("time", "Date", "The latest rows become the test set.", columns, source.outline.dates, "Choose")
    if claim == "new_region":
        help = "The two columns that place a row: x or longitude first."
        place = form.some_of("coordinates", "Coordinates", help, source.outline.numeric, blank="Choose two")
        form.given["coordinates"] = tuple(place)
        form.flag("degrees", "They are longitude and latitude", "Distances are then in km.")
        form.number("block_size", "Side of a block", "Whole square blocks are held out.", step=1.0)
        form.number("buffer", "Buffer", "Training rows this near a test row are dropped. It may be 0.", step=1.0)
    y = form.one_of("y", "Outcome", "Its events are shared out fairly.", columns, likely["y"])
    help = "Then only events by a horizon count, and censored rows are shared out too."
    if y and Form(f"{form.scope}.page").flag("followed", "It is a time to an event", help):
        ask_for_follow_up(form, source, y)
    else:
        ask_for_positive(form, source, y)
    unsized = _ask_for_size(form, claim)
    if has_test_set(form.given):
        help = "Lets the manifest lock which rows are the test set."
        form.some_of("id", "Row id, for the manifest", help, columns, source.outline.unique[:1])
    _ask_for_options(form, source, claim)
    needed = {
        "new_clusters": ("cluster", "the unit to keep whole"),
        "new_sites": ("site", "the site"),
        "future": ("time", "the date"),
    }
    if claim in needed and needed[claim][0] not in form.given:
        return f"Choose {needed[claim][1]}."
    return "Choose two coordinates." if claim == "new_region" and len(form.given["coordinates"]) != 2 else unsized


def ask_for_audit(form: Form, source: Source) -> str | None:
    columns, likely = source.outline.columns, source.outline.likely
    usual = [name for name in columns if name.lower() in ("partition", "split", "set")]
    partition = form.one_of("partition", "Partition", "The column that says train or test.", columns, usual, "Choose")
    help = "Needed only if it is not a usual word, such as test."
    form.within(str(partition)).one_of(
        "test", "The test set's label", help, [str(label) for label in source.labels(partition)], blank="Usual"
    )
    _ask_for_units(form, source, "new_clusters")
    ask_for_positive(form, source, form.one_of("y", "Outcome", "Its events are counted.", columns, likely["y"]))
    with st.expander("More checks"):
        form.some_of("together", "Also must stay whole", "Further ids, such as a family or a site.", columns)
        form.some_of("id", "Row id", "Finds rows that are on both sides.", columns)
        form.one_of("time", "Date", "Checks that training comes before the test.", columns)
    return None if partition else "Choose the column that says train or test."


def _ask_for_units(form: Form, source: Source, claim: str) -> None:
    columns, likely = source.outline.columns, source.outline.likely
    if claim != "new_individuals":
        help = "Such as the donor: all its rows go to one side. Several columns make one id."
        form.some_of("cluster", "Unit to keep whole", help, columns, likely["cluster"][:1])
    if claim == "new_sites":
        form.within(claim).one_of("site", "Site", "Whole sites are held out.", columns, likely["site"], "Choose")
    elif claim in ("new_clusters", "new_individuals"):
        others = [name for name in likely["site"] if name not in likely["cluster"][:1]]
        form.one_of("site", "Site", "Each site then has its share of the test set.", columns, others)


def _ask_for_size(form: Form, claim: str) -> str | None:
    """Returns what must still be given, so that the library's default size is never taken unasked."""
    ways = {"test": "A share of the rows", "test_rows": "A number of rows"}
    ways |= {"test_clusters": "A number of units"} if "cluster" in form.given else {}
    ways |= {"test_sites": "A number of sites"} if claim == "new_sites" else {}
    ways |= {"cutoff": "Everything from a date on"} if claim == "future" else {}
    page, plan = Form(f"{form.scope}.page"), current_plan()
    ways |= {"plan": "What my plan needs"} if plan or page.get("size") == "plan" else {}
    ways |= {} if claim in ("future", "new_region") else {"none": "No test set: cross-validate"}
    ways |= {"each_site": "No test set: leave out each site in turn"} if claim == "new_sites" else {}
    way = page.choice("size", "Size of the test set", "The Plan page says how large.", ways)
    if way == "test":
        form.number("test", "Test share", "0.2 holds out a fifth of the rows.", 0.2, step=0.05)
    elif way == "each_site":
        form.given |= {"test": 0.0, "folds": "site"}
    elif way == "none":
        form.given["test"] = 0.0
        form.within(way).number("folds", "Folds", "Each is predicted by a model built on the others.", 5, step=1)
        help = "Draws the folds again. That steadies the estimate, but is no new evidence."
        form.number("repeats", "Repeats", help, step=1, blank="1")
    elif way == "cutoff":
        form.text("cutoff", "First date of the test set", "Written as year-month-day.", "2024-01-01")
    elif way == "plan":
        if not plan:
            return "The Plan page has no plan at present. Complete it, or choose another size."
        form.given["test"] = plan
        st.caption(escaped(plan.sentence))
    else:
        noun = {"test_rows": "rows", "test_clusters": "units", "test_sites": "sites"}[way]
        form.number(
            way, f"Test {noun}", f"How many {noun} to hold out.", {"rows": 200, "units": 50, "sites": 1}[noun], step=1
        )
    return "Type the first date of the test set." if way == "cutoff" and "cutoff" not in form.given else None


def _ask_for_options(form: Form, source: Source, claim: str) -> None:
    columns = source.outline.columns
    with st.expander("Validation, balance, seed"):
        if has_test_set(form.given):
            form.number("validation", "Validation share", "A second holdout, for tuning.", step=0.05, blank="None")
            form.number("folds", "Folds", "Divides the training rows for cross-validation.", step=1, blank="None")
        form.some_of("together", "Also keep whole", "Further ids, such as a family or a batch.", columns)
        if claim == "future":
            form.text("gap", "Gap before the test set", "In days, or in the column's own units.", "None")
            if "cluster" in form.given:
                form.choice("spanning", "A unit that spans the date", "Keeping it on both sides can leak.", SPANNING)
        else:
            form.some_of("stratify", "Also balance", "Columns whose mix should be alike on both sides.", columns)
            fresh = st.session_state.setdefault("split.seed", secrets.randbelow(1_000_000))
            form.number("rng", "Seed", "Drawn for you. The same seed gives the same split.", fresh, step=1)
    if "id" in form.given:
        with st.expander("Prespecify the analysis"):
            form.some_of("metrics", "Metrics", "The manifest records them before any result is seen.", list(METRICS))
            form.number(
                "threshold", "Threshold", "Predictions from this value up will be called positive.", blank="None"
            )
