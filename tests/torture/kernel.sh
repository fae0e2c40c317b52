# SPDX-License-Identifier: GPL-2.0
#
# What the scenes of $BIN/torture need from the kernel.

# text_of MODULE: where its code starts and ends, as START,END.
text_of() {
	local start size

	read -r start <"/sys/module/$1/sections/.text"
	read -r _ size _ < <(size -A "$CM_DIR/$1.ko" | grep '^\.text ')
	printf '%#x,%#x\n' "$start" $((start + size))
}

# $TEXT tells failslab and freeze.ko which code is ours.
load_peers() {
	TEXT=$(text_of rdma_cm),$(text_of rdma_ucm)
	export TEXT
	insmod "$KMOD/peers.ko"
}
