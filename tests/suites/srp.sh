# SPDX-License-Identifier: GPL-2.0
#
# SRP, with ib_srp logging in to ib_srpt by IP address. Over siw that
# login fails on stock too.
# run: kernel=newest device=rxe

. "$TREE/tests/lib/storage.sh"

srpt=/sys/kernel/config/target/srpt

srp_target() {
	modprobe -a ib_srpt ib_srp target_core_iblock sd_mod && ram_disk && mount_configfs || return
	read -r gid <"/sys/class/infiniband/${DEVICE}0/ports/1/gids/0"
	read -r guid <"/sys/class/infiniband/${DEVICE}0/node_guid"
	gid=${gid//:/} guid=${guid//:/}
	portal_group=$srpt/0x$gid/tpgt_1
	local access=$portal_group/acls/0x0000000000000001${gid:16}/lun_0

	lio_disk "$portal_group" && mkdir -p "$access" && ln -s "$portal_group/lun/lun_0" "$access" &&
		echo 1 >"$portal_group/enable" && echo 5555 >$srpt/discovery_auth/rdma_cm_port &&
		listening 5555
}

# log_in_as NUMBER
log_in_as() {
	echo "id_ext=$guid,ioc_guid=$guid,dest=$ADDR4:5555,initiator_ext=$1,queue_size=16" \
		>"/sys/class/infiniband_srp/srp-${DEVICE}0-1/add_target"
}

login() { log_in_as 1 && await 30 test -b /dev/sda && has_id "state CONNECT.*ib_srp]"; }

stranger_is_rejected() { not log_in_as 2 && dmesg | grep "Rejected login for initiator"; }

logout() { echo 1 >"$(echo /sys/class/srp_remote_ports/*)/delete"; }

require "device" soft_device
require "target" srp_target
check "an unknown initiator is rejected" stranger_is_rejected
require "login" login
check "I/O" verified_io /dev/sda /dev/ram0
check "logout" logout
echo 0 >$srpt/discovery_auth/rdma_cm_port
