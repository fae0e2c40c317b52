# SPDX-License-Identifier: GPL-2.0
"""The benchmark's table and plot."""

import math
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .plan import FLAT_BASE, FLAT_LIMIT, Point

# Medians by scenario and N.
Figures = dict[tuple[str, int], float]

PLOT_COLUMNS = 4
MISSED = "**MISSED**"


def verdict(met: bool) -> str:
    return "met" if met else MISSED


def ratio_rows(kernel: str, points: list[Point], units: dict[str, str],
               stock: Figures, ours: Figures) -> Iterator[str]:
    yield "| Scenario | N | Unit | Stock | kcma | Ratio | Target | |"
    yield "|---|--:|---|--:|--:|--:|--:|---|"
    for point in points:
        theirs, mine = (figures.get((point.scenario, point.n)) for figures in (stock, ours))
        cells = ["" if figure is None else f"{figure:,.0f}" for figure in (theirs, mine)]
        least = point.target(kernel)
        target = f"{least:g}" + (f", under {point.most:g}" if point.most < math.inf else "")
        if theirs is not None and mine is not None:
            cells += [f"{theirs / mine:.2f}" if mine else "", target,
                      verdict(theirs >= mine * least and mine < point.most)]
        elif point.flat or (theirs is None and mine is None):
            continue
        else:
            cells += ["", target, ""]
        yield (f"| {point.scenario:22} | {point.n:7,} | {units[point.scenario]:12} | "
               + "{:>10} | {:>10} | {:>7} | {:>4} | {} |".format(*cells))


def growth_rows(points: list[Point], ours: Figures) -> Iterator[str]:
    yield f"| Scenario | N | kcma at {FLAT_BASE} | kcma at N | Growth | Limit | |"
    yield "|---|--:|--:|--:|--:|--:|---|"
    for point in points:
        base, large = ours[point.scenario, FLAT_BASE], ours[point.scenario, point.n]
        yield (f"| {point.scenario:16} | {point.n:7,} | {base:10,.0f} | {large:10,.0f} | "
               f"{large / base:6.2f} | {FLAT_LIMIT} | {verdict(large / base <= FLAT_LIMIT)} |")


def tables(kernel: str, points: list[Point], units: dict[str, str],
           stock: Figures, ours: Figures) -> str:
    lines = [f"## Linux {kernel}", "", *ratio_rows(kernel, points, units, stock, ours), ""]
    flat = [p for p in points
            if p.flat and {(p.scenario, FLAT_BASE), (p.scenario, p.n)} <= ours.keys()]
    if flat:
        lines += [*growth_rows(flat, ours), ""]
    return "\n".join(lines)


def plot(path: Path, kernel: str, points: list[Point], stock: Figures, ours: Figures) -> None:
    """One panel for each scenario that was measured at three sizes or more."""
    panels = []
    for scenario in dict.fromkeys(point.scenario for point in points):
        sizes = sorted(point.n for point in points if point.scenario == scenario)
        curves = {
            style: [f"{n} {figures[scenario, n]}" for n in sizes if (scenario, n) in figures]
            for style, figures in (("lc '#d55e00' pt 5 title 'stock'", stock),
                                   ("lc '#0072b2' pt 7 title 'kcma'", ours))
        }
        curves = {style: rows for style, rows in curves.items() if rows}
        if len(sizes) >= 3 and curves:
            panels.append("\n".join([
                f"set title '{scenario}'",
                "plot " + ", ".join(f"'-' with linespoints lw 2 ps 0.6 {s}" for s in curves),
                *(line for rows in curves.values() for line in (*rows, "e")),
            ]))
    if not panels:
        return
    rows = math.ceil(len(panels) / PLOT_COLUMNS)
    script = f"""
        set terminal svg size {300 * PLOT_COLUMNS},{240 * rows + 40} background 'white'
        set multiplot layout {rows},{PLOT_COLUMNS} \
            title 'Guest instructions per operation against N, Linux {kernel}'
        set logscale xy
        set format xy '%.0s%c'
        set xrange [70:140000]
        set grid
        set key top left reverse Left samplen 2
    """ + "\n".join(panels) + "\nunset multiplot\n"
    path.write_bytes(subprocess.check_output(["gnuplot"], input=script.encode()))
