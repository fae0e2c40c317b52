# SPDX-License-Identifier: GPL-2.0
#
# kcma-switch on a running host.
#
# run: kernel=6.12,6.1 modules=none timeout=600

declare -A files=([kcma]=$CM_DIR [stock]=$STOCK_DIR)
readonly BACKLOG=/proc/sys/net/rdma_ucm/max_backlog

# exits STATUS ARGUMENT...: what it printed stays in $said.
exits() {
	said=$("$TREE/host/kcma-switch" "${@:2}" 2>&1)
	local status=$?

	echo "$said"
	equal $status "$1"
}

mentions() { [[ $said == *"$1"* ]] || { echo "no '$1' in: $said"; false; }; }

running() { loaded_from "${files[$1]}/rdma_cm.ko" && loaded_from "${files[$1]}/rdma_ucm.ko"; }

switches_to() { exits 0 -d "$CM_DIR" "$1" && running "$1"; }

# A reload would reset the sysctl.
mark() { echo 77 >$BACKLOG; }
untouched() { equal "$(<$BACKLOG)" 77; }

rping_passes() {
	within 60 rping -s -a "$ADDR4" -C 3 -V &
	await 30 listening 7174 && within 60 rping -c -a "$ADDR4" -C 3 -V && wait $!
}

hold_device() {
	(exec 3<>/dev/infiniband/rdma_cm && printf 'a\033[2Jb' >/proc/self/comm && : >held &&
		pause 600) &
	holder=$!
	await 30 test -e held
}

# refuses_while_busy OTHER: with a process, a module and a configfs directory on the loaded pair.
refuses_while_busy() {
	mark && hold_device && modprobe 9pnet_rdma && mkdir /sys/kernel/config/rdma_cm/rxe0 &&
		exits 3 -d "$CM_DIR" "$1" && untouched &&
		mentions "process $holder (\$'a\\E[2Jb')" && mentions "module 9pnet_rdma" &&
		mentions "directory /sys/kernel/config/rdma_cm/rxe0" &&
		kill "$holder" && ! wait "$holder" && rm held &&
		rmdir /sys/kernel/config/rdma_cm/rxe0 && rmmod 9pnet_rdma
}

# break_module FROM TO: a copy of rdma_ucm.ko that needs a symbol which nothing exports.
break_module() { LC_ALL=C sed 's/rdma_create_user_id/rdma_create_user_xx/g' "$1" >"$2"; }

restores_stock() {
	mkdir broken && cp "$CM_DIR/rdma_cm.ko" broken &&
		break_module "$CM_DIR/rdma_ucm.ko" broken/rdma_ucm.ko &&
		exits 1 -d broken kcma && mentions "the old ones are back" && running stock
}

restores_kcma() {
	local stock=/lib/modules/$RELEASE/kernel/drivers/infiniband/core/rdma_ucm.ko

	break_module "$stock" rdma_ucm.ko && busybox mount -o bind rdma_ucm.ko "$stock" &&
		exits 1 -d "$CM_DIR" stock && busybox umount "$stock" && running kcma
}

refuses_user() {
	install "$TREE/host/kcma-switch" /run/kcma-switch &&
		! said=$(setpriv --reuid 65534 /run/kcma-switch stock 2>&1) && mentions "only root"
}

keeps_stock_if_signatures_are_enforced() {
	"$TREE/host/check-signature" && echo 1 >/sys/module/module/parameters/sig_enforce &&
		! said=$("$TREE/host/check-signature" 2>&1) && mentions unsigned &&
		exits 1 -d "$CM_DIR" kcma && running stock
}

check "a wrong word is a usage error" exits 2 ours
check "only root may switch" refuses_user
require "kcma loads where nothing was loaded" switches_to kcma
require "a device comes up" soft_device
mount_configfs
mark
check "a switch to what is loaded succeeds" exits 0 kcma
check "and changes nothing" untouched
require "users of kcma are named and left alone" refuses_while_busy stock
check "kcma comes back if stock fails halfway" restores_kcma
require "kcma gives way to stock" switches_to stock
mark
check "modules that are not installed are an error" exits 1 kcma
check "and change nothing" untouched
require "users of stock are named and left alone" refuses_while_busy kcma
check "stock comes back if kcma fails halfway" restores_stock
mkdir -p /run/modprobe.d
echo "options rdma_cm ordered_events=1" >/run/modprobe.d/test.conf
require "stock gives way to kcma" switches_to kcma
check "with the options in modprobe.d" grep Y /sys/module/rdma_cm/parameters/ordered_events
check "rping passes on the device that was there before" rping_passes
require "and back again" switches_to stock
check "stock stays if signatures are enforced" keeps_stock_if_signatures_are_enforced
