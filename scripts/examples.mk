# SPDX-License-Identifier: GPL-2.0
#
# The examples as a user builds them: outside the tree, from the installed files alone.
# The result is a copy of what was installed (prefix/) and of what was built (built/).

EXAMPLE_INPUTS := scripts/examples.mk shim/Makefile shim/libkcma.h shim/man/libkcma.3 \
	$(wildcard shim/lib/* shim/examples/* shim/examples/kernel/* include/*/*.h)

.PHONY: examples

examples: $(BUILD)/examples ## install to a temporary place and build the examples there, the kernel's too

$(BUILD)/examples: $(EXAMPLE_INPUTS) $(KDIR)/Module.symvers | shim
	rm -rf $@ && mkdir -p $(@D)
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(MAKE) -C shim install O=$(BIN) PREFIX=$$away/prefix; \
	cp -r $$away/prefix/share/doc/libkcma/examples $$away/built; \
	export PKG_CONFIG_PATH=$$away/prefix/lib/pkgconfig; \
	$(MAKE) -C $$away/built CFLAGS='-O2 -Wall -Wextra -Werror'; \
	$(MAKE) -C $(KDIR) M=$$away/built/kernel $(RIG_FLAGS) modules; \
	cp -r $$away $@; chmod 755 $@
