"""Size a test set, and put cluster-aware intervals on a prediction model's results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from testsize.errors import InputError, UndefinedMetricError

if TYPE_CHECKING:
    from testsize.example_data import example as example

__version__ = "0.1.0"

# Names load on first use, which keeps `import testsize` and `testsize --help` instant.
_HOMES = {
    "example": "example_data",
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
