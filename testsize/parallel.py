"""Long Python work, shared out through joblib."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from testsize.progress import tracked

Item = TypeVar("Item")
Found = TypeVar("Found")
JOBS_A_WORKER = 2


def run_jobs(work: Callable[[Item], Found], items: Sequence[Item], n_jobs: int | None, task: str) -> list[Found]:
    """`work` on each item, in order: on threads, or on whatever back end `joblib.parallel_config` has chosen.

    Each item must carry its own seed, so that the number of workers cannot change a result.
    """
    import joblib

    def results() -> Iterator[Found]:
        with joblib.Parallel(n_jobs, prefer="threads") as pool:
            # Waves keep progress and Ctrl-C prompt on back ends that cannot hand back results one by one.
            wave = JOBS_A_WORKER * max(joblib.effective_n_jobs(pool.n_jobs), 1)
            for start in range(0, len(items), wave):
                yield from pool(joblib.delayed(work)(item) for item in items[start : start + wave])

    return list(tracked(results(), len(items), task))
