# SPDX-License-Identifier: GPL-2.0
#
# An NVMe-oF target that exports the RAM disk, and a host for it.

. "$TREE/tests/lib/storage.sh"

nvmet=/sys/kernel/config/nvmet
nqn=nqn.2024-01.org.example:disk

nvme_target() {
	local namespace=$nvmet/subsystems/$nqn/namespaces/1

	modprobe -a nvmet_rdma nvme_rdma && ram_disk && mount_configfs &&
		mkdir $nvmet/subsystems/$nqn $namespace &&
		echo 1 >$nvmet/subsystems/$nqn/attr_allow_any_host &&
		echo -n /dev/ram0 >$namespace/device_path && echo 1 >$namespace/enable
}

# add_port 4|6 ADDRESS
add_port() {
	local port=$nvmet/ports/$1

	mkdir "$port" && echo rdma >"$port/addr_trtype" && echo "ipv$1" >"$port/addr_adrfam" &&
		echo "$2" >"$port/addr_traddr" && echo 4420 >"$port/addr_trsvcid" && port_up "$1"
}

port_up() { ln -s $nvmet/subsystems/$nqn "$nvmet/ports/$1/subsystems"; }

port_down() { rm "$nvmet/ports/$1/subsystems/$nqn"; }

# nvme_to ADDRESS COMMAND [OPTION...]
nvme_to() {
	within 60 nvme "${@:2}" -t rdma -a "$1" -s 4420 -q nqn.2024-01.org.example:host
}

find_disk() {
	for disk in /dev/nvme*n1; do
		[[ -b $disk ]] && return
	done
}

# connect ADDRESS [OPTION...]: sets $disk.
connect() {
	nvme_to "$1" connect -n $nqn --nr-io-queues 2 --queue-size 16 --reconnect-delay 1 \
		--keep-alive-tmo 60 "${@:2}" &&
		await 30 find_disk && has_id "state CONNECT.*nvme_rdma"
}

disconnect() { within 90 nvme disconnect -n $nqn; }

controller_is() { grep -qx "$1" /sys/class/nvme/nvme*/state; }
