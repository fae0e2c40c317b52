# SPDX-License-Identifier: GPL-2.0
#
# Verified I/O. PATH reaches the storage over RDMA, and BACKING directly.

ram_disk() { modprobe brd rd_nr=1 rd_size=8192; }

# siw misses data that arrives before its accept has returned, and LIO crashes on a command that
# overtakes the end of its login. Both need a server thread to be preempted by the client that it
# has just answered, which on one CPU this prevents.
servers_run_on() {
	local sched=/sys/kernel/debug/sched

	kernel_since 6.18 || return 0
	mount_debugfs && echo NO_WAKEUP_PREEMPTION >$sched/features &&
		echo 100000000 >$sched/base_slice_ns
}

# holds_acknowledged PATH...: each has every write that was acknowledged.
holds_acknowledged() {
	local path

	for path; do
		within 60 ledger verify "$path" record || return
	done
}

# verified_io PATH BACKING
verified_io() { within 60 ledger write "$1" record 24 && holds_acknowledged "$@"; }

acknowledged() {
	local count

	read -r _ count <record
	echo "${count:-0}"
}

acknowledged_over() { (($(acknowledged) > $1)); }

writes_flow() { await 90 acknowledged_over $(($(acknowledged) + 4)); }

# start_writer PATH: write without a pause, so that a fault finds I/O in flight.
start_writer() {
	: >record
	ledger write "$1" record &
	writer=$!
	writes_flow
}

# stop_writer: fails if any write did.
stop_writer() {
	kill "$writer" 2>/dev/null
	wait "$writer"
}

# survives PATH BACKING FAULT...: writes go on after the fault, and none fails or is lost.
survives() {
	start_writer "$1" && "${@:3}" && writes_flow && stop_writer && holds_acknowledged "$1" "$2"
}

# unplug_under_writes PATH: the device must go although I/O is in flight.
unplug_under_writes() {
	start_writer "$1" || return
	rdma link delete "${DEVICE}0" &
	if await 90 not test -e /proc/$!/cwd; then
		wait $!
	else
		show_blocked >"$OUT/blocked"
		false
	fi
}

# Who waits for what, to explain a hang.
show_blocked() {
	local task name state

	for task in /proc/[0-9]*; do
		read -r _ name state _ <"$task/stat"
		[[ $state != D ]] || { echo "$name" && busybox cat "$task/stack"; }
	done
	busybox cat /proc/net/rdma_cm/{ids,failures}
}

# lio_disk DIRECTORY: make the RAM disk LUN 0 of this LIO portal group.
lio_disk() {
	local store=/sys/kernel/config/target/core/iblock_0/disk

	mkdir -p $store "$1/lun/lun_0" && echo udev_path=/dev/ram0 >$store/control &&
		echo 1 >$store/enable && ln -s $store "$1/lun/lun_0/disk"
}
