#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in a booted Debian root, and plays the scenario that /root/scenario names.
# shellcheck disable=SC2119,SC2120,SC2317

exec >/root/output 2>&1
export NODE=1 SLOWDOWN=8 DEVICE=rxe PEER_OUT='' PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
# shellcheck source=tests/lib/guest.sh
. /root/guest.sh
cd /run || exit
trap 'sync; echo b >/proc/sysrq-trigger' EXIT
readonly NQN=nqn.2024-01.org.example:kcma NVMET=/sys/kernel/config/nvmet
readonly TIMEOUT_MS=/proc/sys/net/rdma_cm/connect_timeout_ms BACKLOG=/proc/sys/net/rdma_ucm/max_backlog

# running stock|kcma|kcma-VERSION
running() {
	local ours

	ours=$(grep -ls "^${1/stock/kcma}" /sys/module/rdma_{cm,ucm}/version | wc -l)
	[[ -d /sys/module/rdma_ucm ]] && equal "$ours" "$([[ $1 == stock ]] && echo 0 || echo 2)"
}

holds() { equal "$(<"$1")" "$2"; }

# prints PATTERN STATUS COMMAND...
prints() {
	"${@:3}" >said 2>&1
	equal $? "$2" && grep -E "$1" said && return
	cat said
	false
}

add_device() {
	ip link add d0 up type dummy && ip address add "$ADDR4/24" dev d0 &&
		modprobe rdma_rxe && rdma link add rxe0 type rxe netdev d0 &&
		await 60 systemctl -q is-active rdma-load-modules@rdma.service
}

rping_passes() {
	within 60 rping -s -a "$ADDR4" -C 5 -V &
	await 30 listening 7174 && within 60 rping -c -a "$ADDR4" -C 5 -V && wait $!
}

export_disk() {
	local subsystem=$NVMET/subsystems/$NQN port=$NVMET/ports/1

	modprobe nvmet-rdma && modprobe brd rd_nr=1 rd_size=8192 && await 30 test -d $NVMET &&
		mkdir $subsystem $subsystem/namespaces/1 $port &&
		echo 1 >$subsystem/attr_allow_any_host &&
		printf /dev/ram0 >$subsystem/namespaces/1/device_path &&
		echo 1 >$subsystem/namespaces/1/enable &&
		echo rdma >$port/addr_trtype && echo ipv4 >$port/addr_adrfam &&
		echo "$ADDR4" >$port/addr_traddr && echo 4420 >$port/addr_trsvcid &&
		ln -s $subsystem $port/subsystems/
}

nvme_moves_data() {
	export_disk && nvme connect -t rdma -a "$ADDR4" -s 4420 -n $NQN -i 1 -Q 16 &&
		await 30 test -b /dev/nvme0n1 && head -c 1M /dev/urandom >data &&
		dd if=data of=/dev/nvme0n1 bs=256k oflag=direct && cmp -n 1M data /dev/ram0 &&
		dd if=/dev/nvme0n1 bs=256k count=4 iflag=direct | cmp - data
}

stop_nvme() {
	nvme disconnect -n $NQN && rm $NVMET/ports/1/subsystems/$NQN && rmdir $NVMET/ports/1
}

# tos [VALUE]
tos() {
	local device=/sys/kernel/config/rdma_cm/rxe0

	mkdir $device && { (($# == 0)) || echo "$1" >$device/ports/1/default_roce_tos; } &&
		cat $device/ports/1/default_roce_tos && rmdir $device
}

has_tos() { equal "$(tos)" "$1"; }

comes_up_with() {
	require "the initramfs loaded rdma_cm" test -d /sys/module/rdma_cm/holders/nvme_rdma
	require "soft-RoCE comes up, and rdma-core loads its modules" add_device
	require "both modules are $1's" running "$1"
}

switches_to() {
	require "kcma-switch $1 tests the new modules" prints "check' passes" 0 kcma-switch "$1"
	require "both modules are $1's" running "${2:-$1}"
	require "rdma-core's consumers are back" ls /sys/module/rdma_cm/holders/{ib_iser,rpcrdma}
	require "and so is the ToS" has_tos 106
}

# The scenarios

first_process() {
	require "the initramfs loaded rdma_cm" test -d /sys/module/rdma_cm/holders/nvme_rdma
	require "rdma_ucm loads" modprobe rdma_ucm
	require "both modules are $1's" running "$1"
	if grep -qw kcma.off /proc/cmdline; then
		require "the pair unloads" rmmod rdma_ucm nvme_rdma rdma_cm
		require "and loads again" modprobe rdma_ucm
		require "as stock" running stock
	fi
}

# The recipe of install.md, on a host that has kcma but off.
roll_out() {
	require "the kernel is locked down" grep -F '[integrity]' /sys/kernel/security/lockdown
	comes_up_with stock
	require "a ToS is set" tos 106
	require "the survey finds only idle consumers" prints "load again.*rpcrdma" 0 kcma-switch -n kcma
	switches_to kcma
	require "sysctl.d applies" holds $TIMEOUT_MS 30000
	require "in a new namespace too" prints '^30000$' 0 unshare --net cat $TIMEOUT_MS
	require "/dev/rdma_cm is the device" await 30 test /dev/rdma_cm -ef /dev/infiniband/rdma_cm
	require "NVMe-oF moves data" nvme_moves_data
	require "and the host is busy meanwhile" prints "has a controller" 3 kcma-switch stock
	require "it stops" stop_nvme
	switches_to stock
}

# The host has run since before the upgrade: it has the old initramfs and rdma_ucm.
upgraded() {
	modprobe ib_uverbs
	require "the old rdma_ucm loads" insmod /root/old/rdma_ucm.ko
	comes_up_with kcma-0.1.0
	require "a ToS is set" tos 106
	echo 40000 >$TIMEOUT_MS
	switches_to kcma "kcma-$1"
	require "a sysctl that was set is carried over" holds $TIMEOUT_MS 40000
	require "one at its old default is not" not holds $BACKLOG 1024
}

serves() {
	comes_up_with kcma
	require "sysctl.d applies" holds $TIMEOUT_MS 30000
	require "kcma status is content" kcma status
	require "kcma check passes for a user" setpriv --reuid 65534 kcma check -t 60000
	require "rping passes" rping_passes
	require "NVMe-oF moves data" nvme_moves_data
}

fell_back() {
	first_process stock
	require "kcma status says so" prints "no modules for this kernel" 1 kcma status
}

eval "$(</root/scenario)"
echo finished
