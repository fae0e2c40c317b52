# SPDX-License-Identifier: GPL-2.0
"""Carry out runs: build, queue, boot, compare with stock, and report."""

import difflib
import hashlib
import os
import re
import shutil
import signal
import socket
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NoReturn

from .build import Builder, BuildError, programs_of, scripts_of, test_modules_of
from .clock import Clock, longest_first, remember_costs
from .guest import Guest
from .host import Host
from .ktap import Verdict
from .machine import Machine
from .plan import CACHE, TREE, Run
from .slots import SLOTS, slots

LOGS = TREE / "build/logs"
BOOT_ATTEMPTS = 3
LINES_SHOWN = 30
ROUTINE = re.compile(r"\s*(ok |KTAP version |# Subtest: |1\.\.\d+$)")


def indent(lines: list[str]) -> str:
    return "".join(f"    {line}\n" for line in lines)


def inputs_digest(run: Run) -> str:
    """Covers all that stock's transcript depends on."""
    files = [*scripts_of(run), *programs_of(run), TREE / "tests/lib/guest.sh",
             TREE / "tests/rig/job.sh", CACHE / run["kernel"] / "initrd",
             *(run.build / "kmod" / f"{name}.ko" for name in test_modules_of(run))]
    digest = hashlib.sha256(repr(sorted(run.settings.items())).encode())
    for path in files:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def against_expectations(verdict: Verdict, patterns: list[str]) -> Verdict:
    """For the rig's own tests: each of these failures must occur, and no other."""
    def matches(pattern: str, failure: str) -> bool:
        return bool(re.search(pattern, failure.splitlines()[0]))

    noticed = [pattern for pattern in patterns
               if any(matches(pattern, failure) for failure in verdict.failures)]
    return Verdict(noticed, [
        *(f"not noticed: {pattern}" for pattern in patterns if pattern not in noticed),
        *(failure for failure in verdict.failures
          if not any(matches(pattern, failure) for pattern in patterns))])


class Runner:
    def __init__(self, runs: list[Run], verbose: bool, interactive: bool) -> None:
        self.runs = runs
        self.verbose = verbose
        self.interactive = interactive
        self.interrupted = False
        self.attending: set[Path] = set()
        several_suites = len({run.script for run in runs}) > 1
        self.builder = Builder(jobs=SLOTS if several_suites else 1)
        self.seconds: dict[str, float] = defaultdict(float)
        self.cpu_seconds: dict[str, float] = defaultdict(float)
        self.costs: dict[str, float] = {}

    def attend(self, run: Run, guests: list[Machine]) -> None:
        """Start the guests, and stay until they end or their time is up."""
        cable = socket.socketpair() if run["peer"] else [None]
        processes = [guest.start(end, self.interactive) for guest, end in zip(guests, cable)]
        clock = Clock(processes)
        shown = 0
        running = True
        while running and not self.interrupted:
            time.sleep(0.2)
            clock.update()
            running = any(process.poll() is None for process in processes)
            if self.verbose:
                output = guests[0].read("output")
                print(output[shown:], end="", flush=True)
                shown = len(output)
            if clock.unhindered > int(run["timeout"]) * run.slowdown and not self.interactive:
                break
        for guest, process in zip(guests, processes):
            if process.poll() is None:
                guest.stop(process)
                process.wait()
                (guest.out / "qemu").write_text(f"stopped after {clock.wall:.0f} s")
        self.seconds[run.label] += clock.wall
        self.cpu_seconds[run.label] += clock.cpu
        self.costs[run.label] = round(max(clock.cpu, clock.unhindered))

    def boot(self, run: Run, modules: str, logs: Path) -> Verdict:
        guests = [Host(run, logs) if run["host"] == "1" else Guest(run, modules, logs)]
        if run["peer"]:
            guests.append(Guest(run, run["peer"], logs, node=2))
        with slots(len(guests) if run["host"] == "0" else 0):
            for _ in range(BOOT_ATTEMPTS):
                shutil.rmtree(logs, ignore_errors=True)
                self.attending.add(logs)
                try:
                    if not self.interrupted:
                        self.attend(run, guests)
                finally:
                    self.attending.remove(logs)
                if not any(guest.hit_qemu_bug() for guest in guests):
                    break
        total = Verdict()
        for guest in guests:
            verdict = guest.verdict()
            if verdict.failures and not self.verbose:
                output = guest.read("output") + guest.read("sanitizers") or guest.read("console")
                notes = [line for line in output.splitlines() if not ROUTINE.match(line)]
                verdict.failures[-1] += "\n" + indent(notes[-LINES_SHOWN:]).rstrip()
            total.add(verdict, "peer: " if guest.node == 2 else "")
        return total

    def compare_with_stock(self, run: Run, logs: Path) -> Verdict:
        cached = CACHE / "transcripts" / inputs_digest(run)
        if not cached.exists():
            verdict = self.boot(run, "stock", logs / "stock")
            if not (logs / "stock/transcript").exists():
                verdict.failures.append("no transcript")
            if verdict.failures:
                return Verdict([], [f"on stock: {failure}" for failure in verdict.failures])
            cached.parent.mkdir(exist_ok=True)
            Path(shutil.copy(logs / "stock/transcript", f"{cached}.{os.getpid()}")).rename(cached)
        (logs / "transcript").touch()
        stock, ours = (Path(path).read_text(errors="backslashreplace").splitlines() for path in
                       (shutil.copy(cached, logs / "transcript.stock"), logs / "transcript"))
        if ours and ours == stock:
            return Verdict(["the transcript is stock's"])
        diff = list(difflib.unified_diff(stock, ours, "stock", "kcma", n=1, lineterm=""))
        shown = indent(diff[:LINES_SHOWN]).rstrip()
        return Verdict([], [f"the transcript is not stock's\n{shown}"])

    def carry_out(self, run: Run) -> Verdict:
        logs = LOGS / run.label
        try:
            self.builder.build(run)
        except BuildError as error:
            verdict = Verdict([], [str(error)])
        else:
            verdict = self.boot(run, run["modules"], logs)
            # Stock has faults that the sanitizers find.
            if run["compare"] and run["modules"] != "stock" and run["kernel"] != "debug":
                verdict.add(self.compare_with_stock(run, logs))
            if run.expected_failures:
                verdict = against_expectations(verdict, run.expected_failures)
        others = f", {len(verdict.not_applicable)} not applicable" * bool(verdict.not_applicable)
        summary = (f"{run.label}: {len(verdict.passed)} ok{others}, in "
                   f"{self.seconds[run.label]:.0f} s ({self.cpu_seconds[run.label]:.0f} s of CPU)")
        if verdict.failures:
            print(f"FAIL {summary}, see {logs.relative_to(TREE)}/",
                  *verdict.failures[-LINES_SHOWN:], sep="\n  ", flush=True)
        else:
            print(f"pass {summary}", flush=True)
        return verdict

    def give_up(self) -> NoReturn:
        """End our guests, and leave without the threads that are still queueing for a slot."""
        self.interrupted = True
        while self.attending:
            time.sleep(0.1)
        os._exit(128 + signal.SIGINT)

    def run_all(self) -> Verdict:
        total = Verdict()
        with ThreadPoolExecutor(1 if self.verbose else SLOTS) as pool:
            try:
                for verdict in pool.map(self.carry_out, longest_first(self.runs)):
                    total.add(verdict)
            except KeyboardInterrupt:
                self.give_up()
        remember_costs(self.costs)
        return total
