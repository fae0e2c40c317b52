# SPDX-License-Identifier: GPL-2.0
#
# The NFS server and isert answer a bonding failover by listening anew inside
# their ADDR_CHANGE handlers, while the old listener still holds the port.
# Stock refuses that bind, and the service is gone until someone restarts it.
# run: kernel=6.12 device=rxe

. "$TREE/tests/lib/iser.sh"
. "$TREE/tests/lib/nfs.sh"

bonded_device() {
	modprobe -a dummy bonding && ip -batch - <<-EOF && soft_link
		link set lo up
		link add d0 type bond mode active-backup fail_over_mac active
		link add leg0 master d0 type dummy
		link add leg1 master d0 type dummy
		address add $ADDR4/24 dev d0
		link set d0 up
	EOF
}

# Only nfsd's netlink interface, which Linux 6.1 lacks, can bind to one address.
nfsd_on_one_address() {
	python3 -S - "$ADDR4" <<'PYTHON' && echo 4 >/proc/fs/nfsd/threads && listening 20049
import socket, struct, sys

NETLINK_GENERIC, REQUEST, ACK, NESTED = 16, 1, 4, 0x8000
CONTROLLER, GET_FAMILY, FAMILY_NAME, LISTENER_SET = 16, 3, 2, 6
netlink = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_GENERIC)

def attribute(kind, value):
    return struct.pack("HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)

def ask(family, flags, command, body):
    netlink.send(struct.pack("IHHIIBBH", 20 + len(body), family, flags, 0, 0, command, 1, 0) + body)
    return netlink.recv(65536)

name = attribute(FAMILY_NAME, b"nfsd\0")
(nfsd,) = struct.unpack_from("H", ask(CONTROLLER, REQUEST, GET_FAMILY, name), 20 + len(name) + 4)
address = (struct.pack("H", socket.AF_INET) + struct.pack("!H", 20049) +
           socket.inet_aton(sys.argv[1]) + bytes(8))
listener = attribute(NESTED | 1, attribute(1, address) + attribute(2, b"rdma\0"))
sys.exit(-struct.unpack_from("i", ask(nfsd, REQUEST | ACK, LISTENER_SET, listener), 16)[0])
PYTHON
}

# listener_number PORT: the number that `rdma resource` gives the listener.
listener_number() { cm_ids | sed -n "/state LISTEN.*:$1 /s/.*cm-idn \([0-9]*\).*/\1/p"; }

gone() { [[ $1 ]] && ! has_id "cm-idn $1 "; }

# outcome NAME PORT OLD_NUMBER COMMAND...: the command uses the new listener.
outcome() {
	check "$1 destroys its old listener" await 30 gone "$3"
	if [[ $MODULES == stock ]]; then
		check "$1 is left with no listener" not listening "$2"
	else
		check "$1 has a new listener" listening "$2"
		check "$1 serves verified I/O" "${@:4}"
	fi
}

uses_iser() { iser_login && verified_io /dev/sda /dev/ram0 && iser_logout; }

uses_nfs() { mount_v3 && nfs_io && within 60 umount mnt; }

require "bond" bonded_device
require "iSER target" iser_target
require "NFS exports" nfs_exports
if ! kernel_since 6.10; then
	require "NFS server on every address" start_nfsd
else
	require "NFS server on one address" nfsd_on_one_address
fi
isert=$(listener_number 3260) nfsd=$(listener_number 20049)

require "failover" ip link set d0 type bond active_slave leg1
outcome isert 3260 "$isert" uses_iser
if ! kernel_since 6.10; then
	check "nfsd keeps its wildcard listener" uses_nfs
else
	outcome nfsd 20049 "$nfsd" uses_nfs
fi

stop_nfsd
portal_down
