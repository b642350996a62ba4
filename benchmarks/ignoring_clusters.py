"""The README's picture: the same simulated studies, analysed with rows and with donors as the unit.

python -m benchmarks.ignoring_clusters
"""

from pathlib import Path

import numpy as np
from plotly.subplots import make_subplots
from scipy.special import ndtri

import testsize as ts

PICTURE = Path(__file__).parents[1] / "docs" / "ignoring-clusters.png"
DONORS, SAMPLES, PREVALENCE, TRUE_AUC = 100, 10, 0.3, 0.8
SHARED = 0.5  # the part of a score's variance, within a class, that belongs to the donor
STUDIES, DRAWN = 4000, 50
WIDTH, HEIGHT = 880, 250
HELD, MISSED, INK = "#7FA6C9", "#C43C00", "#1F2328"


def simulate(studies, seed=0):
    """The studies' 95% limits with rows as the unit, and then with donors, each in order of the estimated AUC."""
    random, donor = np.random.default_rng(seed), np.repeat(np.arange(DONORS), SAMPLES)
    separation = np.sqrt(2) * ndtri(TRUE_AUC)  # between two normal classes of unit variance
    estimates, limits = np.empty(studies), np.empty((2, studies, 2))
    for study in range(studies):
        y = (random.random(DONORS) < PREVALENCE)[donor]
        noise = np.sqrt(SHARED) * random.normal(size=DONORS)[donor] + np.sqrt(1 - SHARED) * random.normal(size=len(y))
        for place, cluster in enumerate((None, donor)):
            found = ts.interval("auc", y, separation * y + noise, cluster=cluster)
            estimates[study], limits[place, study] = found.estimate, (found.low, found.high)
    return limits[:, estimates.argsort()]


def holds_truth(limits):
    return (limits[..., 0] <= TRUE_AUC) & (limits[..., 1] >= TRUE_AUC)


def draw(limits):
    headings = [
        f"<b>{analysis}</b><br>{coverage:.0%} of the 95% intervals hold the true AUC"
        for analysis, coverage in zip(
            ("Counting samples as independent", "Counting donors, with testsize"),
            holds_truth(limits).mean(axis=1),
            strict=True,
        )
    ]
    figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.04, subplot_titles=headings)
    step = limits.shape[1] // DRAWN
    for column, drawn in enumerate(limits[:, step // 2 :: step], start=1):
        for name, held, colour, width in (("Holds the truth", True, HELD, 4), ("Misses it", False, MISSED, 5)):
            chosen = np.flatnonzero(holds_truth(drawn) == held)
            figure.add_scatter(
                x=np.repeat(chosen, 3),
                y=np.column_stack([drawn[chosen], np.full(len(chosen), np.nan)]).ravel(),  # a gap ends each line
                mode="lines",
                line={"color": colour, "width": width},
                name=name,
                showlegend=column == 1,
                row=1,
                col=column,
            )
    figure.add_hline(TRUE_AUC, line={"color": INK, "width": 1})
    figure.update_xaxes(visible=False, range=[-1, DRAWN])
    figure.update_yaxes(showgrid=False, tickvals=[0.7, TRUE_AUC, 0.9], ticktext=["0.7", f"True AUC {TRUE_AUC} ", "0.9"])
    caption = (
        f"{limits.shape[1]:,} simulated studies of {DONORS} donors with {SAMPLES} samples each. "
        f"One in {step} is drawn, in order of the estimate."
    )
    figure.add_annotation(text=caption, xref="paper", yref="paper", x=-0.11, y=0, yanchor="top", showarrow=False)
    # Its own white background keeps it readable on a dark page.
    return figure.update_layout(
        template="plotly_white",
        width=WIDTH,
        height=HEIGHT,
        margin={"l": 100, "r": 15, "t": 55, "b": 30},
        font={"color": INK, "size": 13},
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 0.02, "yanchor": "top"},
    )


def main():
    from benchmarks.browsing import chromium

    limits = simulate(STUDIES)
    with chromium() as browser:
        page = browser.new_page(device_scale_factor=2)
        page.set_content(draw(limits).to_html(config={"staticPlot": True}))
        page.locator(".plot-container .svg-container").screenshot(path=PICTURE)
    by_row, by_donor = holds_truth(limits).mean(axis=1)
    print(f"Coverage was {by_row:.1%} with rows as the unit, and {by_donor:.1%} with donors.")


if __name__ == "__main__":
    main()
