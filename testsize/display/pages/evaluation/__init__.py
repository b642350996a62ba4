"""A report as a document."""

from testsize.display.pages.evaluation.overview import describe, figures
from testsize.display.pages.evaluation.paragraph import methods

__all__ = ["describe", "figures", "methods"]
