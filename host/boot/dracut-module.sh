#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# For dracut: nvme-rdma may load rdma_cm before the root is there.
# shellcheck disable=SC1091,SC2154

check() { return 0; }

kcma_modules() (
	. @HELPERS@/common.sh
	is_off || compgen -G "$INSTALLED/$kernel/rdma_*.ko"
)

installkernel() {
	local file

	for file in $(kcma_modules); do
		inst_simple "$file"
		# shellcheck disable=SC2046
		hostonly='' instmods "$(basename "$file" .ko)" $(modinfo -F depends "$file" | tr , ' ')
	done
}

install() {
	if [[ $(kcma_modules) ]]; then
		inst_multiple @HELPERS@/load @HELPERS@/common.sh /lib/modprobe.d/kcma.conf \
			cat insmod mkdir modinfo modprobe mv
	else
		rm -f "$initdir/lib/modprobe.d/kcma.conf"
	fi
}
