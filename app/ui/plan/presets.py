"""Worked examples, each written as its link. Their figures are illustrations."""

from functools import cache
from typing import NamedTuple

import streamlit as st

from ui.choices import choices
from ui.plan import links
from ui.plan.address import load, state
from ui.plan.pilot import shows_example, use_example
from ui.plan.state import Draft


class Preset(NamedTuple):
    story: str
    link: str


_END = "&confidence_level=0.95&method=auto&v=1"
PRESETS = {
    "Simple": Preset(
        "A classifier is thought to be 90% accurate, and each case is independent.",
        "question=estimate&who=rows&basis=stated&solve=size&metric=accuracy&margin=0.02&expected=0.9" + _END,
    ),
    "Rare class": Preset(
        "A classifier for a 2% class must show that its precision is above 80%.",
        "question=bound&who=rows&basis=stated&solve=size&metric=ppv&bound=0.8&power=0.8"
        "&expected=0.9&prevalence=0.02&sensitivity=0.7&available_rows=40000" + _END,
    ),
    "Vendor comparison": Preset(
        "Two vendors' models, thought to be 92% and 88% accurate, run on the same cases.",
        "question=compare&who=rows&basis=stated&solve=size&metric=accuracy&aim=better&power=0.8"
        "&expected=0.92&expected_b=0.88&prevalence=0.25&paired=yes&disagreement=0.1&available_rows=3000" + _END,
    ),
    "Stopping early": Preset(
        "Labels are dear, so they come in four batches, and stop once the accuracy is shown to be above 85%.",
        "question=bound&who=rows&basis=stated&solve=size&metric=accuracy&bound=0.85&power=0.8&looks=4&expected=0.9"
        + _END,
    ),
    "Time to an event": Preset(
        "A model ranks patients by relapse within five years. The risk is 30%, and 40% are censored before then.",
        "question=estimate&who=rows&basis=stated&solve=size&metric=uno_c&margin=0.03"
        "&censoring=0.4&expected=0.75&prevalence=0.3" + _END,
    ),
    "Grouped questions": Preset(
        "A benchmark asks five questions about each passage.",
        "question=estimate&who=clusters&basis=stated&solve=size&unit=passage&metric=accuracy&margin=0.02"
        "&expected=0.75&cluster_size=5&icc=0.2&cluster_size_cv=0.4&cluster_label=no&available_clusters=3000" + _END,
    ),
    "Single-cell donors": Preset(
        "A model scores cells, but the diagnosis is the donor's, and each donor gives about 2,000 cells.",
        "question=estimate&who=clusters&basis=stated&solve=size&unit=donor&metric=auc&margin=0.05"
        "&expected=0.85&prevalence=0.5&cluster_size=2000&icc=0.3&cluster_size_cv=0.6&cluster_label=yes"
        "&available_clusters=240" + _END,
    ),
    "Multi-site omics": Preset(
        "A risk model must hold up at new hospitals, with three aliquots from each donor.",
        "question=validate&who=sites&basis=stated&solve=size&unit=donor"
        "&margin_auc=0.05&margin_calibration_slope=0.2&margin_oe_ratio=0.15&auc=0.8&prevalence=0.3"
        "&clusters_per_site=60&site_icc=0.005&cluster_size=3&icc=0.6&cluster_label=no&available_sites=40" + _END,
    ),
    "From a pilot": Preset(
        "Simulated results for 300 donors supply the AUC, the likeness and the rows per donor.",
        "question=estimate&who=clusters&basis=pilot&solve=size&unit=donor&metric=auc&margin=0.04" + _END,
    ),
}


@cache
def _opened(preset: Preset) -> Draft:
    return links.from_query(preset.link).state.draft


def start_from(preset: Preset) -> None:
    choices().opened.clear()  # the folds that the last plan opened
    load(Draft(_opened(preset).entered))
    if state().draft.piloted:
        use_example()


def offer_presets() -> None:
    draft = state().draft
    current = next((each for each in PRESETS.values() if _opened(each).answers == draft.answers), None)
    if draft.piloted and not shows_example():
        current = None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="presets"):
        st.caption("Examples:", width="content")
        for name, preset in PRESETS.items():
            st.button(
                name,
                help=preset.story,
                type="primary" if preset is current else "secondary",
                on_click=start_from,
                args=(preset,),
                key=f"preset.{name}",
            )
    # Always one caption, so that the inputs below stay still when a preset is first changed.
    st.caption(
        f"{current.story} Put in your own figures."
        if current
        else "Your own plan. This page's address is its link, and Back undoes a change."
    )
