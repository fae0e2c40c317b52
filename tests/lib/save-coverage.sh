# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest after a suite, and keeps gcov's counts for tests/coverage.
# The kernel holds on to those of modules that were unloaded.

objects=/sys/kernel/debug/gcov$TREE/build/debug-coverage
for counts in "$objects"/{cma,cma/*,ucma}/*.gcda; do
	[[ -e $counts ]] || continue
	copy=$OUT/gcov/${counts#"$objects"/}
	[[ -d ${copy%/*} ]] || mkdir -p "${copy%/*}"
	busybox cat "$counts" >"$copy"
done
