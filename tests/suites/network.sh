# SPDX-License-Identifier: GPL-2.0
#
# Devices that come and go, and the network around them.

# shellcheck source=tests/consumer/topology.sh
. "$TREE/tests/consumer/topology.sh"

require topology wider_topology
mount_configfs
TRANSCRIPT=$OUT/transcript "$BIN/network" 'transcript_*'
cmtest resolver
"$BIN/network"
check no-ids-left await 10 no_ids
