# SPDX-License-Identifier: GPL-2.0
"""A suite that needs no guest, such as a test of the build."""

import os
import signal
import socket
import subprocess

from .machine import Machine
from .plan import CACHE, TREE

SCRIPT = '(. "$TREE/tests/lib/guest.sh"; . "$0"); echo $? >"$OUT/status"'


class Host(Machine):
    def start(self, cable: socket.socket | None, interactive: bool) -> subprocess.Popen[bytes]:
        work = self.out / "work"
        work.mkdir(parents=True)
        variables = {"TREE": TREE, "BIN": self.run.bin, "OUT": self.out, "KCMA_CACHE": CACHE,
                     "KERNEL": self.run["kernel"], "KERNEL_DIR": CACHE / self.run["kernel"],
                     "SLOWDOWN": self.run.slowdown, "SCRATCH": work, "MAKEFLAGS": "", "NODE": 1}
        environment = {name: str(value) for name, value in variables.items()}
        with open(self.out / "output", "w") as output:
            return subprocess.Popen(["bash", "-c", SCRIPT, self.run.script], cwd=work,
                                    env=os.environ | self.run.variables | environment,
                                    stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                    start_new_session=True)

    def stop(self, process: subprocess.Popen[bytes]) -> None:
        os.killpg(process.pid, signal.SIGKILL)
