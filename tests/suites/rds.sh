# SPDX-License-Identifier: GPL-2.0
#
# RDS over RDMA between two local addresses. RDS does not support iWARP.
# run: kernel=newest device=rxe

exchange() {
	within 60 python3 -S - "$ADDR4" "$PEER4" <<'PYTHON'
import os, socket, sys

SOL_RDS, SO_RDS_TRANSPORT, RDS_TRANS_IB = 276, 8, 0

def bound(address):
    end = socket.socket(socket.AF_RDS, socket.SOCK_SEQPACKET)
    end.setsockopt(SOL_RDS, SO_RDS_TRANSPORT, RDS_TRANS_IB)
    end.bind((address, 4000))
    return end

near, far = map(bound, sys.argv[1:])
for size in range(1, 33000, 661):
    message = os.urandom(size)
    near.sendto(message, far.getsockname())
    received, sender = far.recvfrom(65536)
    assert received == message
    far.sendto(received, sender)
    assert near.recv(65536) == message
PYTHON
}

require "device" soft_device
require "rds_rdma" modprobe rds_rdma
# With stock's CM too, it hangs in rds_ib_conn_path_shutdown(), so its ids could never go.
if [[ $RELEASE == 6.18.* ]]; then
	does_not_apply "a connection" "to Linux 6.18, whose RDS cannot end one over rxe"
	check "rds_rdma unloads" within 60 rmmod rds_rdma
	exit
fi
ip address add "$PEER4/24" dev d0
check "50 verified round trips" exchange
check "they went over RDMA" has_id "state CONNECT.*rds_rdma"
# Linux 7.3's rds_rdma does not wait for its connections when it unloads, whichever CM is loaded.
if kernel_since 7.0; then
	check "the device goes with its connections up" within 60 rdma link delete "${DEVICE}0"
	check "rds_rdma unloads" within 60 rmmod rds_rdma
else
	check "rds_rdma unloads with its connections up" within 60 rmmod rds_rdma
fi
