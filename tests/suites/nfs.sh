# SPDX-License-Identifier: GPL-2.0
#
# NFS over RDMA, with the server and the client in one guest.
# run: kernel=oldest device=rxe
# run-all: device=siw

. "$TREE/tests/lib/nfs.sh"

restart() { stop_nfsd && start_nfsd; }

# The server listens on every address, so it serves the new device unasked.
replug() { within 90 rdma link delete "${DEVICE}0" && soft_link; }

# A graceful disconnect makes siw forget an RDMA Read that is in flight, and svcrdma then leaks a
# memory region, whichever CM is loaded. So on siw the fault comes between writes.
outlasts() {
	if [[ $DEVICE == siw ]]; then
		"$1" && nfs_io
	else
		survives mnt/file /run/export/file "$1"
	fi
}

require "device" soft_device
[[ $DEVICE != siw ]] || require "scheduler" servers_run_on
require "exports" nfs_exports
[[ $KERNEL == debug ]] || echo 10 >/proc/fs/nfsd/nfsv4gracetime
require "server" start_nfsd

require "mount version 3" mount_v3
check "I/O with version 3" nfs_io
# A request that svcrdma took as it stopped would be left, and the device could never go.
for round in 1 2 3; do
	require "writes survive server restart $round" outlasts restart
done
require "writes survive a change of device" outlasts replug
check "unmount version 3" within 60 umount mnt

# The debug kernel is built without version 4.
if [[ $KERNEL != debug ]]; then
	require "mount version 4.2 over IPv6" mount_nfs "[$ADDR6]:/" vers=4.2,proto=rdma6
	check "I/O with version 4.2" nfs_io
	check "unmount version 4.2" within 60 umount mnt
else
	does_not_apply "version 4.2" "to the debug kernel"
fi

stop_nfsd
