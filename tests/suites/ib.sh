# SPDX-License-Identifier: GPL-2.0
#
# Native InfiniBand on the virtual HCA, through the device and from a kernel consumer.

# shellcheck source=tests/vhca/fabric.sh
. "$TREE/tests/vhca/fabric.sh"

require "the subnet comes up" vhca_fabric
insmod "$KMOD/cmtest.ko" server=198.51.100.1 stock="$([[ $MODULES == stock ]] && echo 1 || echo 0)"
insmod "$KMOD/ib_consumer.ko"
trap 'cp /run/transcript "$OUT"' EXIT
"$BIN/ib"
"$BIN/ib" unplug_under_ipoib
