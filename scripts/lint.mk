# SPDX-License-Identifier: GPL-2.0
#
# Static checks. Any warning fails.

FILES ?= $(wildcard $(shell git ls-files --cached --others --exclude-standard))
first_line = $(shell grep -lIzP '\A\x23!.*$1' $(FILES))
C_FILES = $(filter %.c %.h,$(FILES))
USER_C_FILES = $(filter shim/% tests/user/%,$(C_FILES))
SHELL_FILES = $(sort $(filter %.sh,$(FILES)) $(call first_line,sh\b))
PYTHON_FILES = $(sort $(filter %.py,$(FILES)) $(call first_line,python))

each = printf '%s\n' $1 | xargs -r -n 8 -P $(shell nproc)
CHECKPATCH := $(KCMA_CACHE)/6.12/source/scripts/checkpatch.pl --no-tree --file --terse \
	      --show-types --no-summary --quiet
# Some lists are X macros, ENOSYS is part of the ABI, and user space lacks the
# kernel's helpers.
KERNEL_EXEMPT := CONSTANT_COMPARISON COMPLEX_MACRO MACRO_ARG_UNUSED TRAILING_SEMICOLON \
		 EXPORT_SYMBOL ENOSYS
USER_EXEMPT := $(KERNEL_EXEMPT) ARRAY_SIZE BRACKET_SPACE NAKED_SSCANF SSCANF_TO_KSTRTO \
	       STRCPY STRNCPY VOLATILE PREFER_DEFINED_ATTRIBUTE_MACRO PREFER_FALLTHROUGH

.PHONY: lint checkpatch shellcheck mypy kernel-doc layers reasons check-reasons check-netlink

lint: check-reasons check-netlink sparse-6.1
lint: checkpatch shellcheck mypy kernel-doc layers ## every static check

checkpatch: setup
	@$(call each,$(filter-out $(USER_C_FILES),$(C_FILES))) \
		$(CHECKPATCH) $(KERNEL_EXEMPT:%=--ignore %)
	@$(call each,$(USER_C_FILES)) $(CHECKPATCH) $(USER_EXEMPT:%=--ignore %)

shellcheck: setup
	@$(call each,$(SHELL_FILES)) shellcheck --external-sources --format=gcc

mypy: setup
	@$(if $(PYTHON_FILES),mypy --strict --scripts-are-modules --no-error-summary \
		--cache-dir build/mypy $(PYTHON_FILES))

kernel-doc: setup
	@$(KCMA_CACHE)/6.12/source/scripts/kernel-doc -none -Wall -Werror \
		$(filter cma/% ucma/% include/%,$(C_FILES))

build/reasons-page: shim/man/reasons-page.c shim/lib/wording.h
	@mkdir -p $(@D)
	@$(CC) -Wall -Werror -o $@ $<

reasons: build/reasons-page ## write Documentation/reasons.md from shim/lib/wording.h
	@$< >Documentation/reasons.md

check-reasons: build/reasons-page
	@$< | diff -u Documentation/reasons.md - || { echo 'run "make reasons"'; false; }

check-netlink: setup
	@scripts/check-netlink .

layers: sparse-6.12
	@scripts/check-layers cma build/6.12/cma

sparse-%: setup
	@$(MAKE) -s modules KERNEL=$* C=2 CF=-Wsparse-error
