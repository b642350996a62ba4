"""The Split page's inputs, the calls that they make, and what comes back."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import streamlit as st

import testsize as ts
from testsize.display.document import describe
from testsize.display.markdown import escaped
from testsize.metrics import METRICS
from testsize.wording import listed
from ui import drawing
from ui.calls import Expression, Recipe, command, python_call
from ui.form import Form
from ui.source import Source, ask_for_positive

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
AUDITED = ("cluster", "together", "site", "id", "time", "gap", "y", "pos_label")
SAME_FORMAT = {".tsv": ".tsv", ".jsonl": ".jsonl", ".parquet": ".parquet", ".xlsx": ".xlsx", ".xls": ".xlsx"}


@dataclass(frozen=True)
class Outcome:
    split: ts.Split
    audit: ts.Audit
    table: bytes  # the visitor's own cells, with the partition added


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
    ask_for_positive(
        form, source, form.one_of("y", "Outcome", "Its events are shared out fairly.", columns, likely["y"])
    )
    _ask_for_size(form, claim)
    form.some_of(
        "id",
        "Row id, for the manifest",
        "Lets the manifest lock which rows are the test set.",
        columns,
        source.outline.unique[:1],
    )
    _ask_for_options(form, source, claim)
    needed = {
        "new_clusters": ("cluster", "the unit to keep whole"),
        "new_sites": ("site", "the site"),
        "future": ("time", "the date"),
    }
    if claim in needed and needed[claim][0] not in form.given:
        return f"Choose {needed[claim][1]}."
    return "Choose two coordinates." if claim == "new_region" and len(form.given["coordinates"]) != 2 else None


def ask_for_audit(form: Form, source: Source) -> str | None:
    columns, likely = source.outline.columns, source.outline.likely
    usual = [name for name in columns if name.lower() in ("partition", "split", "set")]
    partition = form.one_of("partition", "Partition", "The column that says train or test.", columns, usual, "Choose")
    help = "Needed only if it is not a usual word, such as test."
    form.within(str(partition)).one_of("test", "The test set's label", help, source.labels(partition), blank="Usual")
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


def _ask_for_size(form: Form, claim: str) -> None:
    ways = {"test": "A share of the rows", "test_rows": "A number of rows"}
    ways |= {"test_clusters": "A number of units"} if "cluster" in form.given else {}
    ways |= {"test_sites": "A number of sites"} if claim == "new_sites" else {}
    ways |= {"cutoff": "Everything from a date on"} if claim == "future" else {}
    ways |= {"plan": "What my plan needs"} if st.session_state.get("plan.current") else {}
    way = Form(f"{form.scope}.page").choice("size", "Size of the test set", "The Plan page says how large.", ways)
    if way == "test":
        form.number("test", "Test share", "0.2 holds out a fifth of the rows.", 0.2, step=0.05)
    elif way == "cutoff":
        form.text("cutoff", "First date of the test set", "Written as year-month-day.", "2024-01-01")
    elif way == "plan":
        form.given["test"] = st.session_state["plan.current"]
        st.caption(escaped(form.given["test"].sentence))
    else:
        noun = {"test_rows": "rows", "test_clusters": "units", "test_sites": "sites"}[way]
        form.number(
            way, f"Test {noun}", f"How many {noun} to hold out.", {"rows": 200, "units": 50, "sites": 1}[noun], step=1
        )


def _ask_for_options(form: Form, source: Source, claim: str) -> None:
    columns = source.outline.columns
    with st.expander("Validation, balance, seed"):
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


def reading_for(source: Source, given: Mapping[str, Any]) -> dict[str, Any]:
    time = given.get("time")
    counted = time in source.outline.numeric and "date_format" not in source.options
    return source.reading(
        columns=[given.get("partition"), given.get("y"), *given.get("stratify", ())],
        ids=[*given.get("cluster", ()), *given.get("together", ()), given.get("site"), *given.get("id", ())],
        numbers=[*given.get("coordinates", ()), time if counted else None],
        dates=[None if counted else time],
    )


def audit_keywords(given: Mapping[str, Any]) -> dict[str, Any]:
    """The checks that this split should pass."""
    keywords = {name: given[name] for name in AUDITED if name in given}
    if given["claim"] == "new_sites":
        keywords["together"] = list(dict.fromkeys([*given.get("together", ()), given["site"]]))
    return keywords | ({"by": given["stratify"]} if "stratify" in given else {})


def output_name(source: Source) -> str:
    name = PurePath(source.name.removesuffix(".gz"))
    return f"{name.stem.lstrip('-~')}_split{SAME_FORMAT.get(name.suffix.lower(), '.csv')}"


def divided(source: Source, given: Mapping[str, Any]) -> Outcome:
    file = ts.open_table(source.file(), **reading_for(source, given))
    planned = {"test": given["test"].plan} if _has_plan(given) else {}
    parts = ts.split(file.frame, **{**given, **planned})
    added = {str(name): column for name, column in parts.to_frame().items()}
    content = file.to_bytes(output_name(source), added)
    return Outcome(parts, ts.audit(file.frame.assign(**added), **audit_keywords(given)), content)


def audited(source: Source, given: Mapping[str, Any]) -> ts.Audit:
    return ts.audit(ts.read_table(source.file(), **reading_for(source, given)), **given)


def _has_plan(given: Mapping[str, Any]) -> bool:
    return not isinstance(given.get("test", 0.0), float)


def split_recipe(source: Source, given: Mapping[str, Any]) -> Recipe:
    output, checks, start = output_name(source), audit_keywords(given), Recipe()
    keywords = dict(given) | ({"manifest": "manifest.json"} if "id" in given else {})
    flags: dict[str, Any] = keywords | source.options | {"output": output}
    if _has_plan(given):
        start, keywords["test"], flags["plan"] = (
            flags.pop("test").recipe(save="plan.json"),
            Expression("plan"),
            "plan.json",
        )
    return (
        start
        + source.recipe("file = ts.open_table", reading_for(source, given))
        + Recipe(
            [
                python_call("parts = ts.split", Expression("file.frame"), **keywords),
                python_call("file.save", output, Expression("dict(parts.to_frame())")),
                python_call("audit = ts.audit", Expression("file.frame.join(parts.to_frame())"), **checks),
                'print(parts, audit, sep="\\n")',
            ],
            [command("split", source.path, **flags), command("audit", output, **checks, **_for_output(source))],
        )
    )


def _for_output(source: Source) -> dict[str, Any]:
    return {name: value for name, value in source.options.items() if name != "sheet"}


def audit_recipe(source: Source, given: Mapping[str, Any]) -> Recipe:
    return source.recipe("table = ts.read_table", reading_for(source, given)) + Recipe(
        [python_call("audit = ts.audit", Expression("table"), **given), "print(audit)"],
        [command("audit", source.path, **given, **source.options)],
    )


def show_split(outcome: Outcome, source: Source, given: Mapping[str, Any]) -> None:
    parts, document = outcome.split, describe(outcome.split)
    lead = drawing.lead_of(document)
    drawing.answer(lead.text)
    _verdict(outcome.audit)
    with st.container(horizontal=True):
        drawing.download("Table with partitions", output_name(source), outcome.table, type="primary")
        if parts.manifest:
            drawing.download("Manifest", "manifest.json", parts.manifest.to_json)
    if not parts.manifest:
        st.caption("Choose a row id to get a manifest, which locks the test set.")
    seed = "" if parts.rng is None else f", with seed {parts.rng}"
    methods = f"The data were split with testsize {ts.__version__}{seed}. {parts.statement} {lead.text}"
    drawing.tabs(
        "split.tab",
        {
            "Split": lambda: drawing.show(drawing.body_of(document)),
            "Audit": lambda: drawing.show(drawing.body_of(describe(outcome.audit))),
            "Methods and code": lambda: drawing.reproduction(
                f"{methods} {_audit_methods(outcome.audit)}", split_recipe(source, given)
            ),
        },
    )


def show_audit(audit: ts.Audit, source: Source, given: Mapping[str, Any]) -> None:
    _verdict(audit)
    drawing.download_result("Audit", "audit.html", audit, type="primary")
    drawing.tabs(
        "audit.tab",
        {
            "Audit": lambda: drawing.show(drawing.body_of(describe(audit))),
            "Methods and code": lambda: drawing.reproduction(_audit_methods(audit), audit_recipe(source, given)),
        },
    )


def _verdict(audit: ts.Audit) -> None:
    text = escaped(f"Audit: {drawing.lead_of(describe(audit)).text}")
    if not audit.ok:
        st.error(text, icon=":material/error:")
    elif audit.warnings:
        st.warning(
            f"{text} Read its {'warning' if len(audit.warnings) == 1 else 'warnings'}.", icon=":material/warning:"
        )
    else:
        st.success(text, icon=":material/check_circle:")


def _audit_methods(audit: ts.Audit) -> str:
    found = " ".join(leak.message for leak in audit.leaks) or "It found no leak."
    return f"An audit with testsize checked for {listed(audit.checked, most=20)}. {found}"
