# SPDX-License-Identifier: GPL-2.0
#
# Two guests write to each other's disks over NVMe-oF. Then each sees the other
# fall silent, with no goodbye, until its keep-alive has run out.
# run-all: peer=stock timeout=600

. "$TREE/tests/lib/nvme.sh"

target_gave_up() { not has_id "state CONNECT.*src-addr $ADDR4:4420"; }

# A message that is sent while a qdisc comes or goes stops rxe's QP1, so one stays throughout.
lose() { tc qdisc change dev d0 root netem loss "$1"; }

outage() {
	meet writing && lose 100% &&
		await 90 controller_is connecting && await 90 target_gave_up &&
		meet given-up && lose 0%
}

require "device" soft_device
require "netem" tc qdisc add dev d0 root netem
require "target" nvme_target
require "port" add_port 4 "$ADDR4"
require "the peer is up" meet up
require "connect" connect "$PEER4" --keep-alive-tmo 5
require "writes flow" start_writer "$disk"
require "the host and the target both let go" outage
check "writes flow again" writes_flow
check "no write failed" stop_writer
check "the peer has every acknowledged write" holds_acknowledged "$disk"
cp record "$OUT"
check "disconnect" disconnect
meet disconnected
check "we have every write that we acknowledged" ledger verify /dev/ram0 "$PEER_OUT/record"
port_down 4
check "no id is left" await 60 no_ids
meet finished
