# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Part of setup: make one kernel ready to boot and to build for, in the current directory.

# suites_of SERIES: one that is not listed is looked for where the newest is.
suites_of() {
	awk -v want="$1" '!/^#/ { series = $1; $1 = ""; suites = $0; if (series == want "") exit }
		END { print suites }' "$rig/kernels"
}

# unpack_source SERIES DIRECTORY [PATH...]
unpack_source() {
	local name=linux-source-$1 directory=$2

	shift 2
	mkdir -p "$directory"
	contents "$name" | tar -xO "./usr/src/$name.tar.xz" | xz -dT0 |
		tar -x -C "$directory" --strip-components=1 "${@/#/$name/}"
}

# QEMU starts an ELF kernel directly, which saves seconds of emulated
# decompression. The offsets are those of the x86 boot protocol.
unpack_vmlinuz() {
	local sectors offset length

	sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1")
	read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
	dd if="$1" iflag=skip_bytes,count_bytes skip=$(((sectors + 1) * 512 + offset)) \
		count=$((length - 4)) bs=1M status=none | zstd -d
}

# unpack_image RELEASE
unpack_image() {
	local parts

	parts=$(depends "linux-image-$1" '^linux-(base|binary|modules)-[0-9]')
	# shellcheck disable=SC2086
	unpack . "linux-image-$1" $parts
	mkdir -p boot
	[[ -f boot/vmlinuz-$1 ]] || ln -s "../lib/modules/$1/vmlinuz" "boot/vmlinuz-$1"
	[[ -f boot/config-$1 ]] || ln -s "../lib/modules/$1/config" "boot/config-$1"
	ln -s "boot/config-$1" config
	if [[ $1 == *-amd64 ]]; then
		unpack_vmlinuz "boot/vmlinuz-$1" >vmlinux
	else
		ln -s "boot/vmlinuz-$1" vmlinux
	fi
	# The guests have no GPU, sound card or radio, and those are half of the modules.
	rm -rf "lib/modules/$1"/kernel/{sound,drivers/{gpu,iio,media,net/wireless,staging,usb}}
	find lib/modules/ -name '*.ko.xz' -print0 | xargs -0r -n 200 -P "$(nproc)" xz -d
}

# unpack_tools PACKAGE...: the compiler that built this kernel, whatever the host has.
unpack_tools() {
	local packages

	packages=$(with_dependencies pahole "$@")
	# shellcheck disable=SC2086
	unpack tools $packages
	relocate "$PWD/tools"
}

# use_tools TRIPLET: Debian's kbuild reads .kernelvariables.
use_tools() {
	cat >>build/.kernelvariables <<-EOF
		override CROSS_COMPILE = $PWD/tools/usr/bin/$1-
		CC = \$(if \$(CCACHE_DIR),ccache) \$(CROSS_COMPILE)gcc
		PAHOLE = $PWD/tools/usr/bin/pahole
	EOF
}

# The archive keeps headers only for its latest kernels. The others' are made from source.
headers_from_source() {
	local release=$1 version

	say "making the headers of $release from its source"
	unpack_tools gcc
	version=$(archive cache show --no-all-versions "linux-image-$release" | sed -n 's/^Version: //p')
	archive get source --download-only --only-source "linux=$version"
	dpkg-source -q --no-copy --no-check -x linux_*.dsc build
	rm linux_*
	cp config build/.config
	echo "override KERNELRELEASE = $release" >build/.kernelvariables
	use_tools x86_64-linux-gnu
	make -s -C build olddefconfig
	make -s -C build -j"$(nproc)" CONFIG_DEBUG_INFO_BTF= modules_prepare
	depmod -b . "$release"
	"$rig/symvers" vmlinux "lib/modules/$release/modules.symbols" >build/Module.symvers
	mkdir -p source/drivers/infiniband/sw
	cp -r build/drivers/infiniband/sw/siw source/drivers/infiniband/sw
}

# packaged_headers RELEASE SERIES TRIPLET COMPILER
packaged_headers() {
	local headers=linux-headers-$1 kbuild

	kbuild=$(depends "$headers" ^linux-kbuild)
	unpack . "$headers" "$(depends "$headers" ^linux-headers)"
	ln -s "usr/src/$headers" build
	sed -i "s|/usr/src/|$PWD/usr/src/|g" build/Makefile
	# shellcheck disable=SC2046
	[[ $1 == *-amd64 ]] || use_archive amd64 $(suites_of "$2")
	unpack_tools "$4" "$kbuild"
	ln -s "../../tools/usr/lib/$kbuild" usr/lib
	ln -s "../lib/$kbuild" usr/src
	use_tools "$3"
	[[ $1 != *-amd64 ]] || unpack_source "$2" source drivers/infiniband/sw/siw scripts
}

