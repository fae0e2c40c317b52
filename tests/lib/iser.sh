# SPDX-License-Identifier: GPL-2.0
#
# A LIO target that exports the RAM disk over iSER, and open-iscsi as its initiator.

. "$TREE/tests/lib/storage.sh"

iqn=iqn.2024-01.org.example:disk
portal_group=/sys/kernel/config/target/iscsi/$iqn/tpgt_1
portal=$portal_group/np/$ADDR4:3260

iser_target() {
	servers_run_on || return
	modprobe -a ib_isert ib_iser target_core_iblock sd_mod && ram_disk && mount_configfs &&
		lio_disk $portal_group && mkdir "$portal" && portal_up &&
		echo 0 >$portal_group/attrib/authentication &&
		echo 1 >$portal_group/attrib/generate_node_acls &&
		echo 0 >$portal_group/attrib/demo_mode_write_protect &&
		echo 1 >$portal_group/enable && listening 3260
}

portal_up() { echo 1 >"$portal/iser"; }

portal_down() { echo 0 >"$portal/iser"; }

iscsi_node() { within 60 iscsiadm -m node -T $iqn -p "$ADDR4:3260" -I iser "$@"; }

# With full preemption the initiator can disconnect before rxe has acknowledged the target's
# answer to a logout, and isert warns when that send is flushed. So there the target leaves first.
iser_logout() {
	[[ $KERNEL != debug ]] || echo 0 >$portal_group/enable
	iscsi_node --logout
}

iscsid_listening() { grep -q ISCSIADM_ABSTRACT_NAMESPACE /proc/net/unix; }

iser_login() {
	mount -t tmpfs none /etc/iscsi && mkdir -p /run/lock/iscsi || return
	echo InitiatorName=iqn.2024-01.org.example:host >/etc/iscsi/initiatorname.iscsi
	: >/etc/iscsi/iscsid.conf
	iscsid -f >"$OUT/iscsid" 2>&1 &
	await 30 iscsid_listening && iscsi_node -o new && iscsi_node --login &&
		await 30 test -b /dev/sda && has_id "state CONNECT.*ib_iser"
}
