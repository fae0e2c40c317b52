# SPDX-License-Identifier: GPL-2.0
"""The points that the benchmark measures."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

FLAT_BASE = 100
FLAT_LIMIT = 1.5
TARGET_KERNEL = "6.12"
# Level with stock: the same point differs by up to 4% between boots.
LEVEL = 0.95


@dataclass(frozen=True)
class Point:
    scenario: str
    n: int
    samples: int = 1
    ratio: float = LEVEL
    flat: bool = False
    most: float = math.inf

    @property
    def sample(self) -> str:
        """What cmbench runs. SCENARIO.FIGURE is one of several figures of one run."""
        return f"{self.scenario.partition('.')[0]}:{self.n}"

    @property
    def cpus(self) -> int:
        return 2 if self.scenario == "poller" else 1

    def target(self, kernel: str) -> float:
        return self.ratio if kernel == TARGET_KERNEL else LEVEL


def read_plan() -> list[Point]:
    points = []
    for line in Path(__file__).with_name("points").read_text().splitlines():
        if not line.startswith("#"):
            scenario, n, samples, target = line.split()
            point = Point(scenario, int(n), int(samples), flat=target == "flat")
            if target.startswith("<"):
                point = replace(point, most=float(target[1:]))
            elif target not in ("-", "flat"):
                point = replace(point, ratio=float(target))
            points.append(point)
    return points


def select(words: list[str], samples: int | None) -> list[Point]:
    """A word is SCENARIO:N, or SCENARIO for every N that the plan has. No words: all."""
    plan = read_plan()
    chosen = [] if words else plan
    for word in words:
        scenario, colon, n = word.partition(":")
        planned = [p for p in plan if scenario in (p.scenario, p.scenario.partition(".")[0])]
        if not planned:
            known = " ".join(dict.fromkeys(point.scenario for point in plan))
            raise ValueError(f"no scenario is called {scenario!r}; there are: {known}")
        if not colon:
            chosen += planned
        elif n.isdecimal() and int(n) > 0:
            chosen += ([p for p in planned if p.n == int(n)]
                       or [Point(p.scenario, int(n)) for p in planned])
        else:
            raise ValueError(f"N must be a positive number in {word!r}")
    return [replace(p, samples=samples or p.samples) for p in dict.fromkeys(chosen)]
