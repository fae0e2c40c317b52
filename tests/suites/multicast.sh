# SPDX-License-Identifier: GPL-2.0
#
# RoCE multicast between two guests, one with our modules and one with stock's.
# run: kernel=6.12 device=rxe peer=stock

group=233.252.0.1
round=0

in_igmp_group() { grep -q 0100FCE9 /proc/net/igmp; }

says() { await 30 grep -q "$1" member.log || { cat member.log; false; }; }

# start_member ROLE: it stays in the group until stop_member.
start_member() {
	: >member.log
	exec 3> >(exec groupcast "$1" "$ADDR4" $group >member.log 2>&1)
	says joined
}

stop_member() { exec 3>&- && await 30 not in_igmp_group && await 30 no_ids; }

# exchange SENDER ROLE: that node sends in this role, and the other receives.
exchange() {
	round=$((round + 1))
	if ((NODE == $1)); then
		meet joined$round
		check "$2: joins" start_member "$2"
		check "$2: sends" says "done"
		if [[ $2 == send ]]; then
			check "$2: is in the IGMP group" in_igmp_group
		else
			check "$2: stays out of the IGMP group" not in_igmp_group
		fi
	else
		check "receiver joins" start_member receive
		meet joined$round
		check "receiver has the datagrams of '$2'" says "done"
	fi
	check "closing leaves the group" stop_member
	meet left$round
}

# mckey destroys its QP without waiting for its sends. On Linux 6.12 rxe sends
# from a work queue, which must therefore get the CPU first.
mckey_from() {
	if ((NODE == $1)); then
		meet "mckey$1" && within 60 chrt --idle 0 mckey -m $group -b "$ADDR4" -C 5 -s "${@:2}"
	else
		: >member.log
		within 60 stdbuf -oL mckey -m $group -b "$ADDR4" -C 5 >member.log 2>&1 &
		says receiving && meet "mckey$1" && wait $!
	fi
}

require "device" soft_device
require "the peer is up" meet up
for sender in 1 2; do
	exchange $sender send
	exchange $sender send-only
done
check "mckey from a send-only member" mckey_from 1 -o
check "mckey from a full member" mckey_from 2
check "no id is left" await 30 no_ids
meet finished
