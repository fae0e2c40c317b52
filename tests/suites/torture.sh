# SPDX-License-Identifier: GPL-2.0
#
# Failed allocations, fuzzing, races and a soak, under the sanitizers.
# PARTS picks among them. This is a quick share, unless FULL=1.
# run: kernel=debug device=vrnic+vhca cpus=2 parallel=0

# shellcheck source=tests/lib/torture.sh
. "$TREE/tests/lib/torture.sh"

if [[ ${FULL-} ]]; then
	# Adding an rxe device takes seconds under the sanitizers, so the others do the replugging.
	declare -A SCENES=([rxe]='*[!g]' [vrnic]='*' [vhca]='*')
else
	declare -A SCENES=(
		[rxe]='connection datagram multicast kernel'
		[vrnic]='wildcard kernel silent_neighbour namespace'
		[vhca]='connection datagram multicast extras kernel_multicast'
	)
	export HEADERS=${HEADERS:-300} EPISODES=${EPISODES:-5} UNLOADS=${UNLOADS:-1}
fi

wanted() { [[ ${PARTS:-faults fuzz races soak} == *$1* ]]; }

# play PREFIX
play() {
	local scenes

	read -ra scenes <<<"${SCENES[$DEVICE]}"
	torture "${scenes[@]/#/$1_in_}"
}

# text_of MODULE: where its code starts and ends, as START,END.
text_of() {
	local start size

	read -r start <"/sys/module/$1/sections/.text"
	read -r _ size _ < <(size -A "$CM_DIR/$1.ko" | grep '^\.text ')
	printf '%#x,%#x\n' "$start" $((start + size))
}

# patience MILLISECONDS RETRIES
patience() {
	local set=(busybox sysctl -q -w "net.rdma_cm.connect_timeout_ms=$1" "net.rdma_cm.connect_retries=$2")

	"${set[@]}" && { [[ $DEVICE != vhca ]] || ip netns exec far "${set[@]}"; } || exit
}

# on_one_cpu COMMAND...: much faster under emulation.
on_one_cpu() {
	local online=/sys/devices/system/cpu/cpu1/online

	echo 0 >$online || exit
	"$@"
	echo 1 >$online || exit
}

faults() {
	play faults
	# A case that failed has left it armed.
	echo 0 >/sys/kernel/debug/failslab/probability
}

fuzz() {
	[[ $DEVICE != vhca && ! ${FULL-} ]] || torture fuzz_commands
	[[ $DEVICE != vhca ]] || torture fuzz_headers
}

# One request that rxe cannot route stops it for good, and with several threads the walk cannot
# tell where an id is about to connect. So there it gets fewer odd addresses.
soak() {
	local -x ODD_ADDRESSES=$ODD_ADDRESSES

	[[ $DEVICE != rxe ]] || ODD_ADDRESSES='203.0.113.1 203.0.113.9 198.18.0.9 198.51.100.9'
	torture soak
}

# Workers belong on the CPU that gets frozen.
race() {
	[[ $DEVICE != rxe ]] || torture 'held_*[!l]'
	[[ $DEVICE != vrnic ]] || torture 'held_*'
	echo 1 >/sys/devices/virtual/workqueue/cpumask
	insmod "$KMOD/freeze.ko" text="$TEXT" || exit
	play races
	rmmod freeze || exit
	echo 3 >/sys/devices/virtual/workqueue/cpumask
}

all_parts() {
	# Tells failslab and freeze.ko which code is ours.
	TEXT=$(text_of rdma_cm),$(text_of rdma_ucm)
	export TEXT
	insmod "$KMOD/peers.ko" || exit

	# A request that was dropped is repeated after two seconds.
	patience 30000 15
	! wanted faults || on_one_cpu faults
	! wanted races || race
	# After a second answer to one request, ib_cm's destroy sits out every retry.
	patience 1000 0
	! wanted fuzz || on_one_cpu fuzz
	! wanted soak || soak

	rmmod peers || exit
	! wanted races || [[ $DEVICE != vrnic ]] || torture unload_against_everything
}

on_each_device all_parts
! wanted faults || on_one_cpu torture loading_despite_faults
check "the modules unload" rmmod rdma_ucm rdma_cm
