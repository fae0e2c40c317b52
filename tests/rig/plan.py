# SPDX-License-Identifier: GPL-2.0
"""Turn the suites' "# run:" lines and the command line into a list of runs."""

import itertools
import os
import re
from dataclasses import dataclass
from pathlib import Path

TREE = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("KCMA_CACHE", Path.home() / ".cache/kcma"))
SUITES = TREE / "tests/suites"

# Debian's x86-64 kernels, oldest first.
KERNELS = re.findall(r"^[\d.]+", (TREE / "tests/rig/kernels").read_text(), re.MULTILINE)
KERNEL_WORDS = {"oldest": KERNELS[:1], "newest": KERNELS[-1:], "all": KERNELS}
OTHER_KERNELS = ("debug", "arm64")

DEFAULTS = {
    "kernel": "6.12",
    "since": KERNELS[0],
    "device": "rxe",
    "modules": "kcma",
    "cpus": "1",
    "parallel": "1",
    "cpu": "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdrand",
    "memory": "2G",
    "icount": "0",
    "timeout": "300",
    "append": "",
    "peer": "",
    "compare": "",
    "conda": "",
    "host": "0",
    "make": "",
}
CHOICES = {
    "icount": ("0", "1"),
    "host": ("0", "1"),
    "parallel": ("0", "1"),
    "peer": ("", "stock", "kcma"),
    "compare": ("", "stock"),
}
# On the command line these pick among a suite's lines; the others override them.
SELECTORS = ("kernel", "device")

Settings = dict[str, str]


class UsageError(Exception):
    pass


@dataclass
class Run:
    """One suite with one value for each setting. Upper-case settings are for the guest."""

    script: Path
    settings: Settings

    def __getitem__(self, name: str) -> str:
        return self.settings.get(name, DEFAULTS[name])

    @property
    def variables(self) -> Settings:
        return {name: value for name, value in self.settings.items() if name.isupper()}

    @property
    def label(self) -> str:
        words = [self.script.stem, self["kernel"],
                 "host" if self["host"] == "1" else self["device"]]
        if self["modules"] != "kcma":
            words.append(Path(self["modules"]).name)
        words += [f"{name}{self[name]}" for name in ("cpus", "icount")
                  if self[name] != DEFAULTS[name]]
        if self["peer"]:
            words.append(f"with-{self['peer']}")
        if self["append"]:
            words.append(self["append"][:20])
        words += [Path(value).name[:20] for value in self.variables.values()]
        return re.sub(r"[^\w.-]", "_", "-".join(words))

    @property
    def build(self) -> Path:
        variant = "-coverage" if self.settings.get("COVERAGE") else ""
        return TREE / "build" / (self["kernel"] + variant)

    @property
    def arm64(self) -> bool:
        return self["kernel"] == "arm64"

    @property
    def cross_compile(self) -> str:
        return f"{CACHE}/arm64/tools/usr/bin/aarch64-linux-gnu-" if self.arm64 else ""

    @property
    def bin(self) -> Path:
        return TREE / ("build/arm64/bin" if self.arm64 else "build/bin")

    @property
    def strict(self) -> bool:
        """Any other script may leave ids behind, and is judged by its own lines alone."""
        return self.script.parent == SUITES

    @property
    def steady_clock(self) -> bool:
        """Not for other scripts: the benchmark would count the instructions of the wait."""
        return self.strict and self["icount"] == "1"

    @property
    def expected_failures(self) -> list[str]:
        return re.findall(r"^# fails: (.*)", self.script.read_text(), re.MULTILINE)

    @property
    def slowdown(self) -> int:
        return 4 if self["kernel"] == "debug" else 1


def parse_settings(words: list[str], where: str) -> Settings:
    settings = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals or not (name in DEFAULTS or re.fullmatch(r"[A-Z][A-Z0-9_]*", name)):
            raise UsageError(f"{where}: '{word}' is not a known NAME=value")
        settings[name.lower() if name.lower() in DEFAULTS else name] = value
    return settings


def multiply(settings: Settings) -> list[Settings]:
    lists = [[meant for word in value.split(",")
              for meant in (KERNEL_WORDS.get(word, [word]) if name == "kernel" else [word])]
             for name, value in settings.items()]
    return [dict(zip(settings, values)) for values in itertools.product(*lists)]


