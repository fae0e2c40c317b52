# SPDX-License-Identifier: GPL-2.0
#
# Installing on a host, and packaging. Documentation/install.md is the guide.
# With DESTDIR, files are only copied: nothing is asked of this host or done to it.

PREFIX ?= /usr/local
SBINDIR ?= $(PREFIX)/sbin
MANDIR ?= $(PREFIX)/share/man
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
MODULE_DIR = $(DESTDIR)/lib/modules/$(RELEASE)/updates/kcma
SHIM = $(MAKE) -C shim O=$(BIN) PREFIX=$(PREFIX) MANDIR=$(MANDIR)
on_host = $(if $(DESTDIR),,PATH=$$PATH:/usr/sbin:/sbin; $1)

.PHONY: install install-modules install-tools uninstall deb test-install

# The tools go first: if they do not build, the host's modules stay as they are.
install: install-tools ## install the modules and the tools: [DESTDIR=] [PREFIX=] [SIGN_KEY= SIGN_CERT=]
	@$(MAKE) install-modules

install-tools:
	$(SHIM) install
	install -D -t $(DESTDIR)$(SBINDIR) host/kcma-switch
	install -D -m 644 -t $(DESTDIR)$(MANDIR)/man8 host/kcma-switch.8
	install -D -m 644 -t $(DESTDIR)$(UDEVDIR) host/60-kcma.rules
	$(call on_host,ldconfig)

$(BUILD)/install/%.ko: modules
	@mkdir -p $(@D)
	$(CROSS_COMPILE)strip -g -o $@ $(BUILD)/$(if $(filter rdma_cm,$*),cma,ucma)/$*.ko
	$(if $(SIGN_KEY)$(SIGN_CERT),$(KDIR)/scripts/sign-file sha256 '$(SIGN_KEY)' '$(SIGN_CERT)' $@)

install-modules: $(BUILD)/install/rdma_cm.ko $(BUILD)/install/rdma_ucm.ko
	$(call on_host,host/check-layout $(RELEASE) $(BUILD)/cma/rdma_cm.ko)
	$(call on_host,host/check-signature '$(SIGN_CERT)')
	install -D -m 644 -t $(MODULE_DIR) $^ \
		$(if $(DESTDIR),,&& host/register-modules $(RELEASE)) || \
		{ rm -rf $(MODULE_DIR); $(if $(DESTDIR),,/sbin/depmod $(RELEASE);) false; }
	@$(call on_host,echo "kcma loads from the next boot on. To load it now: kcma-switch kcma")

uninstall: ## remove what install put in place, from every kernel
	for directory in $(DESTDIR)/lib/modules/*/updates/kcma; do \
		[ -d "$$directory" ] || continue; \
		rm -r "$$directory" && rmdir --ignore-fail-on-non-empty "$${directory%/*}" \
		$(if $(DESTDIR),,&& host/register-modules $$(echo $$directory | cut -d/ -f4)) || exit; \
	done
	$(SHIM) uninstall
	$(RM) $(DESTDIR)$(SBINDIR)/kcma-switch $(DESTDIR)$(MANDIR)/man8/kcma-switch.8 \
		$(DESTDIR)$(UDEVDIR)/60-kcma.rules
	$(call on_host,ldconfig)

# In a copy, because dpkg-buildpackage cleans its tree and writes to the parent.
deb: ## build the Debian packages into dist/
	dpkg-checkbuilddeps 2>/dev/null || $(if $(filter 0,$(shell id -u)),,sudo) sh -c \
		'apt-get update -qq && apt-get build-dep -qy --no-install-recommends .'
	rm -rf build/deb dist
	mkdir -p build/deb/kcma dist
	cp -r Makefile Kbuild Documentation cma debian host include scripts shim ucma build/deb/kcma
	cd build/deb/kcma && MAKEFLAGS= DEB_BUILD_OPTIONS=noautodbgsym \
		dpkg-buildpackage --build=binary --no-sign
	cp build/deb/*.deb dist

test-install: setup deb ## install, boot and uninstall in a clean Debian root; compile for arm64
	tests/install/run $(CASE)
