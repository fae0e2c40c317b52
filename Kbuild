# SPDX-License-Identifier: GPL-2.0
ifeq ($(filter 6.1 6.12,$(VERSION).$(PATCHLEVEL)),)
$(error kcma supports Linux 6.1 and 6.12, not $(KERNELRELEASE))
endif
ifneq ($(CONFIG_INFINIBAND)$(CONFIG_INFINIBAND_ADDR_TRANS)$(CONFIG_INFINIBAND_USER_ACCESS),mym)
$(error kcma needs a kernel whose RDMA connection manager is built as modules)
endif

subdir-ccflags-y += -I$(abspath $(src))/include

obj-m += cma/ ucma/
