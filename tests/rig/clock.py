# SPDX-License-Identifier: GPL-2.0
"""What a guest costs, in terms that hold when the host is busy with something else."""

import json
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from .plan import CACHE, Run

COSTS = CACHE / "costs.json"
TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


class Clock:
    """Follows the threads of some processes through the scheduler's statistics."""

    def __init__(self, processes: list[subprocess.Popen[bytes]]) -> None:
        self.processes = processes
        self.start = time.monotonic()
        self.running: dict[Path, float] = {}
        self.waiting: dict[Path, float] = {}
        self.children: dict[int, float] = {}

    def update(self) -> None:
        for process in self.processes:
            with suppress(OSError):
                status = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
                self.children[process.pid] = sum(map(int, status[13:15])) / TICKS_PER_SECOND
                for thread in Path(f"/proc/{process.pid}/task").iterdir():
                    running, waiting, _ = (thread / "schedstat").read_text().split()
                    self.running[thread] = int(running) / 1e9
                    self.waiting[thread] = int(waiting) / 1e9

    @property
    def wall(self) -> float:
        return time.monotonic() - self.start

    @property
    def cpu(self) -> float:
        return sum(self.running.values()) + sum(self.children.values())

    @property
    def unhindered(self) -> float:
        """Wall time, less the longest that any thread waited for a CPU."""
        return self.wall - max(self.waiting.values(), default=0)


def known_costs() -> dict[str, float]:
    return dict(json.loads(COSTS.read_text())) if COSTS.exists() else {}


def remember_costs(costs: dict[str, float]) -> None:
    partial = COSTS.with_suffix(f".{os.getpid()}")
    partial.write_text(json.dumps(known_costs() | costs, indent=0, sort_keys=True))
    partial.rename(COSTS)


def longest_first(runs: list[Run]) -> list[Run]:
    """Runs with two guests go together, so that a slot idles for them only once."""
    costs = known_costs()
    return sorted(runs, reverse=True, key=lambda run: (
        bool(run["peer"]), costs.get(run.label, int(run["timeout"]) * run.slowdown)))
