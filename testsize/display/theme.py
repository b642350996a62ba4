"""The look that every figure shares, and users' text made safe to put in one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from testsize.display.document import visible

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# From Okabe and Ito's colour-blind safe set, without its black and yellow, which vanish on a dark or a light page.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("solid", "dash", "dashdot", "longdash", "dot", "longdashdot")
SYMBOLS = ("square", "circle", "triangle-up", "triangle-down", "x", "star")
WIDEST = 40  # characters that fit across a figure on a phone
NEUTRAL = "#777777"  # text and reference lines: a contrast above 4 on both white and near black
CONFIG = {"displaylogo": False, "responsive": True, "modeBarButtons": [["toImage", "resetScale2d"]]}

_AXIS = {
    "automargin": True,
    "gridcolor": "rgba(128,128,128,0.18)",
    "linecolor": NEUTRAL,
    "showline": True,
    "tickcolor": NEUTRAL,
    "ticks": "outside",
    "title": {"standoff": 10},
    "zeroline": False,
}
TEMPLATE = {
    "layout": {
        "autotypenumbers": "strict",  # sites called "007" and "7" are labels, not one number
        "colorway": PALETTE,
        "font": {"family": "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif", "size": 13, "color": NEUTRAL},
        "hoverlabel": {"namelength": -1},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "margin": {"l": 10, "r": 20, "t": 30, "b": 10},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
_ENTITIES = {ord(mark): f"&#{ord(mark)};" for mark in "&<>${"}


def figure(**layout: Any) -> Figure:
    """An empty figure in the shared look. Keywords go to its layout, as `xaxis_title="Risk"` does."""
    from plotly.graph_objects import Figure

    return Figure(layout={"template": TEMPLATE, "height": 400}).update_layout(**layout)


def colour(place: int, opacity: float = 1.0) -> str:
    """The colour of a figure's nth series. A band takes its line's colour at a low opacity.

    >>> colour(0, 0.2)
    'rgba(0,114,178,0.2)'
    """
    red, green, blue = bytes.fromhex(PALETTE[place % len(PALETTE)][1:])
    return f"rgba({red},{green},{blue},{opacity:g})"


def label(text: object) -> str:
    """A user's text, which plotly will show as it is: not as tags, entities, `%{...}` templates or `$` maths.

    >>> label("<b>%{x}")
    '&#60;b&#62;%&#123;x}'
    """
    return visible(str(text)).translate(_ENTITIES)


def shortened(name: str, most: int) -> str:
    """Names of one family differ at their ends, so both ends are kept.

    >>> shortened("University Hospital North", 16)
    'Univers…al North'
    """
    return name if len(name) <= most else f"{name[: (most - 1) // 2]}…{name[-(most // 2) :]}"


def legend_name(name: str) -> str:
    return label(shortened(name, WIDEST - 8))  # its symbol takes the rest


def mark(
    drawing: Figure, x: float, y: float, series: int = 1, name: str = "", symbol: str = "circle", **text: Any
) -> Figure:
    """A point that stands out, such as the plan. Further keywords are plotly's `text` and `textposition`."""
    return drawing.add_scatter(
        x=[x],
        y=[y],
        mode="markers+text",
        marker={"size": 12, "color": colour(series), "symbol": symbol, "line": {"color": "white", "width": 1.5}},
        textfont={"color": colour(series)},
        name=name,
        showlegend=bool(name),
        hoverinfo="skip",
        cliponaxis=False,
        **text,
    )


def dash(place: int) -> str:
    """The pattern of a figure's nth line, so that lines differ in print too."""
    return DASHES[place % len(DASHES)]
