# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The Debian roots that the tests install into. Each is a stack of cached layers
# under a fresh one:
#
#   host      Debian 12 with Linux 6.12 and an RDMA stack, but no compiler
#   builder   the same, with the kernel's headers, DKMS and what builds packages
#   released  the same, with the packages of the last release

readonly RELEASED=8e6ff56
LAYERS=$KCMA_CACHE/debian-root
ROOT=$WORK/root

# inside COMMAND...: run it in the root. ccache only shortens the builds.
inside() {
	# shellcheck disable=SC2016
	unshare --mount sh -c 'mount -t proc none "$0/proc" && mount --rbind /dev "$0/dev" &&
		mount --bind "$KCMA_CACHE/ccache" "$0/var/cache/ccache" &&
		mount --bind "$KCMA_CACHE/debian-root/archives" "$0/var/cache/apt/archives" &&
		exec chroot "$0" "$@"' "$ROOT" env -i HOME=/root DEBIAN_FRONTEND=noninteractive \
		PATH=/usr/lib/ccache:/usr/sbin:/usr/bin CCACHE_DIR=/var/cache/ccache \
		CCACHE_DEPEND=1 "$@"
}

apt_inside() { inside apt-get -qy --no-install-recommends "$@"; }

# nvme-rdma brings rdma_cm into the initramfs.
make_host() {
	# shellcheck disable=SC2016
	mmdebstrap --variant=apt --skip=cleanup/apt/lists \
		--include=systemd-sysv,udev,initramfs-tools,zstd,linux-image-6.12-amd64,libjson-c5 \
		--include=rdma-core,rdmacm-utils,ibverbs-providers,iproute2,nvme-cli \
		--essential-hook='cd "$1" && mkdir -p etc/initramfs-tools/conf.d var/cache/ccache &&
			printf "%s\n" MODULES=list COMPRESSLEVEL=1 >etc/initramfs-tools/conf.d/small &&
			printf "%s\n" virtio_pci 9pnet_virtio 9p nvme-rdma >etc/initramfs-tools/modules' \
		--dpkgopt=force-confold --dpkgopt=force-unsafe-io \
		--aptopt='DPkg::Path "/usr/lib/ccache:/usr/sbin:/usr/bin:/sbin:/bin"' \
		bookworm "$1" && rm -rf "$1/var/log/journal" &&
		printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$1/usr/sbin/policy-rc.d"
}

make_builder() {
	mount_root "$1" host && apt_inside update &&
		apt_inside install "linux-headers-$(release_of 6.12)" build-essential ccache debhelper \
			dkms libjson-c-dev libmnl-dev librdmacm-dev openssl pahole pkgconf rpm && umount "$ROOT"
}

make_released() {
	mount_root "$1" builder host && mkdir "$ROOT/root/released" &&
		git -C "$TREE" -c safe.directory="$TREE" archive $RELEASED |
		tar -xC "$ROOT/root/released" && inside make -C /root/released deb &&
		inside sh -c 'apt-get -qy --no-install-recommends install /root/released/dist/*.deb' &&
		umount "$ROOT"
}

# mount_root CHANGES LAYER...: the layers from the top down.
mount_root() {
	local changes=$1 lower

	shift
	lower=$(IFS=: && echo "${*/#/$LAYERS/}")
	mkdir -p "$ROOT" "$changes" "$changes.work" &&
		mount -t overlay -o "lowerdir=$lower,upperdir=$changes,workdir=$changes.work" none "$ROOT" &&
		cp /etc/resolv.conf /etc/hosts "$ROOT/etc"
}

# clean_root host|builder|released
clean_root() {
	local layer stack=()

	mkdir -p "$LAYERS/archives/partial" "$KCMA_CACHE/ccache" || return
	for layer in host builder released; do
		if [[ ! -d $LAYERS/$layer ]]; then
			rm -rf "$LAYERS"/new{,.work} && "make_$layer" "$LAYERS/new" &&
				mv "$LAYERS/new" "$LAYERS/$layer" || return
		fi
		stack=("$layer" "${stack[@]}")
		[[ $layer != "$1" ]] || break
	done
	mount_root "$WORK/changes" "${stack[@]}"
}

# release_of SERIES
release_of() { basename "$ROOT/usr/lib/modules/$1".*; }
