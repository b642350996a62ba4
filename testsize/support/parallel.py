"""Long Python work, shared out through joblib."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from testsize.support.progress import tracked

Item = TypeVar("Item")
Found = TypeVar("Found")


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
