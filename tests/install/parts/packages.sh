# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A newcomer with the packages: install, upgrade the kernel, boot, and remove.

signed() { says 'DKMS module signing key' inside modinfo -k "$1" -F signer "$2"; }

# OVMF's test key stands for an enrolled one: its firmware trusts it.
sign_with_enrolled_key() {
	local key=/usr/share/ovmf/PkKek-1-snakeoil

	openssl pkey -in $key.key -passin pass:snakeoil -out "$ROOT/root/enrolled.key" &&
		openssl x509 -in $key.pem -outform DER -out "$ROOT/root/enrolled.der" &&
		printf '%s\n' mok_signing_key=/root/enrolled.key mok_certificate=/root/enrolled.der \
			>"$ROOT/etc/dkms/framework.conf.d/enrolled.conf"
}

boots_securely() {
	local ovmf=/usr/share/OVMF/OVMF

	cp ${ovmf}_VARS_4M.snakeoil.fd variables &&
		boots_with kcma "$1" -machine q35,smm=on \
			-global driver=cfi.pflash01,property=secure,value=on \
			-drive if=pflash,format=raw,readonly=on,file=${ovmf}_CODE_4M.snakeoil.fd \
			-drive if=pflash,format=raw,file=variables &&
		grep "^ok the enrolled key passes" "$ROOT/root/output"
}

# What dpkg runs when it installs a kernel. A failure here would leave it unbootable.
kernel_hooks() {
	inside run-parts --exit-on-error --arg="$1" --arg="/boot/vmlinuz-$1" /etc/kernel/postinst.d
}

# keeps_stock REASON FILE EDITOR...: with that file of the 6.12 kernel edited.
keeps_stock() {
	cp -p "$2" original && "${@:3}" "$2" && says "$1" kernel_hooks "$new" &&
		cp -p original "$2" && will_load stock "$new"
}

# In ib_core's BTF, move an id's state from byte 604 to 608. Offsets are in bits.
move_state() {
	xz -dc "$1" >ib_core.ko && objcopy --dump-section .BTF=btf ib_core.ko &&
		sed -i 's/\xe0\x12\x00\x00/\x00\x13\x00\x00/g' btf &&
		objcopy --update-section .BTF=btf ib_core.ko && xz -1c ib_core.ko >"$1"
}

# The root has no sysfs of its own, so it can be given a host's that enforces signatures.
with_signatures_enforced() {
	mkdir -p "$ROOT/sys/module/module/parameters" &&
		echo Y >"$ROOT/sys/module/module/parameters/sig_enforce" &&
		"$@" && rm -r "$ROOT/sys/module"
}

nothing_left() {
	! find "$ROOT"/usr/{src,libexec,sbin,bin,lib/modules} "$ROOT"/{etc/kernel,var/lib/dkms} \
		-name '*kcma*' -o -path '*/updates/*.ko*' | grep .
}

step "a clean Debian root" clean_root
old=$(release_of 6.1)
cp "$TREE"/dist/*.deb "$ROOT/root"
step "the packages install" inside sh -c 'apt-get -qy --no-install-recommends install /root/*.deb'
step "$old will load kcma" will_load kcma "$old"
step "rdma_cm is signed" signed "$old" rdma_cm
step "rdma_ucm is signed" signed "$old" rdma_ucm
step "$old boots with kcma" boots_with kcma "$old"

step "DKMS is given an enrolled key" sign_with_enrolled_key
step "a newer kernel installs" apt_inside install linux-{image,headers}-6.12-amd64
new=$(release_of 6.12)
step "$new will load kcma" will_load kcma "$new"
step "$new boots with kcma under Secure Boot" boots_securely "$new"

headers=$ROOT/usr/src/linux-headers-$new
common=${headers%-amd64}-common
step "an unsupported version keeps stock" keeps_stock 'supports Linux 6.1 and 6.12' \
	"$common/Makefile" sed -i 's/^PATCHLEVEL = 12/PATCHLEVEL = 13/'
step "another export keeps stock" keeps_stock 'exports that kcma lacks: rdma_novel' \
	"$headers/Module.symvers" sed -i '/\trdma_listen\t/{p;s/rdma_listen/rdma_novel/}'
step "another layout keeps stock" keeps_stock 'the layout differs' \
	"$ROOT/usr/lib/modules/$new/kernel/drivers/infiniband/core/ib_core.ko.xz" move_state
step "an untrusted key is reported" \
	with_signatures_enforced says 'import /root/enrolled.der' kernel_hooks "$new"
step "and keeps stock" will_load stock "$new"
step "dpkg-reconfigure tries again" inside dpkg-reconfigure kcma-dkms
step "$new will load kcma again" will_load kcma "$new"

step "the packages are removed" apt_inside purge kcma-dkms kcma libkcma1 libkcma-dev
step "nothing of them is left" nothing_left
step "$old will load stock" will_load stock "$old"
step "$new will load stock" will_load stock "$new"
step "$new boots with stock" boots_with stock "$new"
