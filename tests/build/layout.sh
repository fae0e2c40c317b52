# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# host/check-layout reads the files that distributions ship. Debian's 7.3 has
# the four members at 0, 612, 752 and 776.

# ours OFFSET_OF_QP_NUM
ours() {
	cc -g -c -o rdma_cm.ko -xc - <<-EOF
		struct cma_id {
			int pub, a[608 / 4], shown_state, b[($1 - 616) / 4];
			int qp_num, c[(772 - $1) / 4], res;
		} id;
	EOF
}

check_layout() { "$tree/host/check-layout" "$release" rdma_cm.ko "$PWD/root"; }

# image x86|zboot|bare COMPRESSOR...: of the kernel's BTF alone, with its size after it.
image() {
	case $1 in
	x86) perl -e 'print pack "x497 C x16 a4 x66 V x452", 1, "HdrS", 16' ;;
	zboot) perl -e 'print pack "a4 a4 V x52", "MZ", "zimg", 64' ;;
	esac
	"${@:2}" <"$cache/7.3/build/vmlinux"
	[[ $1 == bare ]] || printf '\0\0\1\0'
}

test_the_layout_is_read_from_any_compression() {
	local format tool suffix

	use_kernel 7.3
	ours 752
	while read -r format suffix tool; do
		echo "$format image, $tool"
		rm root/boot/* "$ib_core"*
		# shellcheck disable=SC2086
		image "$format" $tool >"root/boot/vmlinuz-$release"
		$tool <"$(ib_core_of 7.3)" >"$ib_core.$suffix"
		check_layout
	done <<-EOF
		x86 gz gzip -1
		x86 xz xz -0
		zboot zst zstd -1
		bare gz gzip -1
	EOF
}

test_another_layout_is_refused() {
	use_kernel 7.3
	ln -sf "$cache/7.3/boot/vmlinuz-$release" root/boot
	ours 760
	refused check_layout
	said 'at offsets 0 612 752 776, and ours are 0 612 760 776'
}

test_the_headers_vmlinux_will_do_and_no_btf_will_not() {
	use_kernel 7.3
	ours 752
	rm root/boot/*
	refused check_layout
	said 'cannot check the layout without'
	ln -s "$headers" "root/lib/modules/$release/build"
	check_layout
	ib_core_without_btf 7.3
	refused check_layout
	said 'found no BTF'
}
