# SPDX-License-Identifier: GPL-2.0
#
# rdma-core's own test_rdmacm.py.
# run: kernel=6.12 device=rxe
# run-all: device=siw

require "device" soft_device
mkdir tests
cp /usr/share/doc/rdma-core/tests/{__init__.py,args_parser.py,test_rdmacm.py,*base*,*utils*} tests
gunzip tests/*.gz

cat >run.py <<'PYTHON'
import os, sys, unittest

sys.path[:0] = [".", "tests"]
from args_parser import parser
parser.parse_args()
from tests.test_rdmacm import CMTestCase

# The tests look for their address under the PCI device in sysfs, and skip without one.
CMTestCase._add_gids_per_port = lambda self, context, device, port: self.args.append(
    [device, port, 0, os.environ["ADDR4"], None])

names = unittest.defaultTestLoader.getTestCaseNames(CMTestCase)
assert len(names) >= 10, names
# iWARP has no UD, multicast, rdma_establish() or ACK timeout.
roce_only = ("multicast", "udp", "external_qp", "async_traffic")

print(f"KTAP version 1\n# Subtest: test_rdmacm\n1..{len(names)}")
for number, name in enumerate(names, 1):
    if os.environ["DEVICE"] == "siw" and any(word in name for word in roce_only):
        print("ok", number, name, "# SKIP does not apply to iWARP")
        continue
    result = CMTestCase(name).run()
    problems = result.errors + result.failures + result.skipped
    print("not ok" if problems else "ok", number, name, *(text for _, text in problems), flush=True)
PYTHON
[[ $DEVICE != siw ]] || export LD_PRELOAD=$BIN/unpreempted
python3 run.py --dev "${DEVICE}0"
