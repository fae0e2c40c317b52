# SPDX-License-Identifier: GPL-2.0
"""Build what a run needs: our modules, and the programs and modules that its suite names."""

import fcntl
import os
import re
import shutil
import subprocess
import threading
from pathlib import Path

from .plan import CACHE, TREE, Run

BIN = TREE / "build/bin"


class BuildError(Exception):
    pass


def scripts_of(run: Run) -> list[Path]:
    """The suite, and the files that it reaches through $TREE."""
    scripts = [run.script]
    for script in scripts:
        for name in re.findall(r'\$\{?TREE\}?"?/([\w./-]+)', script.read_text(errors="replace")):
            if (TREE / name).is_file() and TREE / name not in scripts:
                scripts.append(TREE / name)
    return scripts


def words_of(run: Run) -> set[str]:
    text = "\n".join(script.read_text(errors="replace") for script in scripts_of(run))
    return set(re.findall(r"[\w-]+", re.sub(r"^# run:.*", "", text, flags=re.MULTILINE)))


def programs_of(run: Run) -> list[Path]:
    names = {path.stem for path in TREE.glob("tests/user/*") if path.suffix in ("", ".c")}
    return [run.bin / name for name in sorted(names & words_of(run) - {"lib"})]


def test_programs_of(run: Run) -> list[str]:
    """Those that run the harness's cases. The others are tools."""
    def has_cases(name: str) -> bool:
        sources = [*TREE.glob(f"tests/user/{name}.c"), *TREE.glob(f"tests/user/{name}/*.[ch]")]
        return any("TEST(" in source.read_text() for source in sources)

    return [program.name for program in programs_of(run) if has_cases(program.name)]


def test_modules_of(run: Run) -> dict[str, str]:
    """Maps the name of each module to the name of its directory."""
    words = words_of(run) | ({"steady_clock"} if run.steady_clock else set())
    return {name: kbuild.parent.name
            for kbuild in sorted(TREE.glob("tests/**/Kbuild"))
            for line in kbuild.read_text().splitlines() if line.startswith("obj-")
            for name in re.findall(r"([\w-]+)\.o\b", line)
            if {name, name.replace("-", "_")} & words}


class Builder:
    """Runs each command once, and remembers a failure for every run that needs it."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self.lock = threading.Lock()
        self.results: dict[tuple[str, ...], subprocess.CompletedProcess[str]] = {}

    def make(self, *arguments: str) -> None:
        if arguments not in self.results:
            (TREE / "build").mkdir(exist_ok=True)
            with open(TREE / "build/lock", "w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                result = self.results[arguments] = subprocess.run(
                    ["make", "-s", f"-j{self.jobs}", "-C", str(TREE), *arguments],
                    env=os.environ | {"MAKEFLAGS": ""}, text=True,
                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            print(result.stdout, end="", flush=True)
        if self.results[arguments].returncode:
            raise BuildError(f"make {' '.join(arguments)} failed")

    def build(self, run: Run) -> None:
        if run["conda"] and not (CACHE / run["conda"]).is_dir() and not shutil.which("micromamba"):
            raise BuildError(f"install micromamba, or leave this out with EXCEPT={run.script.stem}")
        parts = [run["kernel"], *run["conda"].split()]
        if run.arm64:
            parts.append("arm64-root")
        if subprocess.run([TREE / "tests/rig/setup", *parts]).returncode:
            raise BuildError(f"set-up of {' and '.join(parts)} failed")
        kernel = (f"KERNEL={run['kernel']}", f"COVERAGE={run.settings.get('COVERAGE', '')}")
        target = ("TARGET=arm64",) * run.arm64
        with self.lock:
            if run["host"] == "0" and {run["modules"], run["peer"]} & {"kcma", "none"}:
                self.make("modules", *kernel)
            for directory in test_modules_of(run).values():
                self.make(f"test-module-{directory}", *kernel)
            if {"BIN", "kcma"} & words_of(run) and (TREE / "shim").is_dir():
                self.make("shim", *target)
            for program in programs_of(run):
                self.make(str(program.relative_to(TREE)), *target)
            for goal in run["make"].split():
                self.make(goal, *kernel)
