# SPDX-License-Identifier: GPL-2.0
#
# Users of librdmacm from outside rdma-core: perftest, qperf and libfabric.
# run: kernel=oldest device=siw
# run-all: device=rxe

. "$TREE/tests/lib/programs.sh"

perftest() {
	local options="-R -F -d ${DEVICE}0 -p $port -n 20 -s 4096 ${*:2}"

	pair "$1 $options" "env LD_PRELOAD=$BIN/patient $1 $options $ADDR4" && cat client.log &&
		grep -E '^ *4096 +(20|80) ' client.log
}

# reports SERVER CLIENT REGEX
reports() { ready=tcp_listening served "$1" "$2" && cat client.log && grep -E "$3" client.log; }

require "device" soft_device
for program in ib_send_lat ib_read_bw "ib_write_bw -q 4"; do
	next_port
	# shellcheck disable=SC2086
	check "$program" perftest $program
done
next_port
# qperf tells its client the port before it listens there, so the client must not preempt it.
check "qperf" reports "chrt --fifo 1 qperf -lp $port" \
	"qperf -lp $port $ADDR4 -cm1 -t 1 -to 30 rc_lat" "latency *="
next_port
pingpong="fi_pingpong -p verbs -e msg -c -I 10 -S 1024"
check "fi_pingpong" reports "$pingpong -B $port" "$pingpong -P $port $ADDR4" "^1k +10 +=10 "
