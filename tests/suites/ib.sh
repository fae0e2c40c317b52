# SPDX-License-Identifier: GPL-2.0
#
# Native InfiniBand on the virtual HCA, through the device and from a kernel consumer.
# run: kernel=6.12 device=vhca icount=1 compare=stock timeout=600

# shellcheck source=tests/vhca/fabric.sh
. "$TREE/tests/vhca/fabric.sh"
# shellcheck source=tests/vhca/lookups.sh
. "$TREE/tests/vhca/lookups.sh"

consumer() {
	local stock=0

	[[ $MODULES != stock ]] || stock=1
	insmod "$KMOD/cmtest.ko" server=198.51.100.1 stock=$stock && insmod "$KMOD/ib_consumer.ko"
}

# The cases that the kernel API's suite runs on RoCE and iWARP.
common_cases() {
	local group

	for group in ids connections datagrams contexts verdicts ulps; do
		insmod "$KMOD/cmtest_$group.ko" && cat "/sys/kernel/debug/cmtest/$group" || return
	done
}

vhca_mads_as_stock
require "the subnet comes up" vhca_fabric
require "the kernel consumer loads" consumer
trap 'cp /run/transcript "$OUT"' EXIT
with_lookups 'lookup_*'
"$BIN/ib"
vhca reset
[[ ${CASE-} ]] || common_cases || exit
"$BIN/ib" unplug_under_ipoib || exit
check "the subnet unloads" rmmod ib_consumer vhca
