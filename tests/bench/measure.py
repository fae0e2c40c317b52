# SPDX-License-Identifier: GPL-2.0
"""Take samples in a guest, and keep them for as long as nothing they depend on changes."""

import hashlib
import statistics
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from rig.guest import CM_MODULES
from rig.plan import CACHE, TREE, Run
from rig.runner import LOGS, Runner

from . import stacks
from .plan import Point
from .report import Figures

HERE = TREE / "tests/bench"
CMBENCH = TREE / "build/bench/cmbench"
MODULES = ("slow_handlers", "idle_clock")
GUEST = {"icount": "1", "memory": "4G", "timeout": "7200", "CMBENCH": str(CMBENCH)}


def units() -> dict[str, str]:
    lines = subprocess.check_output([CMBENCH, "--list"], text=True).splitlines()
    return {line.split()[0]: line.split()[1] for line in lines}


def parse_samples(text: str) -> dict[tuple[str, int], list[float]]:
    samples = defaultdict(list)
    for line in text.splitlines():
        scenario, n, figure = line.split()
        samples[scenario, int(n)].append(float(figure))
    return samples


class Subject:
    """One pair of modules on one kernel."""

    def __init__(self, kernel: str, modules: str, repeats: int) -> None:
        settings = {"kernel": kernel, "modules": modules, "REPEATS": str(repeats)}
        self.run = Run(HERE / "guest.sh", GUEST | settings)
        self.logs = LOGS / f"bench-{kernel}-{modules}"
        self.failed = False

    def build(self) -> None:
        Runner([self.run], verbose=False, interactive=False).builder.build(self.run)

    def store(self) -> Path:
        run = self.run
        inputs = [CMBENCH, run.script, CACHE / run["kernel"] / "vmlinux",
                  *(TREE / f"tests/modules/{name}/{name}.c" for name in MODULES)]
        if run["modules"] == "kcma":
            inputs += [run.build / place / f"{name}.ko" for name, place in CM_MODULES.items()]
        digest = hashlib.sha256(run.variables["REPEATS"].encode())
        for path in inputs:
            digest.update(path.read_bytes())
        path = CACHE / "bench" / f"{run['kernel']}-{run['modules']}-{digest.hexdigest()[:16]}"
        path.parent.mkdir(exist_ok=True)
        path.touch()
        return path

    def boot(self, samples: list[str], **settings: str) -> str:
        """Returns the guest's figures, one to a line."""
        run = Run(self.run.script, self.run.settings | settings | {"SAMPLES": " ".join(samples)})
        figures = self.logs / "figures"
        print(f"taking {len(samples)} samples into {figures.relative_to(TREE)}", flush=True)
        runner = Runner([run], verbose=False, interactive=False)
        failures = runner.boot(run, run["modules"], self.logs).failures
        self.failed |= bool(failures)
        print(f"{self.logs.name}: {runner.seconds[run.label]:.0f} s", *failures, sep="\n  ")
        return figures.read_text() if figures.exists() else ""

    def measure(self, points: list[Point]) -> Figures:
        store = self.store()
        known = store.read_text()
        taken = parse_samples(known)
        # Stock skips the flat points, which leave a grown neighbour table for later ones to walk.
        wanted = sorted((p for p in points if not (p.flat and self.run["modules"] == "stock")),
                        key=lambda point: point.flat)
        new = ""
        for cpus in sorted({point.cpus for point in wanted}):
            missing = {point.sample: point.samples - len(taken[point.scenario, point.n])
                       for point in wanted if point.cpus == cpus}
            if samples := list(Counter(missing).elements()):
                new += self.boot(samples, cpus=str(cpus), parallel="0")
        if not self.failed:
            with store.open("a") as file:
                file.write(new)
        return {key: statistics.median(samples)
                for key, samples in parse_samples(known + new).items()}

    def stored(self) -> Figures:
        return self.measure([])

    def profile(self, point: Point) -> str:
        self.boot([point.sample] * point.samples, PROFILER=str(CMBENCH.with_name("record")))
        return "" if self.failed else stacks.profile(self.logs)
