# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# make install and uninstall with DESTDIR and PREFIX.

make_staged() { make -C "$TREE" "$1" KERNEL=6.12 DESTDIR="$WORK/stage" PREFIX=/opt/kcma; }

all_in_place() {
	(cd stage && ls usr/lib/kcma/modules/6.12.*/rdma_{cm,ucm}.ko \
		opt/kcma/{bin/kcma,sbin/kcma-switch,include/kcma/libkcma.h,lib/libkcma.so} \
		opt/kcma/{lib/udev/rules.d/60-kcma.rules,share/man/man8/kcma{,-switch}.8})
}

outside_prefix() {
	(cd stage && find . ! -type d ! -path './opt/kcma/*' -printf '%f\n' | sort | xargs) | tee found &&
		[[ $(<found) == "kcma kcma.conf module-setup.sh rdma_cm.ko rdma_ucm.ko" ]]
}

step "make install succeeds" make_staged install
step "everything is in its place" all_in_place
step "only the modules and what loads them are outside PREFIX" outside_prefix
step "those name PREFIX" grep -F ' /opt/kcma/lib/kcma/load ' stage/lib/modprobe.d/kcma.conf
step "make uninstall succeeds" make_staged uninstall
step "no file is left" no_files stage ! -type d
