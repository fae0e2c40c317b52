# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Functions for the parts of the installation tests, which run on the host.

set -o pipefail
# shellcheck source=tests/install/root.sh
. "$TREE/tests/install/root.sh"
export DIST=$TREE/build/install/packages/dist
VERSION=$(sed -n 's/^#define KCMA_VERSION "\(.*\)"/\1/p' "$TREE/include/kcma/version.h")

# step NAME COMMAND...: one test, on which the later ones build. Its output is kept in $WORK/log.
step() {
	if "${@:2}" >"$WORK/log" 2>&1 </dev/null; then
		echo "ok ${WORK##*/}: $1 # at ${SECONDS}s"
		cat "$WORK/log" >>"$WORK/history"
	else
		echo "not ok ${WORK##*/}: $1"
		tail -n 40 "$WORK/log" | sed 's/^/#   /'
		exit 1
	fi
}

# says PATTERN COMMAND...: the command succeeds and prints that.
says() { "${@:2}" 2>&1 | tee said && grep -qE "$1" said; }

# refuses PATTERN COMMAND...: the command fails and prints that.
refuses() { ! "${@:2}" 2>&1 | tee said && grep -qE "$1" said; }

no_files() { find "$@" >found && ! grep . found; }

# Into /root/kcma, as it is in the checkout.
copy_tree() {
	mkdir "$ROOT/root/kcma" && tree_files | tar -cC "$TREE" -T - | tar -xC "$ROOT/root/kcma"
}

# make_inside ARGUMENT...: for the root's kernel, as the running one is the host's. It
# builds where DKMS does, so that ccache compiles the modules once for all parts.
make_inside() {
	inside make -C /root/kcma -j"$(nproc)" KDIR="/lib/modules/$(release_of 6.12)/build" \
		BUILD="/var/lib/dkms/kcma/$VERSION/build" "$@"
}

# install_debs FILE...
install_debs() {
	cp "$@" "$ROOT/root" && set -- "${@##*/}" && apt_inside install "${@/#//root/}"
}

# The root has no sysfs of its own, so it can be given a host's that enforces signatures.
with_signatures_enforced() {
	mkdir -p "$ROOT/sys/module/module/parameters" &&
		echo Y >"$ROOT/sys/module/module/parameters/sig_enforce" &&
		"$@" && rm -r "$ROOT/sys/module"
}

nothing_left() {
	no_files "$ROOT"/{etc,usr,var/lib} -ipath "$ROOT/*kcma*" ! -path "$ROOT/usr/local/*" &&
		no_files "$ROOT/usr/local" ! -type d -ipath "$ROOT/*kcma*"
}

# initramfs_has kcma|stock RELEASE
initramfs_has() {
	inside lsinitramfs "/boot/initrd.img-$2" >contents && grep core/rdma_cm.ko contents &&
		if [[ $1 == kcma ]]; then grep "kcma/modules/$2/rdma_cm.ko" contents; else
			! grep kcma contents
		fi
}

# Guests that follow one another share a turn in the rig's queue. It ends with the part.
take_slot() {
	[[ ! ${SLOT_PID-} ]] || return 0
	coproc SLOT {
		PYTHONPATH=$TREE/tests /usr/bin/python3 -B "$TREE/tests/install/queued.py" \
			sh -c 'echo && read -r _'
	}
	read -ru "${SLOT[0]}"
}

# Before long work without a guest.
leave_slot() { echo >&"${SLOT[1]}" && wait "$SLOT_PID"; }

# boot RELEASE ARGUMENTS SCENARIO [QEMU_OPTION...]: from the root's own kernel and
# initramfs, into a function of booted.sh.
boot() {
	local arguments=("${ROOT_ARGUMENTS:-root=root rootfstype=9p} rw"
		"rootflags=trans=virtio,cache=loose,msize=512000 console=ttyS0 quiet loglevel=5"
		"panic=-1 mitigations=off tsc=reliable no_timer_check cryptomgr.notests $2")

	take_slot || return
	rm -f "$ROOT/root/output"
	cp "$TREE/tests/install/booted.sh" "$TREE/tests/lib/guest.sh" "$ROOT/root"
	echo "$3" >"$ROOT/root/scenario"
	timeout 1200 qemu-system-x86_64 -accel tcg -m 2G -nodefaults -no-reboot -display none \
		-serial file:console -kernel "$ROOT/boot/vmlinuz-$1" -append "${arguments[*]}" \
		-initrd "${INITRAMFS:-$ROOT/boot/initrd.img-$1}" \
		-virtfs "local,path=$ROOT,mount_tag=root,security_model=none,multidevs=remap" "${@:4}"
	cat "$ROOT/root/output" || tail -n 30 console
	! grep -E 'BUG:|WARNING:|Oops|Kernel panic' console && grep -qx finished "$ROOT/root/output"
}

# boots RELEASE SCENARIO [QEMU_OPTION...]: under systemd.
boots() {
	boot "$1" "systemd.run=/root/booted.sh systemd.default_timeout_start_sec=1200" "${@:2}"
}

# starts_with kcma|stock RELEASE [ARGUMENT]: no further than the initramfs and one modprobe.
starts_with() { boot "$2" "init=/root/booted.sh ${3-}" "first_process $1"; }
