# SPDX-License-Identifier: GPL-2.0
#
# The long runs on the debug kernel. Documentation/evidence.md describes them.

.PHONY: soak coverage

soak: setup ## run a million random operations on the debug kernel: [SEED=] [OPERATIONS=<per device>]
	@tests/run SUITE=torture KERNEL=debug PARTS=soak TIMEOUT=7200 OPERATIONS=340000 VERBOSE=1 $(SETTINGS)

coverage: setup ## measure the line coverage of cma/ and ucma/ on the debug kernel
	@rm -rf build/logs/*/gcov build/logs/*/*/gcov
	@tests/run SUITE=$(COVERAGE_SUITES) KERNEL=debug COVERAGE=1 \
		AFTER=$(CURDIR)/tests/torture/save-coverage.sh $(SETTINGS)
	@tests/coverage
