# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the packages hold.

no_test_or_module() {
	local deb

	for deb in "$TREE"/dist/*.deb; do dpkg --contents "$deb"; done >contents &&
		grep -q cma/Kbuild contents && ! grep -E '/tests/|\.ko|\.o$' contents
}

step "lintian has no error or warning" \
	lintian --allow-root --fail-on error,warning "$TREE"/dist/*.deb
step "no test and no built module is packaged" no_test_or_module
