# SPDX-License-Identifier: GPL-2.0
#
# Native InfiniBand on the virtual HCA, through the device and from a kernel consumer.
# run: kernel=6.12,6.1 device=vhca icount=1 compare=stock timeout=600

# shellcheck source=tests/vhca/fabric.sh
. "$TREE/tests/vhca/fabric.sh"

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

require "the subnet comes up" vhca_fabric
require "the kernel consumer loads" consumer
trap 'cp /run/transcript "$OUT"' EXIT
"$BIN/ib" || echo "not ok the cases ran to their end"
[[ ${CASE-} ]] || common_cases || exit
"$BIN/ib" unplug_under_ipoib || exit
check "no id is left" await 30 no_ids
check "the subnet unloads" rmmod ib_consumer vhca