# Debian leaves siw out.
build_siw() {
	local siw=$PWD/source/drivers/infiniband/sw/siw

	make -s -j"$(nproc)" -C build M="$siw" CONFIG_RDMA_SIW=m KCFLAGS=-g0 \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules
	install -Dm644 "$siw/siw.ko" "lib/modules/$1/extra/siw.ko"
}

# debian_kernel SERIES amd64|arm64
debian_kernel() {
	local series=$1 architecture=$2 image release tools=(x86_64-linux-gnu gcc)

	[[ $architecture == amd64 ]] || tools=(aarch64-linux-gnu gcc-aarch64-linux-gnu)
	# shellcheck disable=SC2046
	use_archive "$architecture" $(suites_of "$series")
	image=$(packages_like "linux-image-${series/./\\.}\.[-+.0-9deb]*-$architecture" | tail -n 1)
	[[ $image ]] || { say "no Linux $series in$(suites_of "$series")"; return 1; }
	release=${image#linux-image-}
	say "unpacking Linux $release into $PWD"
	find . -mindepth 1 -delete
	unpack_image "$release"
	if [[ $(packages_like "linux-headers-${release/+/.}") ]]; then
		packaged_headers "$release" "$series" "${tools[@]}"
	else
		headers_from_source "$release"
	fi
	[[ $architecture != amd64 ]] || build_siw "$release"
	depmod -b . "$release"
}

# The arm64 guest cannot run the host's programs. This is also the sysroot of its tests.
arm64_root() {
	local packages link

	say "unpacking an arm64 system into $PWD/root"
	# shellcheck disable=SC2046
	use_archive arm64 $(suites_of 6.12)
	# shellcheck disable=SC2046
	packages=$(with_dependencies $(<"$rig/arm64.root"))
	rm -rf root
	# shellcheck disable=SC2086
	unpack root $packages
	find root/usr/lib -lname '/*' | while read -r link; do
		ln -sfnr "root$(readlink "$link")" "$link"
	done
	mkdir -p root/{dev,proc,root,run,sys,tmp}
	ln -s mawk root/usr/bin/awk
	cp root/usr/share/base-passwd/passwd.master root/etc/passwd
}

# ib_cm reads the root of a tree before it takes the tree's lock, and KASAN can catch it using a
# freed node, whichever CM is loaded. Read it again under the lock.
mend_ib_cm() {
	sed -i '/^static .*cm_find_remote_id(/,/^}/ {
		s/spin_lock_irq(.*);$/& node = cm.remote_id_table.rb_node; \/\/ mended/
	}' source/drivers/infiniband/core/cm.c
}

# The debug kernel is rebuilt when this changes.
debug_recipe() { grep ^CONFIG "$rig/debug.config" | sort && declare -f mend_ib_cm; }

debug_kernel() {
	say "building the debug kernel in $PWD: about 15 minutes on two cores, once"
	if [[ ! -f build/.config ]]; then
		# shellcheck disable=SC2046
		use_archive amd64 $(suites_of 6.12)
		unpack_source 6.12 source
		exec 8>&-
	fi
	mend_ib_cm
	make -s -C source O="$PWD/build" KCONFIG_ALLCONFIG="$rig/debug.config" allnoconfig
	if grep ^CONFIG "$rig/debug.config" | grep -vxFf build/.config; then
		say "this kernel does not accept the options above"
		return 1
	fi
	nice make -C build -j"$(nproc)" bzImage modules |
		awk '$1 == "CC" && ++n % 100 == 0 { print "setup: " n " files compiled"; fflush() }'
	make -s -C build INSTALL_MOD_PATH="$PWD" modules_install
	ln -sf build/arch/x86/boot/bzImage vmlinux
	ln -sf build/.config config
}

# initrd BUSYBOX
initrd() {
	local root number=10 module

	root=$(mktemp -d)
	mkdir "$root"/{bin,modules,host,changes,root}
	cp "$1" "$root/bin"
	cp "$rig/init" "$root"
	modprobe -d . -S "$(ls lib/modules)" -a --show-depends virtio_pci 9pnet_virtio 9p overlay |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do cp "$module" "$root/modules/$((number++)).ko"; done
	(cd "$root" && find . | cpio -o -H newc --quiet) >initrd.new
	mv initrd.new initrd
	rm -r "$root"
}
