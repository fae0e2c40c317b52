# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the packages hold.

no_test_or_object() {
	local deb

	{
		for deb in "$DIST"/*.deb; do dpkg --contents "$deb"; done
		rpm -qlp "$DIST"/*.rpm
	} >contents && grep -q cma/Kbuild contents && ! grep -E '/tests/|\.ko|\.o$' contents
}

step "lintian has no error or warning" \
	lintian --allow-root --fail-on error,warning "$DIST"/{,modules/}*.deb
step "rpmlint has none" says ' 0 errors, 0 warnings' \
	rpmlint -r "$TREE/rpm/rpmlintrc" "$DIST"/{,modules/}*.rpm
step "only the packages for one kernel have built modules, and none has tests" no_test_or_object
