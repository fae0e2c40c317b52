# SPDX-License-Identifier: GPL-2.0

kcma-src := $(abspath $(src))
kcma-obj := $(abspath $(obj))

subdir-ccflags-y += $(addprefix -I,$(addsuffix /include,$(kcma-obj) $(kcma-src)))

obj-m += cma/ ucma/

# Before anything is compiled, ask the kernel what it has: see Documentation/kernels.md.
probe-flags = $(filter-out -Wp% -I$(kcma-obj)/% -I$(kcma-src)/%,$(c_flags)) \
	      $(if $(CONFIG_CC_IS_CLANG),-ferror-limit=0)

$(obj)/include/kcma/: FORCE
	$(Q)$(kcma-src)/scripts/probes/run $(obj)/include/kcma/probed.h $(CC) $(probe-flags)

$(obj)/cma $(obj)/ucma: $(obj)/include/kcma/

clean-files += include/kcma/probed.h include/kcma/.probed

# Only modpost knows the final exports and their CRCs. It reads this file too,
# and no module is linked unless it succeeds.
__modpost: kcma-check-exports

PHONY += kcma-check-exports
kcma-check-exports: $(obj)/Module.symvers
	$(Q)$(kcma-src)/scripts/check-exports $(objtree)/Module.symvers $<
