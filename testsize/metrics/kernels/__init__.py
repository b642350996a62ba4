"""Compiled loops over plain arrays. They trust their arguments, and know nothing of intervals."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Resamples are worked on this many at a time, one in each vector lane.
LANES = 64


def kernel(function: Function) -> Function:
    """Compile on first use. Kernels release the GIL and start no threads, so they survive both threads and forks."""
    if numba.config.DISABLE_JIT:  # compiled code wraps whole numbers around and divides by zero without a word
        return np.errstate(all="ignore")(function)
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # With no writable folder, each process compiles for itself.
        compiled.enable_caching()
    return cast(Function, compiled)


@contextmanager
def announcing_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if anything in this block has to be compiled, which later runs find cached."""

    class Listener(event.Listener):  # type: ignore[misc]
        on_start = staticmethod(lambda _: once())
        on_end = staticmethod(lambda _: None)

    once = cache(announce)
    with event.install_listener("numba:compile", Listener()):
        yield
