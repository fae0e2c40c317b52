# SPDX-License-Identifier: GPL-2.0
"""Judge a guest's output: lone "ok" lines, and KTAP plans with their numbered cases."""

import re
from dataclasses import dataclass, field

TITLE = re.compile(r"\s*# Subtest: (.*)")
PLAN = re.compile(r"(\s*)1\.\.(\d+)\s*(#.*)?$")
RESULT = re.compile(r"(\s*)(not )?ok (?:(\d+) )?(?:- )?(.*?)(?: # (.*))?$")
# After output that did not end its line.
BURIED_FAILURE = re.compile(r"not ok (-|\d+) ")
# The only skip that is not a failure: the case is about another device, kernel or CM.
NOT_APPLICABLE = "SKIP does not apply"


@dataclass
class Verdict:
    passed: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    not_applicable: list[str] = field(default_factory=list)

    def add(self, other: "Verdict", prefix: str = "") -> None:
        self.passed += other.passed
        self.failures += [prefix + failure for failure in other.failures]
        self.not_applicable += other.not_applicable


@dataclass
class Plan:
    title: str
    indent: str
    announced: int
    reported: int = 0
    ran: int = 0

    def awaits(self, indent: str, number: int) -> bool:
        return indent == self.indent and number == self.reported + 1 <= self.announced


def parse(output: str) -> tuple[Verdict, list[Plan]]:
    """Plans nest when a case runs a test module, so a number goes to the latest that awaits it."""
    verdict = Verdict()
    plans: list[Plan] = []
    title = ""
    for line in output.splitlines():
        if match := TITLE.match(line):
            title = match[1]
        elif match := PLAN.match(line):
            plans.append(Plan(title or "a program", match[1], int(match[2])))
            title = ""
        elif match := RESULT.match(line):
            indent, failed, number, name, directive = match.groups("")
            applies = failed or not directive.startswith(NOT_APPLICABLE)
            if not applies:
                verdict.not_applicable.append(name)
            elif failed or directive.startswith("SKIP"):
                verdict.failures.append(line.strip())
            else:
                verdict.passed.append(name)
            for plan in reversed(plans):
                if plan.awaits(indent, int(number or 0)):
                    plan.reported += 1
                    plan.ran += bool(applies)
                    break
        elif BURIED_FAILURE.search(line):
            verdict.failures.append(line.strip())
    return verdict, plans


def broken_promises(plans: list[Plan], filtered: bool) -> list[str]:
    """A filter may leave one program without a case, as long as it leaves another some."""
    failures = [f"{plan.title} announced {plan.announced} cases and reported {plan.reported}"
                for plan in plans if plan.reported < plan.announced]
    if not filtered:
        failures += [f"{plan.title} has no case" for plan in plans if not plan.announced]
        if plans and not failures and not any(plan.ran for plan in plans):
            failures.append("none of the cases applies to this run")
    return failures
