"""Compiled loops over plain arrays. They trust their arguments, and know nothing of intervals."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import is_jitted

from testsize.support import arrays

Function = TypeVar("Function", bound=Callable[..., Any])

# Resamples are worked on this many at a time, one in each vector lane.
LANES = 64

# numba caches a kernel by its name, and renews it only when its own file changes. The options, constants and kernels of
# the files that it may import are compiled into it too, so its name ends in a checksum of them all.
_FILES = [Path(arrays.__file__), *sorted(Path(__file__).parent.rglob("[!.]*.py"))]
_CHECKSUM = zlib.crc32(b"".join(file.read_bytes() for file in _FILES))


def kernel(function: Function) -> Function:
    """Compile on first use. Kernels release the GIL and start no threads, so they survive both threads and forks."""
    return _compiled(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be taken in any order, and so in vector lanes."""
    return _compiled(function, fastmath={"reassoc", "contract"})


def _compiled(function: Function, fastmath: bool | set[str]) -> Function:
    function.__qualname__ += f"_{_CHECKSUM:08x}"
    jit = partial(numba.njit, function, nogil=True, error_model="numpy", fastmath=fastmath)
    try:
        compiled = jit(cache=True)
    except RuntimeError:  # With no writable folder, each process compiles for itself.
        compiled = jit()
    if is_jitted(compiled):
        return cast(Function, compiled)
    # NUMBA_DISABLE_JIT is set. Compiled code wraps whole numbers around and divides by zero without a word.
    return np.errstate(all="ignore")(function)


@contextmanager
def announcing_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if anything in this block has to be compiled, which later runs find cached."""

    class Listener(event.Listener):  # type: ignore[misc]
        on_start = staticmethod(lambda _: once())
        on_end = staticmethod(lambda _: None)

    once = cache(announce)
    with event.install_listener("numba:compile", Listener()):
        yield
