"""Documents as HTML: a whole page that opens offline, or a fragment for a notebook."""

from functools import cache

import jinja2

from testsize import __version__
from testsize.display.alignment import columns_of
from testsize.display.document import Document, Figure, visible
from testsize.display.theme import CONFIG


def as_page(document: Document) -> str:
    """One file. It carries plotly.js only if it has figures."""
    plotly_js = ""
    if any(isinstance(block, Figure) for block in document.blocks):
        from plotly.offline import get_plotlyjs

        plotly_js = get_plotlyjs()
    page = _templates().get_template("page.html")
    return page.render(document=document, plotly_js=plotly_js, config=CONFIG, version=__version__)


def as_fragment(document: Document) -> str:
    """No scripts and no figures. Its styles reach only its own elements, and it takes the notebook's colours."""
    return _templates().get_template("fragment.html").render(document=document.without_figures())


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("testsize.display"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(visible=visible, columns_of=columns_of, kind=lambda block: type(block).__name__)
    return templates
