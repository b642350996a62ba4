"""Worked examples, each written as its link. Their figures are illustrations."""

from typing import NamedTuple


class Preset(NamedTuple):
    story: str
    link: str


_END = "&confidence_level=0.95&method=auto&v=1"
PRESETS = {
    "Multi-site omics": Preset(
        "A risk model must hold up at new hospitals, with three aliquots from each donor.",
        "question=validate&who=sites&basis=stated&solve=size&unit=donor"
        "&margin_auc=0.05&margin_calibration_slope=0.2&margin_oe_ratio=0.15&auc=0.8&prevalence=0.3"
        "&clusters_per_site=60&site_icc=0.005&cluster_size=3&icc=0.6&cluster_label=no&available_sites=40" + _END,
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
    "Single-cell donors": Preset(
        "A model scores cells, but the diagnosis is the donor's, and each donor gives about 2,000 cells.",
        "question=estimate&who=clusters&basis=stated&solve=size&unit=donor&metric=auc&margin=0.05"
        "&expected=0.85&prevalence=0.5&cluster_size=2000&icc=0.3&cluster_size_cv=0.6&cluster_label=yes"
        "&available_clusters=240" + _END,
    ),
    "Grouped questions": Preset(
        "A benchmark asks five questions about each passage.",
        "question=estimate&who=clusters&basis=stated&solve=size&unit=passage&metric=accuracy&margin=0.02"
        "&expected=0.75&cluster_size=5&icc=0.2&cluster_size_cv=0.4&cluster_label=no&available_clusters=3000" + _END,
    ),
}
