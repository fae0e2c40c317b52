# SPDX-License-Identifier: GPL-2.0
#
# svcrdma forgets a request that no thread has taken when the server stops. Its client must be told.
# Only svcrdma could destroy the forgotten id, so one is left.
# run-all: kernel=6.12 device=rxe icount=1 modules=kcma
# fails: ^not ok - 1 ids are left

. "$TREE/tests/lib/nfs.sh"
# shellcheck source=tests/lib/weather.sh
. "$TREE/tests/lib/weather.sh"

require network weather_network
require exports nfs_exports
"$BIN/weather" 'nfsd_*'
