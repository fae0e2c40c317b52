# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Part of setup: unpack packages of any Debian release and architecture, from
# the host's mirror. Nothing is installed, and the host's apt is left alone.

# mirror_of LABEL
mirror_of() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n '1s|/$||p'
}

# use_archive ARCHITECTURE SUITE...: where the functions below look from now on.
use_archive() {
	local architecture=$1 state=$cache/apt/$1-${*: -1} main security suite uri

	shift
	main=$(mirror_of Debian)
	security=$(mirror_of Debian-Security)
	[[ $main ]] || { say "the host's apt has no Debian mirror"; return 1; }
	mkdir -p "$state"/{lists,archives}/partial
	exec 8>"$state/setup.lock"
	flock 8
	for suite; do
		uri=$main
		[[ $suite != *-security ]] || uri=${security:-$main-security}
		printf '%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s\n' \
			deb "$uri $suite main" deb-src "$uri $suite main"
	done >"$state/sources.list"
	apt_options=(-qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture"
		-o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=/dev/null
		-o Dir::Etc::preferencesparts=/dev/null -o APT::Default-Release="${*: -1}"
		-o Dir::State="$state" -o Dir::State::status=/dev/null -o Dir::Cache="$state"
		-o Dir::Cache::pkgcache=pkgcache -o Dir::Cache::srcpkgcache=srcpkgcache
		-o APT::Sandbox::User="$(id -un)")
	archive get update --error-on=any
}

# archive get|cache ARGUMENT...
archive() { "apt-$1" "${apt_options[@]}" "${@:2}"; }

# packages_like REGEX: the names that match, lowest version first.
packages_like() { archive cache pkgnames | sed -En "/^($1)$/p" | sort -V; }

# depends PACKAGE REGEX: the package's dependencies that match.
depends() { archive cache depends "$1" | awk -v want="$2" '/Depends:/ && $2 ~ want { print $2 }'; }

# contents PACKAGE: its files, as a tar stream.
contents() {
	local deb partial

	deb=$cache/debs/$(archive get download --print-uris "$1" | cut -d' ' -f2)
	if [[ ! -f $deb ]]; then
		partial=$(mktemp -dp "$cache")
		(cd "$partial" && archive get download "$1" >&2)
		mv "$partial"/*.deb "$deb"
		rmdir "$partial"
	fi
	dpkg-deb --fsys-tarfile "$deb"
}

# unpack DIRECTORY PACKAGE...
unpack() {
	local directory=$1 package part

	for part in bin lib sbin; do
		mkdir -p "$directory/usr/$part"
		ln -sfn usr/$part "$directory/$part"
	done
	for package in "${@:2}"; do
		contents "$package" | tar -x -C "$directory" --keep-directory-symlink
	done
}

# with_dependencies PACKAGE...: the names of all that a bare system would install for them.
with_dependencies() {
	archive get install --simulate --no-install-recommends "$@" | awk '$1 == "Inst" { print $2 }'
}

# relocate DIRECTORY: make the programs unpacked there use the libraries next to them.
relocate() {
	local libraries=$1/usr/lib/x86_64-linux-gnu program

	find "$1/usr" -type f -executable ! -name '*.so*' | while read -r program; do
		patchelf --print-interpreter "$program" &>/dev/null || continue
		patchelf --force-rpath --set-rpath "$libraries" "$program"
		patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$program"
	done
}
