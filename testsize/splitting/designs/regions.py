"""The design that holds out blocks of space, with a buffer around them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from testsize.inputs.cells import Column, Conventions
from testsize.inputs.roles.numbers import read_numbers
from testsize.splitting.columns.keys import complete, id_groups
from testsize.splitting.columns.units import Grouping
from testsize.splitting.designs.balance import Balanced, Cut
from testsize.splitting.sizes import Size
from testsize.support.arrays import Flags, Floats
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import plain_number

EARTH_RADIUS = 6371.0088  # the mean, in km


@dataclass(frozen=True)
class Space:
    blocks: Grouping
    points: Floats
    reach: float  # the buffer, as a straight line between points


def read_space(table: pd.DataFrame, names: Sequence[str], block_size: float, buffer: float, *, degrees: bool) -> Space:
    """Square blocks on a grid that starts at the lowest coordinates."""
    if len(names) != 2:
        raise InputError(
            Option("coordinates"),
            " must name two columns: x and y or, with ",
            Option("degrees"),
            ", longitude and latitude.",
        )
    columns = (Column.of(str(name), complete(table, name, "coordinates"), Conventions()) for name in names)
    x, y = (read_numbers(column).floats() for column in columns)
    points, reach, widths = np.column_stack([x, y]), buffer, np.full(len(x), block_size)
    if degrees and (np.abs(y).max() > 90 or np.abs(x).max() > 360):
        raise InputError(
            "With ",
            Option("degrees"),
            ", ",
            Option("coordinates"),
            f" are longitude and then latitude, but {names[0]!r} reaches {np.abs(x).max():g} and {names[1]!r} "
            f"{np.abs(y).max():g}. Swap them, or leave out ",
            Option("degrees"),
            ".",
        )
    height = np.degrees(block_size / EARTH_RADIUS) if degrees else block_size
    north = np.floor((y - y.min()) / height)
    if degrees:
        # Meridians close in toward the poles, so each band of latitude has its own width in degrees.
        widths = height / np.cos(np.radians(np.minimum(y.min() + (north + 0.5) * height, 90)))
        longitude, latitude = np.radians(x), np.radians(y)
        ring = np.cos(latitude)
        points = EARTH_RADIUS * np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
        reach = 2 * EARTH_RADIUS * np.sin(min(buffer / EARTH_RADIUS, np.pi) / 2)
    cells = pd.DataFrame({"east": np.floor((x - x.min()) / widths), "north": north}).clip(upper=2**62).astype(int)
    blocks = id_groups(cells, ["east", "north"], "coordinates")
    if len(blocks) == 1:
        raise InputError(
            Option("block_size", plain_number(block_size)),
            f" puts every row in one block: {names[0]!r} spans {np.ptp(x):g} and {names[1]!r} {np.ptp(y):g}. Give a "
            "smaller size or, for longitude and latitude with sizes in km, ",
            Option("degrees"),
            ".",
        )
    return Space(Grouping(["block"], blocks), points, reach)


@dataclass(frozen=True)
class Regions:
    blocks: Balanced
    space: Space

    def hold_out(self, active: Flags, size: Size, spare: int = 1, *, explain: bool = False) -> Cut:
        return self._buffered(self.blocks.hold_out(active, size, spare, explain=explain))

    def folds(self, active: Flags, count: int, repeats: int = 1, *, beside_test: bool = False) -> list[Cut]:
        return [self._buffered(cut) for cut in self.blocks.folds(active, count, repeats, beside_test=beside_test)]

    def _buffered(self, cut: Cut) -> Cut:
        """Exclude the training rows that lie within the buffer of a held-out row."""
        if not self.space.reach:
            return cut
        from scipy.spatial import KDTree

        held = KDTree(np.unique(self.space.points[cut.held], axis=0))
        distances = held.query(self.space.points[cut.rest], distance_upper_bound=self.space.reach * 1.001)[0]
        rest = cut.rest.copy()
        rest[cut.rest] = distances > self.space.reach
        if not rest.any():
            farthest = held.query(self.space.points[cut.rest])[0].max()
            raise InputError(
                f"The buffer leaves no rows to train on: none is more than {farthest:.3g} from a held-out row. "
                "Give a smaller ",
                Option("buffer"),
                ", or a larger ",
                Option("block_size"),
                ".",
            )
        return replace(cut, rest=rest, lost={"buffer": int(cut.rest.sum() - rest.sum())})
