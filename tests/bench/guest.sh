# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs in the guest: measures each SCENARIO:N in $SAMPLES, under $PROFILER if that is set.
set -eu
export SLEEPER=$KMOD/slow_handlers.ko PATH=/usr/sbin:/usr/bin

modprobe dummy numdummies=0
modprobe -a rdma_rxe ib_uverbs veth sch_netem
insmod "$KMOD/idle_clock.ko"
busybox mount -t cgroup2 none /sys/fs/cgroup
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/tenant
ip link set lo up
# Room for 100,000 unresolved neighbours.
for threshold in /proc/sys/net/ipv4/neigh/default/gc_thresh[123]; do
	echo 1000000 >"$threshold"
done

# shellcheck disable=SC2086 # lists of words
${PROFILER-} "$CMBENCH" $SAMPLES >"$OUT/figures"
echo "ok every sample was taken"
