"""Size a test set, and put cluster-aware intervals on a prediction model's results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from testsize.errors import InputError, UndefinedMetricError

if TYPE_CHECKING:
    from testsize.display.figures.planning import plot_assurance as plot_assurance
    from testsize.display.figures.planning import plot_plan as plot_plan
    from testsize.display.figures.planning import plot_tradeoff as plot_tradeoff
    from testsize.evaluation.evaluate import evaluate as evaluate
    from testsize.evaluation.report import Report as Report
    from testsize.evaluation.suggestions import suggest_columns as suggest_columns
    from testsize.example_data import example as example
    from testsize.intervals.api import compare as compare
    from testsize.intervals.api import interval as interval
    from testsize.intervals.api import new_site as new_site
    from testsize.intervals.result import Comparison as Comparison
    from testsize.intervals.result import Interval as Interval
    from testsize.intervals.result import Undefined as Undefined
    from testsize.intervals.sites import NewSite as NewSite
    from testsize.planning import Assurance as Assurance
    from testsize.planning import Plan as Plan
    from testsize.planning import UnreachableError as UnreachableError
    from testsize.planning import chance_of_dividing as chance_of_dividing
    from testsize.planning import chance_of_few_events as chance_of_few_events
    from testsize.planning import load_plan as load_plan
    from testsize.planning import one_case_shift as one_case_shift
    from testsize.planning import plan as plan
    from testsize.planning import selection_optimism as selection_optimism
    from testsize.progress import watch_progress as watch_progress
    from testsize.splitting import Audit as Audit
    from testsize.splitting import Split as Split
    from testsize.splitting import audit as audit
    from testsize.splitting import split as split
    from testsize.tables import open_table as open_table
    from testsize.tables import read_table as read_table

__version__ = "0.1.0"

# Names load on first use, which keeps `import testsize` and `testsize --help` instant.
_HOMES = {
    "Assurance": "planning",
    "Audit": "splitting",
    "Comparison": "intervals.result",
    "Interval": "intervals.result",
    "NewSite": "intervals.sites",
    "Plan": "planning",
    "Report": "evaluation.report",
    "Split": "splitting",
    "Undefined": "intervals.result",
    "UnreachableError": "planning",
    "audit": "splitting",
    "chance_of_dividing": "planning",
    "chance_of_few_events": "planning",
    "compare": "intervals.api",
    "evaluate": "evaluation.evaluate",
    "example": "example_data",
    "interval": "intervals.api",
    "load_plan": "planning",
    "new_site": "intervals.api",
    "one_case_shift": "planning",
    "open_table": "tables",
    "plan": "planning",
    "plot_assurance": "display.figures.planning",
    "plot_plan": "display.figures.planning",
    "plot_tradeoff": "display.figures.planning",
    "read_table": "tables",
    "selection_optimism": "planning",
    "split": "splitting",
    "suggest_columns": "evaluation.suggestions",
    "watch_progress": "progress",
}
__all__ = ["InputError", "UndefinedMetricError"]
__all__ += sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'testsize' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"testsize.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
