# SPDX-License-Identifier: GPL-2.0
"""Run a command in one of the rig's guest slots."""

import subprocess
import sys

from rig.slots import slots

with slots(1):
    sys.exit(subprocess.call(sys.argv[1:]))