def version(series: str) -> list[int]:
    if not re.fullmatch(r"\d+\.\d+", series):
        raise UsageError(f"no kernel '{series}': choose "
                         f"{', '.join([*KERNELS, *KERNEL_WORDS, *OTHER_KERNELS])}")
    return [int(part) for part in series.split(".")]


def validate(run: Run) -> None:
    if run["kernel"] not in OTHER_KERNELS:
        version(run["kernel"])
    for name, choices in CHOICES.items():
        if run[name] not in choices:
            raise UsageError(f"{name} is '{run[name]}': choose {', '.join(filter(None, choices))}")
    for name in ("cpus", "timeout"):
        if not run[name].isdecimal():
            raise UsageError(f"{name} is '{run[name]}', which is not a number")
    if run["modules"] not in ("kcma", "stock", "none") and not Path(run["modules"]).is_dir():
        raise UsageError(f"modules is '{run['modules']}': choose kcma, stock or a directory")


def lines_of(script: Path, tag: str) -> list[Settings]:
    return [settings
            for line in re.findall(rf"^# {tag}:(.*)", script.read_text(), re.MULTILINE)
            for settings in multiply(parse_settings(line.split(), script.name))]


def whole_matrix(script: Path) -> list[Settings]:
    """A line that names one of Debian's x86-64 kernels stands for them all."""
    matrix = []
    for line in lines_of(script, "run") + lines_of(script, "run-all"):
        run = Run(script, line)
        matrix += [line] if run["kernel"] in OTHER_KERNELS or run["host"] == "1" else [
            line | {"kernel": kernel} for kernel in KERNELS
            if version(kernel) >= version(run["since"])]
    return matrix


def runs_of(script: Path, given: Settings, named: bool, everything: bool) -> list[Run]:
    """A suite that was asked for by name runs even where none of its lines applies."""
    def matching(lines: list[Settings], wanted: Settings) -> list[Settings]:
        return [line for line in lines
                if all(Run(script, line)[name] == value for name, value in wanted.items())]

    matrix = whole_matrix(script)
    usual = matrix if everything else lines_of(script, "run")
    wanted = {name: given[name] for name in SELECTORS if name in given}
    lines = matching(usual, wanted)
    if named and not lines:
        elsewhere = {"kernel": DEFAULTS["kernel"]}
        lines = (matching(matrix, wanted) if wanted else lines_of(script, "run-all")) or (
            matching(matrix, wanted | elsewhere) or matching(matrix, elsewhere) or matrix or [{}])
    if given.get("modules") == "stock" and not named and any("modules" in line for line in lines):
        print(f"left out, since it chooses its own modules: {script.stem}", flush=True)
        lines = [line for line in lines if "modules" not in line]
    return [Run(script, line | given) for line in lines]


def find_suite(name: str) -> Path:
    script = Path(name) if name.endswith(".sh") else SUITES / f"{name}.sh"
    if not script.is_file():
        known = " ".join(sorted(path.stem for path in SUITES.glob("*.sh")))
        raise UsageError(f"no suite '{name}'; there are: {known}")
    return script.resolve()


def scripts_named(names: str) -> list[Path]:
    return [find_suite(name) for name in names.split(",") if name]


def every_suite() -> list[Path]:
    scripts = sorted(SUITES.glob("*.sh"))
    for script in scripts:
        if not whole_matrix(script):
            raise UsageError(f"{script.name} would never run: give it a '# run-all:' line")
    return scripts


def plan(arguments: list[str], everything: bool = False) -> list[Run]:
    given = {name: value for name, value in parse_settings(arguments, "arguments").items() if value}
    named = scripts_named(given.pop("SUITE", ""))
    left_out = scripts_named(given.pop("EXCEPT", ""))
    for script in left_out:
        print(f"left out, as asked: {script.stem}", flush=True)
    selections = multiply({name: given[name] for name in SELECTORS if name in given})
    runs: dict[str, Run] = {}
    for script, selection in itertools.product(named or every_suite(), selections):
        if script not in left_out:
            for run in runs_of(script, given | selection, bool(named), everything):
                validate(run)
                runs.setdefault(run.label, run)
    if not runs:
        raise UsageError("no suite has such a run")
    return list(runs.values())
