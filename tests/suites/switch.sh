# SPDX-License-Identifier: GPL-2.0
#
# kcma check, kcma-switch on a running host, and what modprobe loads once kcma is installed.
#
# run: modules=none timeout=600 PART=there_and_back
# run-all: modules=none timeout=1200 PART=refusals,upgrades

. "$TREE/tests/lib/nvme.sh"

declare -A files=([kcma]=$CM_DIR [stock]=$STOCK_DIR)
readonly BACKLOG=/proc/sys/net/rdma_ucm/max_backlog TIMEOUT_MS=/proc/sys/net/rdma_cm/connect_timeout_ms
readonly PORT=/sys/kernel/config/rdma_cm/rxe0/ports/1 INSTALLED=/usr/lib/kcma/modules/$RELEASE

# gives STATUS COMMAND...: what it printed stays in $said.
gives() {
	said=$("${@:2}" 2>&1)
	local status=$?

	echo "$said"
	equal $status "$1"
}

exits() { gives "$1" "$TREE/host/kcma-switch" "${@:2}"; }

mentions() {
	local text

	for text; do
		[[ $said == *"$text"* ]] || { echo "no '$text' in: $said"; return 1; }
	done
}

running() { loaded_from "${files[$1]}/rdma_cm.ko" && loaded_from "${files[$1]}/rdma_ucm.ko"; }

# switches_to kcma|stock [OPTION...]
switches_to() { exits 0 -d "$CM_DIR" "$@" && running "$1"; }

# holds FILE VALUE
holds() { equal "$(<"$1")" "$2"; }

