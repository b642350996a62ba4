"""Compiled loops over plain arrays. They trust their arguments, and know nothing of intervals."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Resamples are worked on this many at a time, one in each vector lane.
LANES = 64


def kernel(function: Function) -> Function:
    """Compile on first use. Kernels release the GIL and start no threads, so they survive both threads and forks."""
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # With no writable folder, each process compiles for itself.
        compiled.enable_caching()
    return cast(Function, compiled)
