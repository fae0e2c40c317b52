# SPDX-License-Identifier: GPL-2.0
#
# Finding and reading the binaries of the kernel that we build for.

probes=$(dirname "${BASH_SOURCE[0]}")

# first_readable FILE...
first_readable() {
	local file

	for file; do
		[[ ! -r $file ]] || { echo "$file"; return; }
	done
}

# find_target RELEASE ROOT [HEADERS]: sets what follows, or leaves it empty.
#   ib_core	the kernel's own ib_core.ko
#   image	a file that holds the kernel's BTF
find_target() {
	local modules=$2/lib/modules/$1 module=drivers/infiniband/core/ib_core.ko
	local headers=${3-$modules/build} running=

	# Last, because an upgrade may have replaced the modules under the same release.
	[[ $2 || $1 != "$(uname -r)" ]] || running=/sys/kernel/btf/vmlinux
	# shellcheck disable=SC2034
	ib_core=$(first_readable "$headers/$module" "$modules/kernel/$module"*)
	image=$(first_readable "$headers/vmlinux" "$2/boot/vmlinuz-$1" "$modules/vmlinuz" "$running")
}

# refuse_vendor_stack RELEASE ROOT: OFED brings other structs under the same names.
refuse_vendor_stack() {
	local other

	[[ -d $2/lib/modules/$1 ]] || return 0
	other=$(find "$2/lib/modules/$1/" -path "*/$1/kernel" -prune -o \
		\( -name 'ib_core.ko*' -o -name 'ib_cm.ko*' -o -name 'iw_cm.ko*' \) -print -quit)
	[[ $other ]] || return 0
	echo "kcma: cannot run on Linux $1, whose RDMA stack is a vendor's (OFED): $other" >&2
	return 1
}

# bytes FILE OFFSET COUNT
bytes() { od -An -tx1 -j "$2" -N "$3" "$1" 2>/dev/null | tr -d ' '; }

# little_endian FILE OFFSET SIZE
little_endian() { od -An --endian=little -tu"$3" -j "$2" -N "$3" "$1"; }

# unpack FILE: a module or a kernel image, uncompressed.
unpack() {
	local start=0 tool

	if [[ $(bytes "$1" $((0x202)) 4) == 48647253 ]]; then		# x86's "HdrS"
		start=$((($(little_endian "$1" $((0x1f1)) 1) + 1) * 512 +
			 $(little_endian "$1" $((0x248)) 4)))
	elif [[ $(bytes "$1" 4 4) == 7a696d67 ]]; then			# EFI's "zimg"
		start=$(($(little_endian "$1" 8 4)))
	fi
	case $(bytes "$1" $start 4) in
	1f8b*) tool=(gzip -d) ;;
	fd377a58) tool=(xz -d) ;;
	28b52ffd) tool=(zstd -d) ;;
	02214c18) tool=(lz4 -d) ;;
	*) tool=(cat) ;;
	esac
	hash "${tool[0]}" || return
	# In an image more follows the stream, which each tool reports as a failure.
	tail -c +$((start + 1)) "$1" | "${tool[@]}" 2>/dev/null || true
}

# ib_core_btf: all of ib_core's types, the kernel's included.
ib_core_btf() { "$probes/join-btf" <(unpack "$image") <(unpack "$ib_core"); }

# members FORMAT FILE STRUCT: a line "name offset size" for each member.
members() {
	"${PAHOLE:-pahole}" -F "$1" -C "$3" "$2" 2>/dev/null | sed -En \
		's|.*[ *](\w+)( __attribute__[^;]*)?; +/\* +([0-9]+) +([0-9]+) \*/|\1 \3 \4|p'
}
