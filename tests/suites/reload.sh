# SPDX-License-Identifier: GPL-2.0
#
# The modules unload and load again, and every stock consumer links to them.
# run: kernel=oldest,newest device=rxe
# run-all: device=siw
# run-all: kernel=arm64 device=rxe

. "$TREE/tests/lib/programs.sh"

consumers=(nvme_rdma nvmet_rdma rpcrdma rds_rdma ib_iser ib_isert ib_srp ib_srpt)
[[ $KERNEL == debug ]] || consumers+=(9pnet_rdma iw_cxgb4)

unloads() { rmmod rdma_ucm rdma_cm && [[ ! -e /dev/infiniband/rdma_cm ]]; }

links() { modprobe "$1" && [[ -e /sys/module/rdma_cm/holders/$1 ]]; }

require "device" soft_device
for round in 1 2; do
	next_port
	check "rping before unload $round" pings "$ADDR4"
	check "unload $round" await 10 unloads
	check "load $round, with the device already there" modprobe rdma_ucm
done

next_port
require "a listener" start_server "rping -s -p $port"
check "an open file keeps the modules loaded" not unloads
check "and the listener still serves" run_client "rping -c -a $ADDR4 -p $port -C 1 -V"
wait "$server"

for consumer in "${consumers[@]}"; do
	check "$consumer loads" links "$consumer"
done
check "the consumers unload" rmmod "${consumers[@]}"
check "no id is left" await 30 no_ids
check "the last unload" unloads
