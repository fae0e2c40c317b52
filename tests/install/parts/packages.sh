# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A fleet's build host makes every package, for the other parts.

# OVMF's test key stands for the fleet's: its firmware trusts it.
copy_key() {
	local key=/usr/share/ovmf/PkKek-1-snakeoil

	openssl pkey -in $key.key -passin pass:snakeoil -out "$ROOT/root/fleet.key" &&
		openssl x509 -in $key.pem -outform DER -out "$ROOT/root/fleet.der"
}

signing=(SIGN_KEY=/root/fleet.key SIGN_CERT=/root/fleet.der)

step "a clean root with a compiler" clean_root builder
step "the tree is copied" copy_tree
step "and a key" copy_key
step "make deb, for one kernel too" make_inside deb "${signing[@]}"
step "make rpm, likewise" make_inside rpm RPMFLAGS=--nodeps "${signing[@]}"
step "the packages are kept" cp -r "$ROOT/root/kcma/dist" "$DIST"
