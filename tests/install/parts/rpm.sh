# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The RPM packages and dracut. The root is still Debian's, so their dependencies go unchecked.

# shellcheck disable=SC2034
ROOT_ARGUMENTS="root=virtfs:root"

use_dracut() {
	mkdir -p "$ROOT/etc/dracut.conf.d" &&
		printf '%s\n' 'dracutmodules+=" base kernel-modules virtfs kcma "' compress=cat \
			'drivers+=" virtio_pci 9pnet_virtio 9p "' 'force_drivers+=" nvme-rdma "' \
			do_strip=no >"$ROOT/etc/dracut.conf.d/small.conf" &&
		apt_inside install dracut-core libmnl0 && inside dpkg --purge --force-depends initramfs-tools
}

# rpm only warns if a scriptlet fails.
rpm_inside() {
	inside rpm -D '_install_script_path /usr/lib/ccache:/usr/sbin:/usr/bin' --nodeps "$@" 2>&1 |
		tee said && ! grep 'scriptlet failed' said
}

install_rpms() { cp "$@" "$ROOT/root" && set -- "${@##*/}" && rpm_inside -U "${@/#//root/}"; }

builds_with_dkms() {
	install_rpms "$DIST"/kcma-dkms-*.rpm && grep "loads kcma" said &&
		inside lsinitrd "/boot/initrd.img-$release" >contents && grep "kcma/.*rdma_cm.ko" contents
}

step "a clean root" clean_root builder
release=$(release_of 6.12)
step "dracut makes its initramfs" use_dracut
step "the packages install" install_rpms "$DIST"/{kcma-[0-9],kcma-boot-,libkcma-,modules/}*.rpm
step "the modules are still signed" says SnakeOil \
	inside modinfo -F signer "/usr/lib/kcma/modules/$release/rdma_cm.ko"
step "the initramfs loads kcma" starts_with kcma "$release"
step "kcma.off pins stock" starts_with stock "$release" kcma.off
step "kcma is turned off" inside kcma-switch -b stock
step "the initramfs loads stock" starts_with stock "$release"
leave_slot
rm -r "$ROOT/etc/kcma"
step "the modules are removed" rpm_inside -e "kcma-modules-$release"
step "DKMS builds them instead" builds_with_dkms
step "the packages are removed" rpm_inside -e kcma-dkms kcma-boot kcma libkcma-devel libkcma
step "nothing is left" nothing_left
