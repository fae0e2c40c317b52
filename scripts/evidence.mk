# SPDX-License-Identifier: GPL-2.0
#
# The long runs on the debug kernel. Documentation/evidence.md describes them.

TORTURE := SUITE=torture KERNEL=debug DEVICE=rxe+vrnic+vhca CPUS=2 PARALLEL=1
WITH_GCOV := COVERAGE=1 AFTER=$(CURDIR)/tests/lib/save-coverage.sh

ON_RXE := abi current explain field iser kernel-api kunit multicast network nfs nvmeof \
	  peers programs pyverbs rds relisten reload shim srp timeouts tools
comma := ,

.PHONY: torture soak sanitize coverage

torture: setup ## fail allocations, fuzz and race on the debug kernel: [SEED=] [STRIDE=1]
	@tests/run $(TORTURE) FULL=1 TIMEOUT=3600 $(SETTINGS)

soak: setup ## run a million random operations on the debug kernel: [SEED=] [DEVICE=]
	@tests/run $(TORTURE) DEVICE=vhca,vrnic,rxe PARTS=soak OPERATIONS=340000 TIMEOUT=3600 \
		VERBOSE=1 $(SETTINGS)

sanitize: setup ## run the integration suites on the debug kernel
	@tests/run SUITE=$(subst $() ,$(comma),$(ON_RXE)) KERNEL=debug DEVICE=rxe $(SETTINGS)
	@tests/run SUITE=ib,ib_addrinfo,boot-options KERNEL=debug $(SETTINGS)

coverage: ## run sanitize and torture, and measure the line coverage of cma/ and ucma/
	@rm -rf build/logs/*/gcov build/logs/*/*/gcov
	@$(MAKE) sanitize torture $(WITH_GCOV)
	@tests/coverage
