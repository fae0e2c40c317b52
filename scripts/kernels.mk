# SPDX-License-Identifier: GPL-2.0
#
# The test rig's kernels, oldest first.

KERNELS := $(shell grep -o '^[0-9.]*' tests/rig/kernels)
OLDEST_KERNEL := $(firstword $(KERNELS))
NEWEST_KERNEL := $(lastword $(KERNELS))

.PHONY: modules-arm64

setup-kernel-%: setup-rig
	@tests/rig/setup $*

modules-arm64: setup-kernel-arm64 ## cross-compile both modules for Debian's arm64 6.12
	@$(MAKE) -s modules KERNEL=arm64
