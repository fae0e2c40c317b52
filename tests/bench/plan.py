# SPDX-License-Identifier: GPL-2.0
"""The points that the benchmark measures."""

from dataclasses import dataclass, replace
from pathlib import Path

FLAT_BASE = 100
FLAT_LIMIT = 1.5
TARGET_KERNEL = "6.12"


@dataclass(frozen=True)
class Point:
    scenario: str
    n: int
    samples: int = 1
    ratio: float = 1.0
    flat: bool = False

    def __str__(self) -> str:
        return f"{self.scenario}:{self.n}"

    def target(self, kernel: str) -> float:
        return self.ratio if kernel == TARGET_KERNEL else 1.0


def read_plan() -> list[Point]:
    points = []
    for line in Path(__file__).with_name("points").read_text().splitlines():
        if not line.startswith("#"):
            scenario, n, samples, target = line.split()
            ratio = 1.0 if target in ("-", "flat") else float(target)
            points.append(Point(scenario, int(n), int(samples), ratio, target == "flat"))
    return points


def select(words: list[str], samples: int | None) -> list[Point]:
    """A word is SCENARIO:N, or SCENARIO for every N that the plan has. No words: all."""
    plan = read_plan()
    chosen = [] if words else plan
    for word in words:
        scenario, colon, n = word.partition(":")
        planned = [point for point in plan if point.scenario == scenario]
        if not planned:
            known = " ".join(dict.fromkeys(point.scenario for point in plan))
            raise ValueError(f"no scenario is called {scenario!r}; there are: {known}")
        if not colon:
            chosen += planned
        elif n.isdecimal() and int(n) > 0:
            chosen += [p for p in planned if p.n == int(n)] or [Point(scenario, int(n))]
        else:
            raise ValueError(f"N must be a positive number in {word!r}")
    return [replace(p, samples=samples or p.samples) for p in dict.fromkeys(chosen)]
