# SPDX-License-Identifier: GPL-2.0
"""Where a suite runs, and what the output and the status that it leaves mean."""

import socket
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from .ktap import Verdict, broken_promises, parse
from .plan import Run


class Machine(ABC):
    """Node 1 writes to the run's log directory, and its peer, node 2, to peer/ in it."""

    def __init__(self, run: Run, logs: Path, node: int = 1) -> None:
        self.run = run
        self.node = node
        self.out = logs / "peer" if node == 2 else logs

    @abstractmethod
    def start(self, cable: socket.socket | None, interactive: bool) -> subprocess.Popen[bytes]:
        ...

    def stop(self, process: subprocess.Popen[bytes]) -> None:
        process.kill()

    def hit_qemu_bug(self) -> bool:
        return False

    def read(self, name: str) -> str:
        path = self.out / name
        return path.read_text(errors="replace") if path.exists() else ""

    def judge_output(self) -> Verdict:
        verdict, plans = parse(self.read("output"))
        if not self.run.strict:
            return verdict
        pattern = self.run.variables.get("CASE")
        verdict.failures += broken_promises(plans, filtered=bool(pattern))
        if pattern and not (any(plan.ran for plan in plans) or (self.out / "selected").exists()):
            verdict.failures.append(f"CASE={pattern} selects no case")
        return verdict

    def verdict(self) -> Verdict:
        verdict = self.judge_output()
        status = self.read("status").strip()
        if not status:
            verdict.failures.append(f"the suite did not finish: {self.read('qemu').strip()}")
        elif status != "0" and not verdict.failures:
            verdict.failures.append(f"the suite ended with status {status}")
        elif not set(verdict.passed) - {"no id is left"} and not verdict.failures:
            verdict.failures.append("the suite ran no test")
        return verdict
