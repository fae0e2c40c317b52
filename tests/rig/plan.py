# SPDX-License-Identifier: GPL-2.0
"""Turn the suites' "# run:" lines and the command line into a list of runs."""

import itertools
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

TREE = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("KCMA_CACHE", Path.home() / ".cache/kcma"))

DEFAULTS = {
    "kernel": "6.12",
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
}
CHOICES = {
    "kernel": ("6.12", "6.1", "debug"),
    "icount": ("0", "1"),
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
        words = [self.script.stem, self["kernel"], self["device"]]
        if self["modules"] != "kcma":
            words.append(Path(self["modules"]).name)
        words += [f"{name}{self[name]}" for name in ("cpus", "icount")
                  if self[name] != DEFAULTS[name]]
        if self["peer"]:
            words.append(f"with-{self['peer']}")
        words += [Path(value).name[:20] for value in self.variables.values()]
        return re.sub(r"[^\w.-]", "_", "-".join(words))

    @property
    def build(self) -> Path:
        variant = "-coverage" if self.settings.get("COVERAGE") else ""
        return TREE / "build" / (self["kernel"] + variant)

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
    lists = [value.split(",") for value in settings.values()]
    return [dict(zip(settings, values)) for values in itertools.product(*lists)]


def validate(run: Run) -> None:
    for name, choices in CHOICES.items():
        if run[name] not in choices:
            raise UsageError(f"{name} is '{run[name]}': choose {', '.join(filter(None, choices))}")
    for name in ("cpus", "timeout"):
        if not run[name].isdecimal():
            raise UsageError(f"{name} is '{run[name]}', which is not a number")
    if run["modules"] not in ("kcma", "stock", "none") and not Path(run["modules"]).is_dir():
        raise UsageError(f"modules is '{run['modules']}': choose kcma, stock or a directory")


def runs_of(script: Path, given: Settings, named: bool) -> list[Run]:
    """A suite that was asked for by name runs even where none of its lines applies."""
    lines = [settings
             for line in re.findall(r"^# run:(.*)", script.read_text(), re.MULTILINE)
             for settings in multiply(parse_settings(line.split(), script.name))]
    if named and not lines:
        lines = [{}]
    for name in SELECTORS:
        if name in given:
            matching = [line for line in lines if Run(script, line)[name] == given[name]]
            if named and not matching and given[name] == "debug":
                matching = [line for line in lines if Run(script, line)[name] == "6.12"]
            lines = matching or (lines if named else [])
    if given.get("modules") == "stock" and not named:
        lines = [line for line in lines if "modules" not in line]
    if any("conda" in line for line in lines) and not shutil.which("micromamba") and not named:
        print(f"NOT RUN {script.stem}: it needs micromamba", flush=True)
        return []
    return [Run(script, line | given) for line in lines]


def find_suite(name: str) -> Path:
    suites = TREE / "tests/suites"
    script = Path(name) if name.endswith(".sh") else suites / f"{name}.sh"
    if not script.is_file():
        known = " ".join(sorted(path.stem for path in suites.glob("*.sh")))
        raise UsageError(f"no suite '{name}'; there are: {known}")
    return script.resolve()


def plan(arguments: list[str]) -> list[Run]:
    given = {name: value for name, value in parse_settings(arguments, "arguments").items() if value}
    names = given.pop("SUITE", "")
    scripts = ([find_suite(name) for name in names.split(",")] if names
               else sorted(TREE.glob("tests/suites/*.sh")))
    selections = multiply({name: given[name] for name in SELECTORS if name in given})
    runs = {run.label: run
            for script in scripts
            for selection in selections
            for run in runs_of(script, given | selection, bool(names))}
    for run in runs.values():
        validate(run)
    if not runs:
        raise UsageError("no suite has such a run")
    return list(runs.values())
