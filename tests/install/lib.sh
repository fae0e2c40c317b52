# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Functions for the parts of the installation tests, which run on the host.

set -o pipefail
BASE=$KCMA_CACHE/debian-root
ROOT=$WORK/root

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

# A Debian 12 host with an RDMA stack. nvme-rdma brings rdma_cm into its
# initramfs; ccache only shortens the many builds.
bootstrap() {
	[[ ! -d $BASE ]] || return 0
	rm -rf "$BASE.new"
	# shellcheck disable=SC2016
	mmdebstrap --variant=apt --skip=cleanup/apt/lists \
		--include=systemd-sysv,udev,initramfs-tools,linux-image-amd64,linux-headers-amd64 \
		--include=rdma-core,rdmacm-utils,ibverbs-providers,iproute2,nvme-cli,ccache \
		--essential-hook='cd "$1" && mkdir -p etc/initramfs-tools/conf.d &&
			echo MODULES=list >etc/initramfs-tools/conf.d/small &&
			printf "%s\n" virtio_pci 9pnet_virtio 9p nvme-rdma >etc/initramfs-tools/modules' \
		--dpkgopt=force-confold --dpkgopt=force-unsafe-io \
		--aptopt='DPkg::Path "/usr/lib/ccache:/usr/sbin:/usr/bin:/sbin:/bin"' \
		bookworm "$BASE.new" && rm -rf "$BASE.new/var/log/journal" && mv "$BASE.new" "$BASE"
}

clean_root() {
	bootstrap && mkdir -p "$ROOT" upper overlay "$KCMA_CACHE/ccache" &&
		mount -t overlay -o "lowerdir=$BASE,upperdir=upper,workdir=overlay" none "$ROOT" &&
		mkdir -p "$ROOT/var/cache/ccache" &&
		mount --bind "$KCMA_CACHE/ccache" "$ROOT/var/cache/ccache" &&
		cp /etc/resolv.conf /etc/hosts "$ROOT/etc" &&
		cp "$TREE/tests/install/booted.sh" "$TREE/tests/lib/guest.sh" "$ROOT/root" &&
		printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$ROOT/usr/sbin/policy-rc.d" &&
		inside apt-get update -qq
}

# inside COMMAND...: run it in the root.
inside() {
	# shellcheck disable=SC2016
	unshare --mount sh -c 'mount -t proc none "$0/proc" && mount --rbind /dev "$0/dev" &&
		exec chroot "$0" "$@"' "$ROOT" env -i HOME=/root DEBIAN_FRONTEND=noninteractive \
		PATH=/usr/lib/ccache:/usr/sbin:/usr/bin CCACHE_DIR=/var/cache/ccache \
		CCACHE_DEPEND=1 "$@"
}

apt_inside() { inside apt-get -qy --no-install-recommends "$@"; }

# release_of SERIES
release_of() { basename "$ROOT/usr/lib/modules/$1".*; }

# will_load kcma|stock RELEASE: both of modprobe's choices, and the initramfs's.
will_load() {
	local place=kernel/drivers/infiniband/core

	[[ $1 == stock ]] || place='updates/[a-z]*'
	inside modprobe -S "$2" --show-depends rdma_ucm | grep -E 'rdma_u?cm' >choices
	inside lsinitramfs "/boot/initrd.img-$2" | grep rdma_cm >>choices
	cat choices
	[[ $(grep -c "/$place/" choices) == 3 && $(wc -l <choices) == 3 ]]
}

# boots_with kcma|stock RELEASE [QEMU_OPTION...]: from the root's own kernel and initramfs.
boots_with() {
	local options=("root=root rootfstype=9p rw rootflags=trans=virtio,cache=loose,msize=512000"
		"console=ttyS0 quiet loglevel=5 panic=-1 mitigations=off tsc=reliable no_timer_check"
		"cryptomgr.notests systemd.run=\"/bin/bash /root/booted.sh $1\""
		"systemd.run_success_action=reboot-immediate systemd.run_failure_action=reboot-immediate"
		"systemd.default_timeout_start_sec=900")

	rm -f "$ROOT/root/output"
	PYTHONPATH=$TREE/tests /usr/bin/python3 -B "$TREE/tests/install/queued.py" \
		timeout 900 qemu-system-x86_64 -accel tcg -m 2G -nodefaults -no-reboot -display none \
		-serial file:console -kernel "$ROOT/boot/vmlinuz-$2" -append "${options[*]}" \
		-initrd "$ROOT/boot/initrd.img-$2" \
		-virtfs "local,path=$ROOT,mount_tag=root,security_model=none,multidevs=remap" "${@:3}"
	cat "$ROOT/root/output" || tail -n 30 console
	! grep -E 'BUG:|WARNING:|Oops|Kernel panic' console && grep -qx finished "$ROOT/root/output"
}
