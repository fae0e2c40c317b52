# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest after a suite, and keeps gcov's counts for tests/coverage.
# The kernel holds on to those of modules that were unloaded.

for counts in /sys/kernel/debug/gcov"$TREE"/build/debug-coverage/{cma,ucma}/*.gcda; do
	[[ -e $counts ]] || continue
	directory=${counts%/*}
	directory=$OUT/gcov/${directory##*/}
	[[ -d $directory ]] || mkdir -p "$directory"
	busybox cat "$counts" >"$directory/${counts##*/}"
done
