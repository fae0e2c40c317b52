# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A newcomer with a clone of what is committed: make install, boot, make uninstall.

clone() {
	git -c safe.directory="$TREE" clone -q --bare "$TREE" "$ROOT/srv/kcma.git" &&
		inside git clone file:///srv/kcma.git /root/kcma
}

# The running kernel is the host's, not the root's.
make_inside() { inside make -C /root/kcma -j"$(nproc)" KDIR="/lib/modules/$release/build" "$@"; }

enforced_install() {
	mkdir -p "$ROOT/sys/kernel/security" &&
		echo 'none [integrity] confidentiality' >"$ROOT/sys/kernel/security/lockdown" &&
		refuses 'set SIGN_KEY and SIGN_CERT' make_inside install && rm -r "$ROOT/sys/kernel"
}

signed_install() {
	inside openssl req -new -x509 -nodes -subj /CN=newcomer -keyout /root/key \
		-outform DER -out /root/cert &&
		make_inside install SIGN_KEY=/root/key SIGN_CERT=/root/cert &&
		says newcomer inside modinfo -k "$release" -F signer rdma_ucm
}

nothing_left() { ! find "$ROOT"/usr/local "$ROOT"/usr/lib/modules ! -type d -path '*kcma*' | grep .; }

step "a clean Debian root" clean_root
release=$(release_of 6.1)
step "the documented prerequisites install" apt_inside install \
	git build-essential librdmacm-dev libjson-c-dev openssl pahole zstd
step "git clone" clone
step "make" make_inside
step "make install refuses unsigned modules under lockdown" enforced_install
step "and keeps stock" will_load stock "$release"
step "make install, with a signature" signed_install
step "$release will load kcma" will_load kcma "$release"
step "$release boots with kcma" boots_with kcma "$release"
step "make uninstall" inside make -C /root/kcma uninstall
step "nothing is left" nothing_left
step "$release will load stock" will_load stock "$release"
step "$release boots with stock" boots_with stock "$release"
