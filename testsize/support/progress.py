"""Progress of long work, for whoever is watching."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Watcher = Callable[[str, float], None]
QUIET_SECONDS = 1.0
_terminal = threading.Lock()  # work within work must not draw over the first bar
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watch_progress(watcher: Watcher) -> Iterator[None]:
    """Within this block, long work reports to your function in place of drawing a bar in the terminal.

    Parameters
    ----------
    watcher
        It is called as `watcher(task, share_done)`, with the task in words and a share that rises to 1.

    Examples
    --------
    >>> import testsize as ts
    >>> shares = []
    >>> with ts.watch_progress(lambda task, share_done: shares.append(share_done)):
    ...     found = ts.plan("accuracy", expected=0.90, margin=0.02).assure(200, rng=0)
    >>> shares[-1]
    1.0
    """
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def tracked(items: Iterable[Item], total: int, task: str) -> Iterator[Item]:
    """`items`, with a bar on a terminal's standard error once the work has lasted a second."""
    watcher, started, remaining = _watcher.get(), time.monotonic(), iter(items)
    for done, item in enumerate(remaining, start=1):
        yield item
        if watcher:
            watcher(task, done / total)
        elif time.monotonic() - started > QUIET_SECONDS and sys.stderr.isatty() and _terminal.acquire(blocking=False):
            from rich.console import Console
            from rich.progress import track

            try:
                yield from track(
                    remaining, task, total=total, completed=done, console=Console(stderr=True), transient=True
                )
            finally:
                _terminal.release()
