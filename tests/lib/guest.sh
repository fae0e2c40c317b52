# SPDX-License-Identifier: GPL-2.0
#
# Functions for suites. The rig reads this file in the guest before each one.

# This guest's addresses on d0, and those of the other guest or the far end.
export ADDR4=192.0.2.$NODE ADDR6=2001:db8::$NODE
export PEER4=192.0.2.$((3 - NODE)) PEER6=2001:db8::$((3 - NODE))

# check NAME COMMAND...: one test. The command's output is shown if it fails.
check() {
	local check_name=$1 check_log=${SCRATCH:-/run}/check.$BASHPID.${#FUNCNAME[@]} check_status

	shift
	"$@" >"$check_log" 2>&1
	check_status=$?
	if ((check_status)); then
		echo "not ok - $check_name"
		echo "#   status $check_status from: $*"
		tail -n 40 "$check_log" | awk '{ print "#   " $0 }'
	else
		echo "ok - $check_name # at ${SECONDS}s"
	fi
	return $check_status
}

# require NAME COMMAND...: a test without which the rest make no sense.
require() { check "$@" || exit; }

# selected NAME: false if CASE=<pattern> asks for other cases only.
selected() { [[ $1 =~ ${CASE-} ]] && : >>"$OUT/selected"; }

# does_not_apply NAME WHERE: in place of a test that makes no sense in this run.
does_not_apply() { echo "ok - $1 # SKIP does not apply $2"; }

# except_on_siw check NAME COMMAND...
except_on_siw() { if [[ $DEVICE == siw ]]; then does_not_apply "$2" "to iWARP"; else "$@"; fi; }

# kernel_since SERIES
kernel_since() {
	local major minor

	IFS=. read -r major minor _ <<<"$RELEASE"
	((major * 1000 + minor >= ${1%.*} * 1000 + ${1#*.}))
}

not() { ! "$@"; }

# equal ACTUAL EXPECTED
equal() { [[ $1 == "$2" ]] || { echo "got '$1', expected '$2'"; false; }; }

# await SECONDS COMMAND...: poll until the command succeeds.
await() {
	local await_end=$((SECONDS + $1 * SLOWDOWN))

	shift
	until "$@"; do
		((SECONDS < await_end)) || { echo "gave up waiting for: $*"; return 1; }
		pause 0.1
	done
}

# within SECONDS PROGRAM...: run a program with a deadline.
within() { timeout -k 5 $(($1 * SLOWDOWN)) "${@:2}"; }

# pause SECONDS: sleep without starting a process.
pause() { read -rt "$1" <>/dev/ptmx || true; }

cm_ids() { rdma resource show cm_id; }

# has_id REGEX: whether `rdma resource` lists such an id.
has_id() {
	local line

	while read -r line; do
		[[ ! $line =~ $1 ]] || return 0
	done <<<"$(cm_ids)"
	return 1
}

listening() { has_id "state LISTEN.*:$1( |$)"; }

# all_ids: those of this namespace. Stock cannot list the ones that have no device.
all_ids() {
	if [[ -d /proc/net/rdma_cm || ($MODULES == kcma && -d /sys/module/rdma_cm) ]]; then
		busybox cat /proc/net/rdma_cm/ids
	elif [[ -d /sys/module/rdma_cm ]]; then
		cm_ids
	fi
}

no_ids() {
	local ids

	ids=$(all_ids) && equal "$ids" ""
}

# soft_link [rxe|siw] [NETDEV] [NAME]: add an RDMA device, rxe0 or siw0 by default.
soft_link() {
	local type=${1:-$DEVICE}

	# libibverbs loads every provider listed here, and each load is slow.
	[[ -e /run/providers ]] ||
		{ : >/run/providers && busybox mount -t tmpfs none /etc/libibverbs.d; }
	echo "driver $type" >"/etc/libibverbs.d/$type.driver"
	[[ -d /sys/module/${type/rxe/rdma_rxe} ]] || modprobe "${type/rxe/rdma_rxe}" || return
	rdma link add "${3:-${type}0}" type "$type" netdev "${2:-d0}"
}

# soft_device [rxe|siw]: netdev d0 with $ADDR4, $ADDR6 and an RDMA device.
# With two guests d0 is the cable between them.
soft_device() {
	local driver=dummy create='link add d0 type dummy'

	[[ ! $PEER_OUT ]] || driver=virtio_net create='link set eth0 name d0'
	modprobe $driver && ip -batch - <<-EOF && soft_link "${1:-$DEVICE}"
		link set lo up
		$create
		address add $ADDR4/24 dev d0
		address add $ADDR6/64 dev d0 nodad
		link set d0 up
	EOF
}

# both_devices: rxe0 on d0 as above, and siw0 on d1 with $IWARP4.
both_devices() {
	export IWARP4=198.51.100.1
	soft_device rxe && ip link add d1 up type dummy && ip address add $IWARP4/24 dev d1 &&
		soft_link siw d1
}

mount_debugfs() {
	[[ $(</proc/mounts) == *debugfs* ]] || busybox mount -t debugfs none /sys/kernel/debug
}

mount_configfs() {
	[[ -e /run/configfs ]] ||
		{ : >/run/configfs && busybox mount -t configfs none /sys/kernel/config; }
}

# meet NAME: wait until the other guest has come to the same point.
meet() { : >"$OUT/met.$1" && await 120 test -e "$PEER_OUT/met.$1"; }

# loaded_from FILE.ko: whether the running module of that name is this very build.
loaded_from() {
	local file=${1##*/}
	local note=/sys/module/${file%.ko}/notes/.note.gnu.build-id

	objcopy -O binary -j .note.gnu.build-id "$1" /run/build-id && cmp /run/build-id - <"$note"
}
