# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Cross-compile against Debian's arm64 headers. Nothing runs on arm64.

cache=$KCMA_CACHE/arm64

# An apt state of its own, so that the host needs no foreign architecture.
apt_arm64() {
	"$1" -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$cache/apt" \
		-o Dir::State::status=/dev/null -o Dir::Cache="$cache/apt" \
		-o APT::Sandbox::User=root "${@:2}"
}

depends() { apt_arm64 apt-cache depends "$1" | awk -v want="$2" '$2 ~ want { print $2; exit }'; }

# unpack SERIES META: the kernel, its headers, and build tools that run on this host.
unpack() (
	[[ ! -d $cache/$1 ]] || exit 0
	rm -rf "$cache/new"
	mkdir -p "$cache"/{apt/lists/partial,new/usr/lib}
	cd "$cache/new" && ln -s usr/lib lib && apt_arm64 apt-get update -qq &&
		headers=$(depends "$2" ^linux-headers) &&
		apt_arm64 apt-get download -qq "$headers" "${headers/headers/image}" \
			"$(depends "$headers" -common)" &&
		apt-get download -qq -o APT::Sandbox::User=root "$(depends "$headers" kbuild)" &&
		for deb in *.deb; do
			dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink || exit
		done &&
		rm ./*.deb && sed -i "s|/usr/src/|$cache/$1/usr/src/|g" "usr/src/$headers/Makefile" &&
		depmod -b . "${headers#linux-headers-}" && mv "$cache/new" "$cache/$1"
)

for series in 6.12 6.1; do
	meta=linux-headers-$series-arm64
	[[ $series != 6.1 ]] || meta=linux-headers-arm64
	step "Debian's $series unpacks" unpack $series $meta
	release=$(ls "$cache/$series/lib/modules")
	step "the modules compile for $release" make -C "$TREE" -j"$(nproc)" modules \
		KDIR="$cache/$series/usr/src/linux-headers-$release" KCFLAGS=-Werror \
		CROSS_COMPILE=aarch64-linux-gnu-
	for module in cma/rdma_cm ucma/rdma_ucm; do
		step "$module.ko is for arm64" says AArch64 readelf -h "$TREE/build/$release/$module.ko"
	done
	step "the layout is its ib_core's" "$TREE/host/check-layout" "$release" \
		"$TREE/build/$release/cma/rdma_cm.ko" "$cache/$series"
done