# A module that is loaded again gets a new directory.
load_marks() { stat -c %i /sys/module/rdma_{cm,ucm} /sys/module/rdma_cm/holders/*/; }

# leaves_alone STATUS ARGUMENT...
leaves_alone() {
	local marks

	marks=$(load_marks) && exits "$@" && equal "$(load_marks)" "$marks"
}

# edit FROM TO SED_SCRIPT
edit() { mkdir -p "${2%/*}" && LC_ALL=C sed "$3" "$1" >"$2" && ! cmp -s "$1" "$2"; }

# break_module FROM TO: a copy of rdma_ucm.ko that needs a symbol which nothing exports.
break_module() { edit "$1" "$2" s/rdma_create_user_id/rdma_create_user_xx/g; }

# kcma check

# passes_everywhere MODULES REPORT
passes_everywhere() {
	said=$(<"$2") && mentions "rdma_cm     $1" "rxe0/1 $ADDR4 reject" "rxe0/1 $ADDR6 read" \
		"siw0/1 $IWARP4 reject" "3 passed, 0 failed"
}

# Settings

set_tos() { mkdir ${PORT%/ports/*} && echo "$1" >$PORT/default_roce_tos && rmdir ${PORT%/ports/*}; }

has_tos() {
	[[ ! -d $PORT ]] && mkdir ${PORT%/ports/*} && holds $PORT/default_roce_tos "$1" &&
		rmdir ${PORT%/ports/*}
}

in_namespace() { equal "$(ip netns exec "$1" cat $TIMEOUT_MS)" "$2"; }

# Users

hold_device() {
	(exec 3<>/dev/infiniband/rdma_cm && printf 'a\033[2Jb' >/proc/self/comm && : >held &&
		pause 600) &
	holder=$!
	await 30 test -e held
}

refuses_for_process() {
	hold_device && leaves_alone 3 -d "$CM_DIR" "$1" && mentions "process $holder (\$'a\\E[2Jb')" &&
		kill "$holder" && ! wait "$holder" && rm held
}

load_idle_consumers() {
	modprobe -a rpcrdma ib_isert ib_srpt nvmet_rdma 9pnet_rdma && modprobe ib_iser max_lun=77 &&
		modprobe nvme_rdma register_always=N && modprobe ib_srp &&
		echo 5 >/sys/module/ib_srp/parameters/fast_io_fail_tmo &&
		echo 10 >/sys/module/ib_srp/parameters/dev_loss_tmo &&
		echo 64 >/proc/sys/sunrpc/rdma_slot_table_entries
}

consumers_are_back() {
	ls /sys/module/rdma_cm/holders/{rpcrdma,ib_isert,ib_srpt,nvmet_rdma,9pnet_rdma} &&
		holds /sys/module/ib_iser/parameters/max_lun 77 &&
		holds /sys/module/nvme_rdma/parameters/register_always N &&
		holds /sys/module/ib_srp/parameters/dev_loss_tmo 10 &&
		holds /proc/sys/sunrpc/rdma_slot_table_entries 64
}

# The controller is between reconnects: it has no id, and no reference to its module.
refuses_for_controller() {
	nvme_target && add_port 4 "$ADDR4" && connect "$ADDR4" --reconnect-delay 600 --ctrl-loss-tmo -1 &&
		port_down 4 && await 90 controller_is connecting && await 30 no_ids &&
		await 30 grep -qx 0 /sys/module/nvme_rdma/refcnt && leaves_alone 3 -d "$CM_DIR" "$1" &&
		mentions "nvme_rdma, which has a controller" "nvmet_rdma, which has a target port" &&
		controller_is connecting && disconnect && rmdir $nvmet/ports/4
}

refuses_for_others() {
	modprobe -a nfsd iw_cxgb4 && mount -t nfsd none /proc/fs/nfsd &&
		mkdir /sys/kernel/config/target/srpt &&
		echo 5555 >/sys/kernel/config/target/srpt/discovery_auth/rdma_cm_port &&
		rmdir /sys/kernel/config/target/srpt && mkdir -p /run/rpcbind && rpcbind &&
		echo "rdma 20049" >/proc/fs/nfsd/portlist && leaves_alone 3 -n -d "$CM_DIR" "$1" &&
		mentions "iw_cxgb4, which is not known" "rpcrdma, which has a mount" \
			"ib_srpt, which has a listener" &&
		echo 1 >/proc/fs/nfsd/threads && echo 0 >/proc/fs/nfsd/threads && rmmod iw_cxgb4 ib_srpt &&
		modprobe ib_srpt
}

# Failures

restores_stock() {
	break_module "$CM_DIR/rdma_ucm.ko" broken/rdma_ucm.ko && cp "$CM_DIR/rdma_cm.ko" broken &&
		exits 1 -f -d broken kcma && mentions "the old ones are back" && running stock
}

# restores BUILD
restores() {
	local stock

	stock=$(modinfo -n rdma_ucm) && break_module "$stock" ./rdma_ucm.ko &&
		busybox mount -o bind rdma_ucm.ko "$stock" && exits 1 -f stock &&
		busybox umount "$stock" && running "$1"
}

# A pair that loads, but whose rdma_ucm calls rdma_notify() where it means to reject.
goes_back_if_a_step_fails() {
	edit "$CM_DIR/rdma_ucm.ko" faulty/rdma_ucm.ko 's/\x00rdma_reject\x00/\x00rdma_notify\x00/g' &&
		objcopy -R __versions faulty/rdma_ucm.ko && cp "$CM_DIR/rdma_cm.ko" faulty &&
		exits 1 -d faulty kcma && mentions "rxe0/1 $ADDR4 reject" "the old ones are back" &&
		grep "^FAILED rxe0/1 $ADDR4 reject" /run/kcma/check.after && running stock
}

# The loaded build came by insmod, and its files are gone.
ends_on_stock() {
	unload_all && insmod "$CM_DIR/rdma_cm.ko" && insmod "$CM_DIR/rdma_ucm.ko" && rm -r /run/kcma &&
		set_tos 33 &&
		break_module next/rdma_ucm.ko next-broken/rdma_ucm.ko && cp next/rdma_cm.ko next-broken &&
		exits 4 -f -d next-broken kcma && mentions "rdma_cm is stock" && running stock && has_tos 33
}

# The same version, and even the same code, under another build id.
make_next_build() {
	local module

	mkdir next
	for module in rdma_cm rdma_ucm; do
		objcopy -O binary -j .note.gnu.build-id "$CM_DIR/$module.ko" note &&
			printf next | dd of=note bs=1 seek=20 conv=notrunc status=none &&
			objcopy -g --update-section .note.gnu.build-id=note "$CM_DIR/$module.ko" \
				next/$module.ko || return
	done
	files[next]=$PWD/next
}

# A consumer that is asked for in mid-switch must find the settings in place.
holds_off_a_consumer() {
	local switch

	"$TREE/host/kcma-switch" -d "$CM_DIR" kcma &
	switch=$!
	await 30 test -s /run/modprobe.d/00-kcma-switch.conf && modprobe 9pnet_rdma &&
		running kcma && has_tos 106 && wait $switch
}

refuses_user() {
	cp -r "$TREE/host" /run/host &&
		gives 1 setpriv --reuid 65534 /run/host/kcma-switch stock && mentions "only root"
}

# modprobe

install_modules() {
	install -D -m 644 -t "$INSTALLED" "$CM_DIR"/rdma_{cm,ucm}.ko &&
		busybox mount -t tmpfs none /boot &&
		sed "s|@HELPERS@|$TREE/host|g" "$TREE/host/boot/modprobe.conf" >/run/modprobe.d/kcma.conf
}

unload_all() {
	local path

	for path in /sys/module/rdma_cm/holders/*; do
		rmmod "${path##*/}" || return
	done
	rmmod rdma_cm
}

# modprobe_loads kcma|stock: rdma_cm comes as a consumer's dependency.
modprobe_loads() { unload_all && modprobe -a nvme_rdma rdma_ucm && running "$1"; }

pins_stock() {
	echo "quiet kcma.off" >cmdline && busybox mount -o bind cmdline /proc/cmdline &&
		modprobe_loads stock && exits 1 kcma && mentions "pins stock" &&
		busybox umount /proc/cmdline
}

