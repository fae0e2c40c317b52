# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Each case has an empty directory, where it makes a root/ and a source/ to doctor.

# use_kernel SERIES: a root of links, with the headers and ib_core of that kernel.
use_kernel() {
	local real

	real=$(realpath "$cache/$1/build")
	release=$(ls "$cache/$1/lib/modules")
	headers=$PWD/root/usr/src/headers
	ib_core=$PWD/root/lib/modules/$release/kernel/drivers/infiniband/core/ib_core.ko
	mkdir -p root/boot "$headers" "${ib_core%/*}"
	find "$real" -mindepth 1 -maxdepth 1 -exec ln -s -t "$headers" {} +
	ln -s "$(ib_core_of "$1")" "$ib_core"
	ln -s "$cache/$1/vmlinux" "root/boot/vmlinuz-$release"
	doctor "$headers/Makefile" "s|^(KBUILD_OUTPUT=).*|\1$headers|"
}

ib_core_of() { realpath "$cache/$1"/lib/modules/*/kernel/drivers/infiniband/core/ib_core.ko; }

# Turns the links that lead to a path into directories of links.
own_directory() {
	local real

	[[ $1 != "$PWD" ]] || return 0
	own_directory "${1%/*}"
	[[ -L $1 ]] || return 0
	real=$(realpath "$1")
	rm "$1"
	mkdir "$1"
	find "$real" -mindepth 1 -maxdepth 1 -exec ln -s -t "$1" {} +
}

# doctor FILE SED_SCRIPT: sed replaces a link, and leaves what it points to alone.
doctor() {
	own_directory "${1%/*}"
	sed -Ei "$2" "$1"
}

# The build tree's own generated headers come first in the search path.
doctor_header() {
	local copy=$headers/arch/x86/include/generated/$1

	own_directory "${copy%/*}"
	mkdir -p "${copy%/*}"
	sed -E "$2" "$(sed -n 's|^include \(.*\)/Makefile|\1|p' "$headers/Makefile")/include/$1" >"$copy"
}

copy_source() {
	mkdir source
	cp -r "$tree"/{Kbuild,include,scripts} source
	rm -f source/include/kcma/{probed.h,.probed}
}

# kbuild ARGUMENT...: as DKMS calls it.
kbuild() { make -s -C "$headers" M="$PWD/source" "$@"; }

probe() { kbuild include/kcma/; }

# has NAME=0|1...
has() {
	local answer

	for answer; do
		grep -qx "#define KCMA_HAVE_${answer/=/ }" source/include/kcma/probed.h ||
			{ echo "expected $answer"; return 1; }
	done
}

# refused COMMAND...: it fails with one message, which said() then examines.
refused() {
	if "$@" >output 2>&1; then
		echo "accepted: $*"
		return 1
	fi
	cat output
	[[ $(grep -c '^kcma: ' output) == 1 ]]
}

# said TEXT...
said() {
	local text

	for text; do
		grep -qF "$text" output || { echo "expected: $text"; return 1; }
	done
}
