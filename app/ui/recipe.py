"""The Python and the commands that repeat a result. Pages pass the same keywords to the library, so all agree."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """The lines that repeat a result."""

    python: Sequence[str] = ()
    shell: Sequence[str] = ()

    def __add__(self, other: "Recipe") -> "Recipe":
        return Recipe([*self.python, *other.python], [*self.shell, *other.shell])