follows_rdma_cm() {
	rmmod rdma_ucm && cp next/* "$INSTALLED" && modprobe rdma_ucm && running kcma
}

keeps_stock_if_signatures_are_enforced() {
	echo 1 >/sys/module/module/parameters/sig_enforce && leaves_alone 1 -n kcma &&
		mentions unsigned && exits 1 -f kcma && running stock
}

# The parts

there_and_back() {
	require "consumers load" modprobe -a rpcrdma nvme_rdma
	check "a dry run changes nothing" leaves_alone 0 -n -d "$CM_DIR" kcma
	check "and says what it would do" mentions "default_roce_tos = 106" nvme_rdma
	echo "options rdma_cm ordered_events=1" >/run/modprobe.d/test.conf
	echo net.rdma_cm.connect_timeout_ms=30000 >/run/sysctl.d/test.conf
	ip netns add follower
	require "stock gives way to kcma, and a new consumer waits for that" holds_off_a_consumer
	check "the check passed on stock" passes_everywhere stock /run/kcma/check.before
	check "and on kcma" passes_everywhere kcma- /run/kcma/check.after
	check "the consumers are back" ls /sys/module/rdma_cm/holders/{rpcrdma,nvme_rdma}
	check "modprobe.d applies" holds /sys/module/rdma_cm/parameters/ordered_events Y
	check "sysctl.d applies" holds $TIMEOUT_MS 30000
	check "in a namespace that was there before too" in_namespace follower 30000
	check "stock's default backlog gives way to kcma's" \
		grep -xF "$BACKLOG"$'\t'"$(<$BACKLOG)" /run/kcma/rdma_ucm.defaults
	require "a process is named and left alone" refuses_for_process stock
	mkdir ${PORT%/ports/*}
	echo 77 >$BACKLOG
	require "kcma gives way to stock" switches_to stock -f
	check "a configfs directory is there again, with its ToS" holds $PORT/default_roce_tos 106
	check "a sysctl that was set is carried over" holds $BACKLOG 77
}

refusals() {
	check "a wrong word is a usage error" exits 2 ours
	check "only root may switch" refuses_user
	check "a switch to what is loaded changes nothing" leaves_alone 0 stock
	check "modules that are not installed are an error" leaves_alone 1 kcma
	require "idle consumers load" load_idle_consumers
	require "an NVMe controller without an id is busy, and a target port" \
		refuses_for_controller kcma
	require "so are listeners and an unknown consumer, to a dry run" refuses_for_others kcma
	check "stock comes back if a step of the check fails" goes_back_if_a_step_fails
	check "with its ToS" has_tos 106
	check "and its consumers" consumers_are_back
	check "all unload" unload_all
	check "the check needs modules, and loads none" gives 3 kcma check
	require "stock loads where nothing was loaded" switches_to stock -f
	check "stock comes back if kcma fails halfway" restores_stock
	rdma link delete rxe0 && rdma link delete siw0
	check "with no port, the check does not pass" gives 3 kcma check
}

upgrades() {
	require "kcma loads" switches_to kcma -f
	check "a switch to the loaded build changes nothing" leaves_alone 0 -d "$CM_DIR" kcma
	ip netns add loner
	echo 40000 >$TIMEOUT_MS
	ip netns exec loner tee $TIMEOUT_MS <<<50000 >/dev/null
	require "another build is made" make_next_build
	require "it is loaded in place of the old one" exits 0 -f -d next kcma
	check "and runs" running next
	check "with the sysctls" holds $TIMEOUT_MS 40000
	check "and a namespace's own" in_namespace loner 50000
	ip netns delete loner
	check "it comes back, with no file given, if stock fails halfway" restores next
	require "kcma gives way to stock" switches_to stock -f
	check "kcma's default backlog gives way to stock's" holds $BACKLOG 1024
	require "and stock to kcma" switches_to kcma -f
	check "a sysctl that stock lacks has been kept" holds $TIMEOUT_MS 40000

	echo net.rdma_cm.connect_timeout_ms=3000 >/run/sysctl.d/test.conf
	require "kcma is installed" install_modules
	check "modprobe loads it" modprobe_loads kcma
	check "and applies sysctl.d" holds $TIMEOUT_MS 3000
	check "rdma_ucm follows the loaded rdma_cm over an upgrade" follows_rdma_cm
	check "kcma.off pins stock" pins_stock
	check "kcma is turned off" leaves_alone 0 -b stock
	check "modprobe loads stock" modprobe_loads stock
	check "kcma is turned on" leaves_alone 0 -b kcma
	check "modprobe loads kcma" modprobe_loads next
	require "a failure with no way back ends on stock" ends_on_stock
	check "it stays if signatures are enforced" keeps_stock_if_signatures_are_enforced
	check "modprobe falls back to it too" modprobe_loads stock
}

mkdir -p /run/modprobe.d /run/sysctl.d
require "stock loads" modprobe rdma_ucm
require "the devices come up" both_devices
mount_configfs
require "a ToS is set" set_tos 106
"${PART:?}"
