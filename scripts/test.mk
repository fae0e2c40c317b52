# SPDX-License-Identifier: GPL-2.0
#
# Targets that boot guests, and the programs and modules that run in them.

# Every NAME=value on make's command line goes on to tests/run.
given = $(if $(findstring command line,$(origin $1)),'$1=$($1)')
SETTINGS = $(strip $(foreach name,$(.VARIABLES),$(call given,$(name))))

.PHONY: setup setup-rig test test-all demo shell

setup: ## install the packages and fetch the kernels that the guests need
	@tests/rig/setup tests/rig/*.packages 6.12 $(OLDEST_KERNEL) $(NEWEST_KERNEL)

setup-rig:
	@tests/rig/setup tests/rig/rig.packages

test: setup ## run the suites: [SUITE=<name>] [KERNEL=<series>|debug] [DEVICE=] [MODULES=stock]
	@tests/run $(SETTINGS)

test-all: setup ## run the whole matrix: every suite on every kernel, and arm64
	@tests/run --all $(SETTINGS)

demo: setup-rig ## boot a guest on our modules, connect, and have some failures explained
	@tests/run SUITE=demo VERBOSE=1 $(SETTINGS)

shell: setup-rig ## open a prompt in a guest with soft-RoCE and soft-iWARP
	@tests/run --interactive SUITE=tests/rig/shell.sh $(SETTINGS)

.SECONDEXPANSION:

# tests/kunit and tests/modules/<name>. One that includes a sibling's header may use its exports.
module_dir = $(firstword $(wildcard tests/modules/$1 tests/$1))
siblings = $(shell sed -n 's|^.include "\.\./\([a-z_]*\)/.*|\1|p' $(call module_dir,$1)/*.[ch] | sort -u)
symvers = $(wildcard $(BUILD)/Module.symvers) \
	  $(patsubst %,$(BUILD)/tests/modules/%/Module.symvers,$(call siblings,$1))

TEST_MODULES := $(addprefix test-module-,kunit $(notdir $(wildcard tests/modules/*)))

$(TEST_MODULES): test-module-%: link-sources $$(addprefix test-module-,$$(call siblings,$$*))
	$(MAKE) -C $(KDIR) M=$(BUILD)/$(call module_dir,$*) KCFLAGS='-g0 -I$(BUILD)/include' \
		KBUILD_EXTRA_SYMBOLS='$(strip $(call symvers,$*))' \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules
	@mkdir -p $(BUILD)/kmod
	@cp -u $(BUILD)/$(call module_dir,$*)/*.ko $(BUILD)/kmod

# tests/user/<name>.c or tests/user/<name>/*.c.
TEST_CFLAGS := -O2 -g -Wall -Wextra -Wno-unused-parameter -Werror -D_GNU_SOURCE -pthread -MMD -MP \
	       -Ishim -Iinclude/uapi -Iinclude -Itests/user -Itests/user/lib
TEST_LIBS := -pthread -Wl,--as-needed -lrdmacm -libverbs -lm
objects = $(patsubst tests/%.c,$(PROGRAMS)/%.o,$(wildcard tests/user/$1.c tests/user/$1/*.c))

PROGRAMS := build
ifeq ($(TARGET),arm64)
PROGRAMS := build/arm64
BIN := $(CURDIR)/$(PROGRAMS)/bin
export CC := $(KCMA_CACHE)/arm64/tools/usr/bin/aarch64-linux-gnu-gcc --sysroot=$(KCMA_CACHE)/arm64/root
export AR := $(KCMA_CACHE)/arm64/tools/usr/bin/aarch64-linux-gnu-ar
export PKG_CONFIG_SYSROOT_DIR := $(KCMA_CACHE)/arm64/root
export PKG_CONFIG_LIBDIR := $(PKG_CONFIG_SYSROOT_DIR)/usr/lib/aarch64-linux-gnu/pkgconfig
endif

.PRECIOUS: $(PROGRAMS)/user/%.o
$(PROGRAMS)/user/%.o: tests/user/%.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -c -o $@ $<

$(PROGRAMS)/user/lib.a: $(call objects,lib)
	rm -f $@ && $(AR) rcs $@ $^

$(PROGRAMS)/bin/libkcma.a: shim ;

$(addprefix $(PROGRAMS)/bin/,client_first patient unpreempted): $(PROGRAMS)/bin/%: tests/user/%.c
	@mkdir -p $(@D)
	$(CC) $(filter-out -MMD -MP,$(TEST_CFLAGS)) -shared -fPIC -o $@ $< -Wl,--no-as-needed -lrdmacm

$(PROGRAMS)/bin/%: $$(call objects,$$*) $(PROGRAMS)/user/lib.a $(PROGRAMS)/bin/libkcma.a
	$(CC) -o $@ $^ $(TEST_LIBS)

-include $(wildcard $(PROGRAMS)/user/*.d $(PROGRAMS)/user/*/*.d)
