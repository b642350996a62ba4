"""A report as a document."""

from testsize.display.pages.evaluation.overview import describe
from testsize.display.pages.evaluation.paragraph import methods
from testsize.display.pages.evaluation.plots import figures

__all__ = ["describe", "figures", "methods"]
