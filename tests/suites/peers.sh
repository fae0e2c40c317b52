# SPDX-License-Identifier: GPL-2.0
#
# Two guests on one cable, one with our modules and one with stock's. Each is
# client and server to the other.
# run: kernel=6.12 device=siw peer=stock
# run-all: device=rxe peer=stock

. "$TREE/tests/lib/programs.sh"

# in_turn NODE NAME SERVER CLIENT: that node serves, and the other calls.
in_turn() {
	next_port
	if ((NODE == $1)); then
		start_server "$3 -p $port"
		meet $port
		check "$2, as the server" served_well
	else
		meet $port
		check "$2, as the client" run_client "$4 -p $port"
	fi
}

served_well() { wait "$server" || { cat server.log; false; }; }

hears_of_death() { await 30 grep -q "DISCONNECT EVENT" server.log; }

# killed_client NODE: that node serves a client which is killed in mid-traffic.
killed_client() {
	next_port
	if ((NODE == $1)); then
		start_server "rping -s -a $ADDR4 -p $port"
		meet $port
		check "the server hears that its client was killed" hears_of_death
		stop_server >/dev/null 2>&1
	else
		meet $port
		rping -c -v -a "$PEER4" -p $port >pings$port &
		check "traffic flows" await 30 test -s pings$port
		kill -KILL $!
		wait $! 2>/dev/null
	fi
}

# An interrupt would deliver the other guest's packets even during an unpreempted call.
receive_in_a_thread() { echo 1 >/sys/class/net/d0/threaded; }

# A neighbour is asked for from the link-local address, so not while that is still being checked.
ipv6_ready() { [[ $(ip -6 address show dev d0 scope link -tentative) ]]; }

require "device" soft_device
[[ $DEVICE != siw ]] || require "a thread receives the packets" receive_in_a_thread
require "IPv6 is ready" await 30 ipv6_ready
require "the peer is up" meet up
ping="-C 20 -S 1024 -V"
for host in 1 2; do
	in_turn $host "rping over IPv4" "rping -s -a $ADDR4 $ping" "rping -c -a $PEER4 $ping"
	in_turn $host "rping over IPv6" "rping -s -a $ADDR6 $ping" "rping -c -a $PEER6 $ping"
	sends_first=1 in_turn $host "ucmatose, on every address" "ucmatose -c 8 -C 5" \
		"ucmatose -s $PEER4 -c 8 -C 5"
	killed_client $host
done
check "no id is left" await 30 no_ids
meet finished
