# SPDX-License-Identifier: GPL-2.0
#
# What happens in a guest before and after its suite. The host judges the files
# left in $OUT.

export PATH=$BIN:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root
ulimit -l unlimited
cd /run/work || exit

# Put the modules under test where modprobe finds them, and load them.
load_modules() {
	local root=/usr/lib/modules/$RELEASE module

	busybox mkdir -p "$root"
	busybox mount -o bind "$KERNEL_DIR/lib/modules/$RELEASE" "$root"
	[[ $MODULES != none ]] || return 0
	for module in rdma_cm rdma_ucm; do
		busybox mount -o bind "$CM_DIR/$module.ko" \
			"$root/kernel/drivers/infiniband/core/$module.ko" || return
	done
	modprobe rdma_ucm && record_build_ids
}

steady_the_clock() { ((!STEADY_CLOCK)) || insmod "$KMOD/steady_clock.ko"; }

record_build_ids() {
	local module note

	for module in rdma_cm rdma_ucm; do
		note=/sys/module/$module/notes/.note.gnu.build-id
		[[ ! -e $note ]] || busybox cat $note >>"$OUT/$module.build-id"
	done
}

# Any report turns lockdep off. kmemleak ignores objects younger than five
# seconds, and those whose contents changed since its last scan.
check_sanitizers() {
	local kmemleak=/sys/kernel/debug/kmemleak

	if grep -q 'debug_locks: *1' /proc/lockdep_stats; then
		echo "ok - lockdep is still on"
	else
		echo "not ok - lockdep is still on"
	fi
	sleep 5 &
	if echo scan >$kmemleak && wait $! && echo scan >$kmemleak && ! grep . $kmemleak; then
		echo "ok - kmemleak found nothing"
	else
		echo "not ok - kmemleak found nothing"
	fi
}

# Put ./watch in front of each test program.
watch_programs() {
	local program

	busybox mkdir /run/programs && busybox mount -o bind "$BIN" /run/programs || return
	for program in $TEST_PROGRAMS; do
		busybox mount -o bind "$TREE/tests/rig/watch" "$BIN/$program" || return
	done
}

# dropped STATUS COMMAND: a failure that the suite did not look at.
dropped() {
	[[ $1 != 12[67] && $2 != insmod\ * && $2 != cat\ */cmtest/* ]] ||
		echo "not ok - status $1 from: $2" >>/run/verdicts
}

# run_script FILE [COMMANDS TO RUN FIRST]
run_script() { bash -c ". \"\$TREE/tests/lib/guest.sh\"; ${2-}"$'\n. "$0"' "$1"; }

run_strictly() {
	# shellcheck disable=SC2016
	local notice='set -E; trap '\''dropped $? "$BASH_COMMAND"'\'' ERR'

	export -f dropped
	[[ ! $TEST_PROGRAMS ]] || watch_programs || return
	run_script "$SCRIPT" "$notice" && run_script "$TREE/tests/rig/leftovers.sh"
}

run_suite() { if ((STRICT)); then run_strictly; else run_script "$SCRIPT"; fi; }

: >"$OUT/started"
(umask 0 && : >/run/verdicts)
[[ $KERNEL != debug ]] || busybox mount -t debugfs none /sys/kernel/debug
{ steady_the_clock && load_modules && run_suite; } >>"$OUT/output" 2>&1 </dev/null
status=$?
[[ ! -s /run/verdicts ]] || busybox cat /run/verdicts >>"$OUT/output"
[[ ! ${AFTER-} ]] || run_script "$AFTER" >>"$OUT/output" 2>&1 || status=$?
[[ $KERNEL != debug ]] || check_sanitizers >"$OUT/sanitizers" 2>&1
record_build_ids
busybox dmesg >"$OUT/dmesg"
echo $status >"$OUT/status"
echo b >/proc/sysrq-trigger
