# SPDX-License-Identifier: GPL-2.0
"""A queue for the right to run a guest, shared by every checkout that uses the cache."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from .plan import CACHE

SLOTS = 2


@contextmanager
def slots(wanted: int) -> Iterator[None]:
    """Only the head of the queue collects slots, so two collectors cannot deadlock."""
    if not wanted:
        yield
        return
    with ExitStack() as files:
        free = [files.enter_context(open(CACHE / f"slot{n}.lock", "w")) for n in range(SLOTS)]
        with open(CACHE / "queue.lock", "w") as queue:
            fcntl.flock(queue, fcntl.LOCK_EX)
            while SLOTS - len(free) < wanted:
                with suppress(BlockingIOError):
                    fcntl.flock(free[0], fcntl.LOCK_EX | fcntl.LOCK_NB)
                    free.pop(0)
                    continue
                free.append(free.pop(0))
                time.sleep(0.05)
        yield
