# SPDX-License-Identifier: GPL-2.0
#
# `make demo`: an unmodified rping over RoCE and iWARP, two failures and a crash explained.
# run: kernel=6.12 device=rxe modules=kcma

. "$TREE/tests/lib/programs.sh"

heading() { printf '\n== %s\n' "$1"; }

# show COMMAND...: run it as if typed, and keep its output in the file "shown".
show() {
	echo "\$ $*"
	within 60 "$@" >shown 2>&1
	cat shown
}

ping_over() {
	next_port
	echo "\$ rping -s -a $1 -p $port -C 3 -V &"
	start_server "rping -s -a $1 -p $port -C 3 -V"
	show rdma resource show cm_id
	show rping -c -a "$1" -p $port -C 3 -V -v
	check "three pings came back intact" equal "$(grep -c 'ping data' shown)" 3
	wait "$server"
}

heading "Linux $RELEASE, with two software RDMA devices"
require "devices" both_devices
show kcma status
show rdma link

heading "rping over RoCE"
ping_over "$ADDR4"

heading "rping over iWARP"
ping_over "$IWARP4"

heading "Why did it fail? Nothing listens on this port"
show rping -c -a "$ADDR4" -p 4420
show kcma why -c 2
check "the refusal is explained" grep no_listener shown

heading "Which step fails? This address has no RDMA device"
ip link add plain0 up type dummy
ip address add 203.0.113.1/24 dev plain0
show kcma ping 203.0.113.2 4420
check "the missing device is named" grep no_rdma_device shown

heading "Who hung up? The server is killed under a connection"
echo "\$ rping -s -a $ADDR4 -p 7175 & rping -c -a $ADDR4 -p 7175 &"
rping -s -a "$ADDR4" -p 7175 &>/dev/null &
server=$!
require "the server listens" await 30 listening 7175
rping -c -a "$ADDR4" -p 7175 &>/dev/null &
require "the client connects" await 30 kcma ids role=server state=established
show kcma ids state=established
# A running client can see its I/O fail, and hang up before the dying server's id is closed.
kill -STOP $!
require "the client pauses" await 30 grep -q 'State:.T' /proc/$!/status
echo "\$ kill -9 $server"
{ kill -9 $server; wait $server; } 2>/dev/null
require "the client hears of it" await 30 kcma log :7175 role=client
show kcma log :7175
check "the server's end says killed" grep "rping/$server ended .*how=exit signal=9" shown
check "the client's end says the peer" grep "ended .* to $ADDR4:7175 .*ended_by=peer" shown
{ kill -9 $!; wait $!; } 2>/dev/null
echo
