# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
#
# Where kcma's modules are, and whether a boot takes them. An initramfs reads
# this too, so it needs no more than a POSIX shell, cat and kmod.

PATH=$PATH:/usr/sbin:/sbin

# One directory for each kernel release. depmod does not look here, so stock
# stays what modprobe finds by itself.
INSTALLED=/usr/lib/kcma/modules
OFF=/etc/kcma/off
# Copies of the loaded pair, which an upgrade cannot take away, and its defaults.
STATE=/run/kcma

is_off() { [ -e $OFF ]; }

is_pinned() {
	case " $(cat /proc/cmdline) " in
	*" kcma.off "* | *" kcma.off=1 "*) true ;;
	*) false ;;
	esac
}

# A vendor's stack can come after kcma was built, and brings its own rdma_cm.
has_vendor_stack() {
	case $(modinfo -n ib_core) in
	*/kernel/*) false ;;
	*) true ;;
	esac
}

# whose MODULE: kcma, stock, or nothing if it is not loaded.
whose() {
	module_version=
	[ ! -e "/sys/module/$1/version" ] || read -r module_version <"/sys/module/$1/version"
	case $module_version in
	kcma-*) echo kcma ;;
	*) [ ! -d "/sys/module/$1" ] || echo stock ;;
	esac
}
