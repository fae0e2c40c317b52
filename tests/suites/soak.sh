# SPDX-License-Identifier: GPL-2.0
#
# OPERATIONS random operations on each device from several threads, under the sanitizers.

# shellcheck source=tests/torture/site.sh
. "$TREE/tests/torture/site.sh"

soak() { torture soak; }

# A thread that waits for a silent peer does no other work.
echo 1000 >/proc/sys/net/rdma_cm/connect_timeout_ms
require "kernel peers load" insmod "$KMOD/peers.ko"
on_each_device soak
check "modules unload" rmmod peers rdma_ucm rdma_cm
