"""The vertical axis of a figure that has a named row for each site, subgroup or model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from testsize.display.theme import WIDEST, label, shortened

BESIDE = 16  # characters; a longer name beside its row would leave a phone too little room for the row itself
TEXT, LINE, GAP = 18, 11, 15  # pixels: for a name above its row, for each line of a row, and between rows


@dataclass(frozen=True)
class Rows:
    """`names` holds each row's name by its place, and places are about 1 apart. A row has one of `lines` a model."""

    names: Mapping[float, str]
    lines: int = 1

    @property
    def names_above(self) -> bool:
        return max(map(len, self.names.values())) > BESIDE

    @property
    def _pitch(self) -> int:
        return TEXT * self.names_above + LINE * self.lines + GAP

    @property
    def _range(self) -> tuple[float, float]:
        return max(self.names) + 0.6, -0.6 - self.names_above * TEXT / self._pitch

    @property
    def height(self) -> int:
        """In pixels."""
        bottom, top = self._range
        return round(self._pitch * (bottom - top))

    def shift(self, line: int) -> float:
        """How far one of a row's lines is from the row's place."""
        return (line - (self.lines - 1) / 2) * LINE / self._pitch

    @property
    def axis(self) -> dict[str, Any]:
        lift = self.names_above * (LINE * self.lines + TEXT) / 2 / self._pitch
        return {
            "tickvals": [place - lift for place in self.names],
            "ticktext": [label(shortened(name, WIDEST)) for name in self.names.values()],
            "ticklabelposition": "inside" if self.names_above else "outside",
            "ticklabeloverflow": "allow",
            "ticksuffix": " ",
            "range": self._range,
            "showgrid": False,
            "showline": False,
            "ticks": "",
        }
