"""Shuffled rows reach their clusters at random. With many clusters, most of a pass is then spent waiting for memory."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from testsize.kernels import kernel
from testsize.support.arrays import Ints

AHEAD = np.uint64(24)  # rows, which take about as long as a read from main memory


def prefetch(table: Any, line: Any) -> None:
    """Have the processor start to fetch a line of a table. It reads nothing, so any line is safe to ask for."""


@overload(prefetch)  # type: ignore[untyped-decorator]
def _compiled_prefetch(table: Any, line: Any) -> Any:
    def both_ends(table: Any, line: Any) -> None:
        start = table.ctypes.data + np.uint64(line) * np.uint64(table.strides[0])
        _hint(start)
        if table.ndim > 1:
            _hint(start + np.uint64(table.strides[0] - 1))

    return both_ends


@intrinsic  # type: ignore[untyped-decorator]
def _hint(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, whole = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, whole, whole, whole])
        writing, keeping, data = whole(1), whole(3), whole(1)
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), writing, keeping, data])

    return numba.void(numba.uintp), emit


@kernel
def coming(lines: NDArray[Any], row: Any) -> Any:
    """The line of a later row, to prefetch."""
    return lines[min(row + AHEAD, np.uint64(len(lines) - 1))]


@kernel
def gather(values: NDArray[Any], rows: Ints, found: NDArray[Any]) -> None:
    """found[:] = values[rows]"""
    for place in range(np.uint64(len(rows))):
        prefetch(values, coming(rows, place + AHEAD + AHEAD))
        found[place] = values[np.uint64(rows[place])]
