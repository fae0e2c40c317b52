# SPDX-License-Identifier: GPL-2.0
#
# A kernel consumer meets what real adapters and drivers do, and software devices do not.
# run: kernel=6.12 device=rxe icount=1
# run-all: kernel=debug device=rxe icount=1

# shellcheck source=tests/lib/weather.sh
. "$TREE/tests/lib/weather.sh"

silent_host() { ip neighbour add 198.51.100.9 dev left lladdr 02:00:00:00:01:09; }

order_events() { rmmod rdma_ucm rdma_cm && modprobe rdma_cm ordered_events=1 && modprobe rdma_ucm; }

rnics() { insmod "$KMOD/vrnic.ko" && DEVICE=vrnic soft_links spare plain; }

require network weather_network
require "a silent host" silent_host
[[ $MODULES == stock ]] || require "events are ordered" order_events
# The rig builds cmtest_drivers, cmtest_handlers and cmtest_rnics because they are named here.
WAIT=100 cmtest drivers handlers
require rnics rnics
cmtest rnics
"$BIN/weather" 'vrnic_*'
