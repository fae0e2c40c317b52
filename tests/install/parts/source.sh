# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A newcomer with the source: make install, boot, make uninstall.

signed_install() {
	inside openssl req -new -x509 -nodes -subj /CN=newcomer -keyout /root/key \
		-outform DER -out /root/cert &&
		make_inside install SIGN_KEY=/root/key SIGN_CERT=/root/cert &&
		says newcomer inside modinfo -F signer "/usr/lib/kcma/modules/$release/rdma_ucm.ko"
}

uninstall() { inside make -C /root/kcma uninstall && rm -r "$ROOT/var/lib/dkms/kcma"; }

step "a clean root" clean_root builder
release=$(release_of 6.12)
step "the tree is copied" copy_tree
step "the documented prerequisites install" apt_inside install \
	build-essential libjson-c-dev libmnl-dev librdmacm-dev pahole zstd
step "make install refuses modules that the host would not load" \
	with_signatures_enforced refuses 'set SIGN_KEY and SIGN_CERT' make_inside install
step "and leaves modprobe alone" test ! -e "$ROOT/usr/lib/modprobe.d/kcma.conf"
step "make install, with a signature" signed_install
step "kcma-switch finds its parts" inside /usr/local/sbin/kcma-switch -n -b stock
step "$release starts with kcma" starts_with kcma "$release"
step "make uninstall" uninstall
step "nothing is left" nothing_left
step "nor in the initramfs" initramfs_has stock "$release"
