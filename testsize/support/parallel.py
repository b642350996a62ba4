"""Long work, shared out: through joblib if it runs in Python, and among threads if it is compiled."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from testsize.support.progress import tracked

Item = TypeVar("Item")
Found = TypeVar("Found")


def thread_count(n_jobs: int | None) -> int:
    """As joblib counts them, but with every core by default."""
    cores = os.cpu_count() or 1
    return cores if n_jobs is None else n_jobs if n_jobs > 0 else max(cores + 1 + n_jobs, 1)


def run_threads(work: Callable[[Item], Found], items: Sequence[Item], threads: int, task: str) -> list[Found]:
    """`work` on each item, in order. It gains only as far as it releases the GIL."""
    if threads == 1:
        return list(tracked(map(work, items), len(items), task))
    # A pool of its own for each call, because threads do not survive a fork.
    pool = ThreadPoolExecutor(threads)
    try:
        return list(tracked(pool.map(work, items), len(items), task))
    finally:
        pool.shutdown(cancel_futures=True)


def run_jobs(
    work: Callable[[Item], Found], items: Sequence[Item], n_jobs: int | None, task: str, prefer: str = "threads"
) -> list[Found]:
    """`work` on each item, in order: as `prefer` says, or on whatever back end `joblib.parallel_config` has chosen.

    Each item must carry its own seed, so that the number of workers cannot change a result.
    """
    import joblib

    try:
        pool = joblib.Parallel(n_jobs, prefer=prefer, return_as="generator")
    except ValueError:  # this back end gives all its results at once
        pool = joblib.Parallel(n_jobs, prefer=prefer)
    return list(tracked(pool(joblib.delayed(work)(item) for item in items), len(items), task))
