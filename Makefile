# SPDX-License-Identifier: GPL-2.0
#
# The front end. Kbuild says what the modules are made of.

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:

export KCMA_CACHE ?= $(HOME)/.cache/kcma

# KERNEL names one of the test rig's kernels, KDIR any other.
ifdef KERNEL
KDIR := $(KCMA_CACHE)/$(KERNEL)/build
# One compile serves both the tests and the static checks.
RIG_FLAGS := W=1 KCFLAGS=-Werror CONFIG_DEBUG_INFO_BTF_MODULES=
# Every checkout shares the compiled objects.
export PATH := /usr/lib/ccache:$(PATH)
export CCACHE_DIR := $(KCMA_CACHE)/ccache
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_DEPEND := 1
export CCACHE_NOHASHDIR := 1
else
KDIR ?= /lib/modules/$(shell uname -r)/build
endif
RELEASE := $(shell cut -sd'"' -f2 $(KDIR)/include/generated/utsrelease.h 2>/dev/null)
BUILD := $(CURDIR)/build/$(or $(KERNEL),$(RELEASE))$(if $(COVERAGE),-coverage)
BIN := $(CURDIR)/build/bin

.PHONY: modules link-sources shim clean help FORCE

modules: link-sources ## build both modules for the running kernel, or for KDIR=<headers>
	$(MAKE) -C $(KDIR) M=$(BUILD) $(RIG_FLAGS) modules

# Older kernels put objects next to their sources, so each kernel gets a tree of
# links. The test modules need its probes too, even if ours are not built.
link-sources:
	$(if $(RELEASE),,$(error no kernel headers in $(KDIR): install them, or set KDIR))
	@mkdir -p $(BUILD)
	@find $(BUILD) -xtype l -delete
	@cp -rsn $(abspath $(wildcard Kbuild cma ucma include scripts tests)) $(BUILD)
	@find $(BUILD)/include -type l -name "*probed*" -delete
	@$(MAKE) -s -C $(KDIR) M=$(BUILD) include/kcma/

shim: ## build libkcma and the kcma command into build/bin
	$(MAKE) -C shim O=$(BIN)

clean: ## remove everything built; the kernels in the cache stay
	rm -rf build dist

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' $(MAKEFILE_LIST) | expand -t 14

include $(wildcard scripts/*.mk)
