# SPDX-License-Identifier: GPL-2.0
"""Measure kcma and stock, and report the ratios. `make bench` runs this."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor

from rig.build import BuildError
from rig.plan import KERNELS, TREE
from rig.slots import SLOTS

from . import report
from .measure import Subject, units
from .plan import TARGET_KERNEL, Point, select

REPORTS = TREE / "build/bench"
DEFAULT_KERNELS = [TARGET_KERNEL, KERNELS[-1]]
MODULES = ["stock", "kcma"]


def compare(subjects: dict[tuple[str, str], Subject], points: list[Point], repeats: int) -> int:
    """Returns the number of targets missed."""
    missed = 0
    with ThreadPoolExecutor(SLOTS) as pool:
        jobs = {key: pool.submit(subject.measure, points) for key, subject in subjects.items()}
    figures = {key: job.result() for key, job in jobs.items()}
    for kernel in dict.fromkeys(kernel for kernel, _ in subjects):
        stock = figures.get((kernel, "stock")) or Subject(kernel, "stock", repeats).stored()
        ours = figures.get((kernel, "kcma"), {})
        tables = report.tables(kernel, points, units(), stock, ours)
        print(f"\n{tables}")
        missed += tables.count(report.MISSED)
        (REPORTS / f"{kernel}.md").write_text(tables)
        report.plot(REPORTS / f"{kernel}.svg", kernel, points, stock, ours)
    print(f"{missed} targets missed. The tables and plots are in {REPORTS.relative_to(TREE)}/")
    return missed


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--kernel", choices=KERNELS)
    parser.add_argument("--modules", choices=MODULES)
    parser.add_argument("--samples", type=positive, help="instead of each point's own number")
    parser.add_argument("--repeats", type=positive, default=500)
    parser.add_argument("--profile", action="store_true", help="one point, by module and symbol")
    parser.add_argument("points", nargs="*", metavar="SCENARIO[:N]")
    arguments = parser.parse_args()
    try:
        points = select(arguments.points, arguments.samples)
    except ValueError as error:
        parser.error(str(error))
    if arguments.profile and len({point.sample for point in points}) != 1:
        parser.error("a profile is of one point, such as SCENARIO=cycle:100")

    subjects = {(kernel, modules): Subject(kernel, modules, arguments.repeats)
                for kernel in ([arguments.kernel] if arguments.kernel else DEFAULT_KERNELS)
                for modules in MODULES if arguments.modules in (None, modules)}
    try:
        for subject in subjects.values():
            subject.build()
    except BuildError as error:
        sys.exit(str(error))
    missed = 0
    if arguments.profile:
        for subject in subjects.values():
            print(subject.profile(points[0]))
    else:
        missed = compare(subjects, points, arguments.repeats)
    return bool(missed) or any(subject.failed for subject in subjects.values())


if __name__ == "__main__":
    sys.exit(main())
