# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make install and uninstall with DESTDIR and PREFIX.

make_staged() { make -C "$TREE" "$1" KERNEL=6.12 DESTDIR="$WORK/stage" PREFIX=/opt/kcma; }

all_in_place() {
	(cd stage && ls lib/modules/6.12.*/updates/kcma/rdma_{cm,ucm}.ko \
		opt/kcma/{bin/kcma,sbin/kcma-switch,include/kcma/libkcma.h,lib/libkcma.so} \
		opt/kcma/{lib/udev/rules.d/60-kcma.rules,share/man/man8/kcma{,-switch}.8})
}

no_files() { ! find "$@" | grep .; }

step "make install succeeds" make_staged install
step "everything is in its place" all_in_place
step "only the two modules are outside PREFIX" \
	no_files stage ! -type d ! -path 'stage/opt/kcma/*' ! -name rdma_cm.ko ! -name rdma_ucm.ko
step "make uninstall succeeds" make_staged uninstall
step "no file is left" no_files stage ! -type d
