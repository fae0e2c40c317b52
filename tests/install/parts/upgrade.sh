# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A host with DKMS and the last release: kcma is upgraded, and then the kernel.

keep_what_runs() {
	mkdir "$ROOT/root/old" && cp "$ROOT/boot/initrd.img-$old" old-initramfs &&
		zstd -dc "$ROOT/usr/lib/modules/$old"/updates/dkms/rdma_ucm.ko* >"$ROOT/root/old/rdma_ucm.ko"
}

boots_as_it_ran() { INITRAMFS=old-initramfs boots "$old" "upgraded $VERSION"; }

# What dpkg runs when it installs a kernel. A failure here would leave it unbootable.
kernel_hooks() {
	inside run-parts --exit-on-error --arg="$1" --arg="/boot/vmlinuz-$1" /etc/kernel/postinst.d
}

# keeps_stock REASON FILE SED_SCRIPT: with that file of the old kernel's edited.
keeps_stock() {
	cp -p "$2" original && sed -i "$3" "$2" && says "$1" kernel_hooks "$old" &&
		cp -p original "$2" && initramfs_has stock "$old"
}

# Debian 12 has no 7.3. It comes from Debian 13's backports, with its compiler
# and the run-parts that its scripts need.
install_new_kernel() {
	local mirror

	# shellcheck disable=SC2016
	mirror=$(inside apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p) &&
		printf "deb $mirror %s main\n" trixie trixie-backports \
			>"$ROOT/etc/apt/sources.list.d/trixie.list" && apt_inside update &&
		apt_inside install -t trixie-backports debianutils gcc-14 &&
		says "Linux 7\.3.* loads kcma" \
			apt_inside install -t trixie-backports linux-{image,headers}-amd64
}

step "a root with the last release" clean_root released
old=$(release_of 6.12)
step "what a running host would have loaded is kept" keep_what_runs
step "the packages are upgraded" says "Linux .* loads kcma" install_debs "$DIST"/*.deb
step "the old modules are gone" no_files "$ROOT/usr/lib/modules" -path '*/updates/*.ko*'
step "the initramfs has the new ones" initramfs_has kcma "$old"
step "DKMS has signed them" says 'DKMS module signing key' \
	inside modinfo -F signer "/usr/lib/kcma/modules/$old/rdma_ucm.ko"
step "and will not install them over stock" refuses 'must not install' \
	inside dkms install "kcma/$VERSION" -k "$old"

step "a kernel that kcma cannot run on keeps stock" keeps_stock 'which lacks' \
	"$ROOT/usr/src/linux-headers-${old%-amd64}-common/include/rdma/rdma_cm.h" s/net_work/net_job/
step "dpkg-reconfigure tries again, and reports an untrusted key" \
	with_signatures_enforced says "no key of 'DKMS module" inside dpkg-reconfigure kcma-dkms

echo net.rdma_cm.connect_timeout_ms=30000 >"$ROOT/etc/sysctl.d/rdma.conf"
step "Linux 7.3 installs" install_new_kernel
new=$(release_of 7.3)
step "kcma-switch replaces the old build on $old" boots_as_it_ran
step "$new boots with kcma" boots "$new" serves
step "the old kernel is removed" apt_inside purge "linux-image-$old"
step "and its modules with it" test ! -e "$ROOT/usr/lib/kcma/modules/$old"

step "the packages are removed" apt_inside purge kcma-dkms kcma-boot kcma libkcma1 libkcma-dev
step "nothing is left" nothing_left
step "$new starts with stock" starts_with stock "$new"
