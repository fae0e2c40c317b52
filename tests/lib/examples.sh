# SPDX-License-Identifier: GPL-2.0
#
# librdmacm's example programs, whichever build of them is first on the PATH.

. "$TREE/tests/lib/programs.sh"

# both_ends PROGRAM ADDRESS OPTIONS
both_ends() { sends_first=1 pair "$1 -b $2 -p $port $3" "$1 -s $2 -p $port $3"; }

file_arrives() {
	head -c 1M /dev/urandom >sent &&
		sends_first=1 served "rcopy -p $port" "rcopy sent $ADDR4:$PWD/received -p $port" &&
		cmp sent received
}

# udaddy's -p is the port space.
datagrams() { port=7174 pair "udaddy -b $1" "udaddy -s $1"; }

example() { next_port; check "$@"; }

rsocket_test="-S 4096 -C 20 -I 1 -T v"

for address in "$ADDR4" "$ADDR6"; do
	example "rping $address" pings "$address"
	example "ucmatose $address" both_ends ucmatose "$address" "-c 4 -C 5 -m -t 32"
	example "rstream $address" both_ends rstream "$address" "$rsocket_test"
	next_port
	check "rdma_server $address" \
		pair "rdma_server -s $address -p $port" "rdma_client -s $address -p $port"
	except_on_siw check "udaddy $address" datagrams "$address"
done
# iWARP has no rdma_establish().
except_on_siw example "rping with its own QP" pings "$ADDR4" -q
example "riostream" both_ends riostream "$ADDR4" "$rsocket_test"
example "rcopy" file_arrives
next_port
check "rdma_xserver, on every address" \
	pair "rdma_xserver -p $port -c r" "rdma_xclient -s $ADDR4 -p $port -c r"
