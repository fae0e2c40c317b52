# SPDX-License-Identifier: GPL-2.0
#
# Seeded walks through the ABI, and damaged request headers, give the same
# transcript on stock and on ours. SEED, FIRST, EPISODES and HEADERS choose them.
#
# run: kernel=6.12 device=rxe+siw+vhca icount=1 compare=stock timeout=600

# shellcheck source=tests/lib/torture.sh
. "$TREE/tests/lib/torture.sh"

transcribe() {
	echo "device $DEVICE" >>"$OUT/transcript"
	[[ $DEVICE != vhca ]] || torture fuzz_headers
	torture differential
}

on_each_device transcribe
