# SPDX-License-Identifier: GPL-2.0
#
# An NFS server that exports /run/export, and a client that mounts it on mnt.

. "$TREE/tests/lib/storage.sh"

nfs_exports() {
	modprobe -a rpcrdma nfsd && mkdir -p /run/export /run/rpcbind mnt &&
		mount -t tmpfs none /run/export && mount -t tmpfs none /var/lib/nfs &&
		mount -t nfsd none /proc/fs/nfsd &&
		mkdir /var/lib/nfs/{v4recovery,sm,sm.bak} && touch /var/lib/nfs/{etab,rmtab} &&
		: >/run/export/file && rpcbind &&
		exportfs -i -o rw,fsid=0,insecure,no_root_squash,no_subtree_check '*:/run/export' &&
		rpc.mountd
}

start_nfsd() {
	echo "rdma 20049" >/proc/fs/nfsd/portlist && echo 4 >/proc/fs/nfsd/threads && listening 20049
}

stop_nfsd() { echo 0 >/proc/fs/nfsd/threads; }

# mount_nfs SOURCE OPTIONS
mount_nfs() {
	within 60 mount -t nfs -o "$2,port=20049" "$1" mnt &&
		grep 'xprt:.rdma' /proc/self/mountstats && has_id "state CONNECT.*rpcrdma"
}

mount_v3() { mount_nfs "$ADDR4:/run/export" vers=3,proto=rdma,mountproto=tcp,nolock; }

nfs_io() { verified_io mnt/file /run/export/file; }
