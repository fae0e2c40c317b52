# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# with_lookups GLOB: cases of tests/user/ib/ that look services up, which older stock cannot.
with_lookups() {
	if kernel_since 6.18; then
		STOCK_HAS_LOOKUPS=1 "$BIN/ib" "$1"
	elif [[ $MODULES != stock ]]; then
		"$BIN/ib" "$1"
	else
		does_not_apply "$1" "to stock before Linux 6.18"
	fi
}
