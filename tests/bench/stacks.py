# SPDX-License-Identifier: GPL-2.0
"""Turn the stacks that a guest recorded into a profile."""

import bisect
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

ROWS = 30
CORE = "[kernel]"

# A module and a function in it.
Frame = tuple[str, str]
USER: Frame = ("[user]", "")


def read_stacks(logs: Path) -> list[list[Frame]]:
    """Innermost frame first."""
    symbols = sorted((int(words[0], 16), (words[3] if words[3:] else CORE, words[2]))
                     for words in map(str.split, (logs / "kallsyms").read_text().splitlines())
                     if words[1] in "tTwW")
    addresses = [address for address, _ in symbols]
    return [[symbols[bisect.bisect(addresses, int(word, 16)) - 1][1] for word in line.split()]
            or [USER] for line in (logs / "stacks").read_text().splitlines()]


def shares(title: str, names: Iterable[str]) -> str:
    counts = Counter(names)
    return "\n".join([title, *(f"{count / counts.total():7.1%}  {name}"
                               for name, count in counts.most_common(ROWS)), ""])


def profile(logs: Path) -> str:
    stacks = read_stacks(logs)
    charged = [next((frame for frame in stack if frame[0] != CORE), (CORE, "")) for stack in stacks]
    return "\n".join([
        f"{len(stacks)} samples. Code run with interrupts off counts where they come back on.\n",
        shares("By module, with the core kernel code that it calls", (m for m, _ in charged)),
        shares("By function of a module, likewise", (" ".join(frame) for frame in charged)),
        shares("By function, alone", (" ".join(stack[0]) for stack in stacks)),
    ])
