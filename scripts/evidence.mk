# SPDX-License-Identifier: GPL-2.0
#
# The long runs on the debug kernel. Documentation/evidence.md describes them.

TORTURE := SUITE=torture KERNEL=debug DEVICE=rxe+vrnic+vhca CPUS=2
WITH_GCOV := COVERAGE=1 AFTER=$(CURDIR)/tests/torture/save-coverage.sh

.PHONY: torture soak coverage

torture: setup ## fail allocations, fuzz and race on the debug kernel: [SEED=] [FULL=1] [STRIDE=1]
	@tests/run $(TORTURE) TIMEOUT=3600 $(SETTINGS)

soak: setup ## run a million random operations on the debug kernel: [SEED=] [DEVICE=]
	@tests/run $(TORTURE) DEVICE=vhca,vrnic,rxe PARTS=soak OPERATIONS=340000 TIMEOUT=3600 \
		VERBOSE=1 $(SETTINGS)

coverage: setup ## measure the line coverage of cma/ and ucma/ on the debug kernel
	@rm -rf build/logs/*/gcov build/logs/*/*/gcov
	@tests/run $(TORTURE) FULL=1 TIMEOUT=3600 $(WITH_GCOV)
	@tests/run SUITE=abi,explain,field,ib,ib_addrinfo,kernel-api,network KERNEL=debug $(WITH_GCOV)
	@tests/coverage
