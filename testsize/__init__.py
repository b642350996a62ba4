"""Size a test set, and put cluster-aware intervals on a prediction model's results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from testsize.errors import InputError, UndefinedMetricError

if TYPE_CHECKING:
    from testsize.example_data import example as example
    from testsize.intervals.api import compare as compare
    from testsize.intervals.api import interval as interval
    from testsize.intervals.result import Comparison as Comparison
    from testsize.intervals.result import Interval as Interval
    from testsize.progress import watch_progress as watch_progress
    from testsize.tables import read_table as read_table

__version__ = "0.1.0"

# Names load on first use, which keeps `import testsize` and `testsize --help` instant.
_HOMES = {
    "Comparison": "intervals.result",
    "Interval": "intervals.result",
    "compare": "intervals.api",
    "example": "example_data",
    "interval": "intervals.api",
    "read_table": "tables",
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
