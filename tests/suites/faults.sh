# SPDX-License-Identifier: GPL-2.0
#
# Failed allocations, and damaged commands and headers, under the sanitizers.

# shellcheck source=tests/torture/site.sh
. "$TREE/tests/torture/site.sh"
# shellcheck source=tests/torture/kernel.sh
. "$TREE/tests/torture/kernel.sh"

injure() {
	torture 'faults_in_*'
	[[ $DEVICE == siw ]] || torture fuzz_commands
	[[ $DEVICE != vhca ]] || torture fuzz_headers
}

torture loading_despite_faults
require "kernel peers load" load_peers
on_each_device injure
check "modules unload" rmmod peers rdma_ucm rdma_cm
