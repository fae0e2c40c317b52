# SPDX-License-Identifier: GPL-2.0
#
# The gate, which keeps requests to dead hosts out of ib_mad's few slots.
# run: kernel=newest device=rxe icount=1 modules=kcma
# run-all: kernel=debug device=rxe icount=1 modules=kcma

# shellcheck source=tests/lib/weather.sh
. "$TREE/tests/lib/weather.sh"

require network weather_network
"$BIN/weather" 'gate_*'
require "a long cable" cable_delay 40ms
"$BIN/weather" 'distant_host_*'
