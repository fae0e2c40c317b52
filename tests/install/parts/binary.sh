# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A fleet's host, with no compiler and with Secure Boot: installed but off, switched,
# turned on, pinned to stock, and removed.

configure() {
	mkdir "$ROOT/etc/kcma" && touch "$ROOT/etc/kcma/off" &&
		echo net.rdma_cm.connect_timeout_ms=30000 >"$ROOT/etc/sysctl.d/rdma.conf"
}

boots_securely() {
	local ovmf=/usr/share/OVMF/OVMF

	cp ${ovmf}_VARS_4M.snakeoil.fd variables &&
		boots "$@" -machine q35,smm=on -global driver=cfi.pflash01,property=secure,value=on \
			-drive if=pflash,format=raw,readonly=on,file=${ovmf}_CODE_4M.snakeoil.fd \
			-drive if=pflash,format=raw,file=variables
}

step "a clean root" clean_root host
release=$(release_of 6.12)
step "kcma is turned off beforehand" configure
step "the packages install" install_debs "$DIST"/{kcma_,kcma-boot_,modules/}*.deb
step "and bring no compiler" test ! -e "$ROOT/usr/bin/gcc"
step "the host boots with stock, and switches to kcma and back" boots_securely "$release" roll_out

step "kcma is turned on" inside kcma-switch -b kcma
step "the initramfs loads it" starts_with kcma "$release"
step "kcma.off pins stock" starts_with stock "$release" kcma.off

step "the modules are removed" apt_inside purge "kcma-modules-$release"
step "the host falls back to stock, and says so" boot "$release" init=/root/booted.sh fell_back
step "the rest is removed" apt_inside purge kcma-boot kcma
step "nothing is left" nothing_left
step "nor in the initramfs" initramfs_has stock "$release"
