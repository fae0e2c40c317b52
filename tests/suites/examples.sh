# SPDX-License-Identifier: GPL-2.0
#
# The examples, built from the installed files alone. The same binaries run on kcma, then on stock.
# run: kernel=6.12 modules=none make=examples

BUILT=${KMOD%/*}/examples/built
export LD_LIBRARY_PATH=${KMOD%/*}/examples/prefix/lib

load_from() { insmod "$1/rdma_cm.ko" && insmod "$1/rdma_ucm.ko"; }

# module_says REGEX PARAMETER...: what one load of the module logs, then whether it loaded.
module_says() {
	local before text outcome=failed

	before=$(busybox dmesg | wc -l)
	! within 40 insmod "$BUILT/kernel/cm_example.ko" "${@:2}" ||
		{ rmmod cm_example && outcome=loaded; }
	text=$(busybox dmesg | tail -n "+$((before + 1))" | sed -n 's/.*cm_example: //p' | tr '\n' ';')
	echo "$text$outcome"
	[[ $text$outcome =~ $1 ]]
}

answered() { equal "$(within 60 "$BUILT/client" "$1" 7100 "from $1")" "FROM ${1^^}"; }

only_the_listener_is_left() {
	! cm_ids | grep -v LISTEN && ! rdma resource show pd | grep "pid $server "
}

# Two of the clients share a device. siw misses data that arrives while it is still accepting,
# so they must not preempt that. Freed memory is overwritten, to show any use of it.
epoll_serves_clients() {
	local address server clients=() client status=0

	MALLOC_PERTURB_=165 chrt --fifo 1 "$BUILT/epoll" :: 7100 &
	server=$!
	await 30 listening 7100 || status=1
	for address; do
		answered "$address" &
		clients+=($!)
	done
	for client in "${clients[@]}"; do
		wait "$client" || status=1
	done
	await 30 only_the_listener_is_left && kill -0 $server || status=1
	kill $server
	wait $server
	return $status
}

require devices both_devices
require "the layers below" modprobe -a configfs ib_cm iw_cm ib_uverbs
require "kcma loads" load_from "$CM_DIR"
check "the epoll server on kcma" epoll_serves_clients "$ADDR4" "$ADDR6" "$IWARP4"
check "the module connects over RoCE" module_says 'got ping;.*got pong;loaded$' "address=$ADDR4"
check "the module connects over iWARP" module_says 'got ping;.*got pong;loaded$' "address=$IWARP4"
check "the module names a reason" module_says 'address_not_local at bind;failed$' address=10.9.9.9
check "the module bounds its connect" module_says 'peer_silent at connect;failed$' \
	"address=$ADDR4" peer=192.0.2.99 timeout_ms=100
check "the module leaves no hold on rdma_cm" rmmod rdma_ucm rdma_cm

require "stock loads" load_from "$STOCK_DIR"
check "the epoll server on stock" epoll_serves_clients "$ADDR4" "$ADDR6"
check "the module connects on stock" module_says 'got ping;.*got pong;loaded$' "address=$ADDR4"
check "the module has no reason on stock" module_says '^failed$' address=10.9.9.9
