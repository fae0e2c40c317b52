# SPDX-License-Identifier: GPL-2.0
#
# The benchmark. tests/bench/points lists what it measures, and
# "build/bench/cmbench --list" says what each scenario does.

option = $(if $2,--$1 '$2')
BENCH = cd tests && /usr/bin/python3 -B -m bench $(call option,samples,$(SAMPLES))

.PHONY: bench profile

bench: setup build/bench/cmbench ## against stock: [SCENARIO=cycle:100] [KERNEL=] [MODULES=]
	@$(BENCH) $(call option,kernel,$(KERNEL)) $(call option,modules,$(MODULES)) \
		$(call option,repeats,$(REPEATS)) $(SCENARIO)

profile: build/bench/record
profile: setup build/bench/cmbench ## profile by symbol: SCENARIO=cycle:100 [KERNEL=] [SAMPLES=]
	@$(BENCH) --profile --kernel $(or $(KERNEL),6.12) --modules $(or $(MODULES),kcma) \
		--repeats $(or $(REPEATS),3000) $(SCENARIO)

# Without debug information, so that stored figures outlive a change of directory.
build/bench/cmbench: $(wildcard tests/bench/cmbench/*.[ch])
build/bench/record: tests/bench/record/record.c
build/bench/cmbench build/bench/record:
	@mkdir -p $(@D)
	@$(CC) -O2 -Wall -Werror -o $@ $(sort $(filter %.c,$^)) -lrdmacm
