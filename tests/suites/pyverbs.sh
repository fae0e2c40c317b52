# SPDX-License-Identifier: GPL-2.0
#
# rdma-core's own test_rdmacm.py.
# run: kernel=6.12,6.1 device=rxe,siw

require "device" soft_device
mkdir tests
cp /usr/share/doc/rdma-core/tests/{__init__,args_parser,test_rdmacm}.py \
	/usr/share/doc/rdma-core/tests/{base,base_rdmacm,rdmacm_utils,utils,mlx5_base,efa_base}.py.gz tests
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
if os.environ["DEVICE"] == "siw":
    # iWARP has no UD, multicast, rdma_establish() or ACK timeout.
    roce_only = ("multicast", "udp", "external_qp", "async_traffic")
    names = [name for name in names if not any(word in name for word in roce_only)]
assert len(names) == {"rxe": 10, "siw": 4}[os.environ["DEVICE"]], names

for name in names:
    result = CMTestCase(name).run()
    problems = result.errors + result.failures + result.skipped
    print("not ok" if problems else "ok", name, *(text for _, text in problems), flush=True)
PYTHON
python3 run.py --dev "${DEVICE}0" || exit
check "no id is left" await 30 no_ids
