# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs in the booted Debian root. usage: booted.sh kcma|stock

exec >/root/output 2>&1
export NODE=1 SLOWDOWN=4 DEVICE=rxe PEER_OUT=
# shellcheck source=tests/lib/guest.sh
. /root/guest.sh
cd /run || exit
trap sync EXIT
readonly NQN=nqn.2024-01.org.example:kcma NVMET=/sys/kernel/config/nvmet

# running kcma|stock
running() {
	local ours

	ours=$(grep -ls ^kcma- /sys/module/rdma_{cm,ucm}/version | wc -l)
	[[ -d /sys/module/rdma_ucm ]] && equal "$ours" "$([[ $1 == kcma ]] && echo 2 || echo 0)"
}

add_device() {
	ip link add d0 up type dummy && ip address add "$ADDR4/24" dev d0 &&
		modprobe rdma_rxe && rdma link add rxe0 type rxe netdev d0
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
		dd if=/dev/nvme0n1 bs=256k count=4 iflag=direct | cmp - data &&
		nvme disconnect -n $NQN && rm $NVMET/ports/1/subsystems/$NQN
}

require "the initramfs loaded rdma_cm" test -d /sys/module/rdma_cm/holders/nvme_rdma
require "soft-RoCE comes up" add_device
require "udev loads rdma_ucm for it" await 60 test -c /dev/infiniband/rdma_cm
require "both modules are $1's" running "$1"
require "rping passes" rping_passes
require "NVMe-oF moves data" nvme_moves_data
if [[ $1 == kcma ]]; then
	require "/dev/rdma_cm is the device" await 30 test /dev/rdma_cm -ef /dev/infiniband/rdma_cm
	require "the kcma command runs" kcma stats
	# shellcheck disable=SC2046
	require "the consumers unload" rmmod $(find /sys/module/rdma_cm/holders -type l \
		! -name rdma_ucm -printf '%f ')
	for modules in stock kcma; do
		require "kcma-switch $modules succeeds" kcma-switch $modules
		require "both modules are $modules's" running $modules
	done
fi
if grep -qF '[integrity]' /sys/kernel/security/lockdown; then
	check_signature=$(echo /usr/src/kcma-*/host/check-signature)
	require "a key that is not enrolled is refused" not "$check_signature" /var/lib/dkms/mok.pub
	require "the enrolled key passes" "$check_signature" /root/enrolled.der
fi
echo finished
