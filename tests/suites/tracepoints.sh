# SPDX-License-Identifier: GPL-2.0
#
# The rdma_cma tracepoints have stock's names and fields, and fire with stock's values.
# run-all: kernel=6.12 device=rxe icount=1 compare=stock

# shellcheck source=tests/lib/weather.sh
. "$TREE/tests/lib/weather.sh"

TRACING=/sys/kernel/tracing
EVENTS=$TRACING/events/rdma_cma

# An event's number depends on what was loaded before it.
formats() { cat "$EVENTS"/*/format | grep -v '^ID:'; }

# Each id's lines keep their order. Which of two ids runs first is up to the scheduler.
# Stock shows a destination that is not set in three ways.
traces() {
	sed -En -e '/:700[12] |name=/!d' -e 's/dst=(\(einval\)|0\.0\.0\.0:0|\[::\]:0)/dst=none/' \
		-e 's/^ *([a-z_]+): (cm\.id=[0-9]+)?/\2 \1:/p' $TRACING/trace | sort -s -k1,1
}

unfired() {
	local event

	for event in "$EVENTS"/*/; do
		event=${event%/}
		[[ $(</run/traces) == *" ${event##*/}:"* ]] || echo "${event##*/}"
	done
}

require network weather_network
require tracefs busybox mount -t tracefs none $TRACING
require "the events exist" test -d $EVENTS
echo 0 >$TRACING/options/context-info
echo 1 >$EVENTS/enable
# The rig builds cmtest_traced because it is named here.
cmtest traced
traces >/run/traces
check "every event fires" equal "$(unfired)" ""
{ formats && cat /run/traces; } >"$OUT/transcript"
