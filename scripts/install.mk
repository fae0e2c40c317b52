# SPDX-License-Identifier: GPL-2.0
#
# Installing on a host. Documentation/install.md is the guide.
# With DESTDIR, files are only copied: nothing is asked of this host or done to it.

PREFIX ?= /usr/local
SBINDIR ?= $(PREFIX)/sbin
MANDIR ?= $(PREFIX)/share/man
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
HELPERS = $(PREFIX)/lib/kcma
KCMA_VERSION := $(shell sed -n 's/^.define KCMA_VERSION "\(.*\)"/\1/p' include/kcma/version.h)

# modprobe and the makers of an initramfs look here, whatever PREFIX is.
MODULES_ROOT = $(DESTDIR)/usr/lib/kcma/modules
MODPROBEDIR ?= /lib/modprobe.d
MODPROBE_CONF = $(DESTDIR)$(MODPROBEDIR)/kcma.conf
INITRAMFS_HOOK = $(DESTDIR)/usr/share/initramfs-tools/hooks/kcma
DRACUT_MODULE = $(DESTDIR)/usr/lib/dracut/modules.d/95kcma
DKMS_SOURCE = $(DESTDIR)/usr/src/kcma-$(KCMA_VERSION)

FINAL_MODULES = $(BUILD)/install/rdma_cm.ko $(BUILD)/install/rdma_ucm.ko
SHIM = $(MAKE) -C shim O=$(BIN) PREFIX=$(PREFIX) MANDIR=$(MANDIR)
on_host = $(if $(DESTDIR),,PATH=$$PATH:/usr/sbin:/sbin; $1)
# $(call fill_in,MODE,FROM,TO)
fill_in = install -D -m $1 $2 $3 && sed -i \
	's|@HELPERS@|$(HELPERS)|g; s|@VERSION@|$(KCMA_VERSION)|g; s|@RELEASE@|$(RELEASE)|g' $3

.PHONY: install install-boot install-dkms install-modules install-tools uninstall

# The modules go last: if the rest does not build, the host's stay as they are.
install: install-tools ## install the modules and the tools: [DESTDIR=] [PREFIX=] [SIGN_KEY= SIGN_CERT=]
	@$(MAKE) install-modules

install-tools:
	$(SHIM) install
	install -D -t $(DESTDIR)$(HELPERS) host/check-signature host/kcma-switch host/load \
		host/refresh-initramfs
	install -m 644 -t $(DESTDIR)$(HELPERS) host/common.sh
	install -D -m 644 -t $(DESTDIR)$(HELPERS)/switch host/switch/*.sh
	install -d $(DESTDIR)$(SBINDIR)
	ln -sfr $(DESTDIR)$(HELPERS)/kcma-switch $(DESTDIR)$(SBINDIR)
	install -D -m 644 -t $(DESTDIR)$(MANDIR)/man8 host/kcma-switch.8
	install -D -m 644 -t $(DESTDIR)$(UDEVDIR) host/60-kcma.rules
	$(call on_host,ldconfig)

install-boot:
	install -d $(MODULES_ROOT)
	$(call fill_in,644,host/boot/modprobe.conf,$(MODPROBE_CONF))
	$(call fill_in,755,host/boot/initramfs-hook,$(INITRAMFS_HOOK))
	$(call fill_in,755,host/boot/dracut-module.sh,$(DRACUT_MODULE)/module-setup.sh)

install-dkms:
	install -d $(DKMS_SOURCE)
	cp -r --parents Kbuild cma include ucma host/check-layout \
		scripts/check-exports scripts/probes scripts/stock-crcs $(DKMS_SOURCE)
	$(call fill_in,644,host/dkms/dkms.conf,$(DKMS_SOURCE)/dkms.conf)
	$(call fill_in,755,host/dkms/refuse-install,$(DKMS_SOURCE)/host/dkms/refuse-install)
	$(call fill_in,755,host/dkms/manage,$(DESTDIR)$(HELPERS)/dkms/manage)

$(BUILD)/install/%.ko: modules
	@mkdir -p $(@D)
	$(CROSS_COMPILE)strip -g -o $@ $(BUILD)/$(if $(filter rdma_cm,$*),cma,ucma)/$*.ko
	$(if $(SIGN_KEY)$(SIGN_CERT),$(KDIR)/scripts/sign-file sha256 '$(SIGN_KEY)' '$(SIGN_CERT)' $@)

install-modules: $(FINAL_MODULES)
	$(call on_host,host/check-layout $(RELEASE) $(BUILD)/cma/rdma_cm.ko)
	$(call on_host,host/check-signature $<)
	@$(call on_host,! modinfo -k $(RELEASE) rdma_cm | grep -q '^version: *kcma-' || \
		{ echo "kcma: $$(modinfo -k $(RELEASE) -n rdma_cm) hides stock: uninstall it" >&2; false; })
	@$(MAKE) install-boot
	install -D -m 644 -t $(MODULES_ROOT)/$(RELEASE) $^ \
		$(if $(DESTDIR),,&& host/refresh-initramfs $(RELEASE)) || \
		{ rm -rf $(MODULES_ROOT)/$(RELEASE); false; }
	@$(call on_host,echo "kcma loads from the next boot on unless it is off. To load it now: kcma-switch kcma")

uninstall: ## remove what install put in place, from every kernel
	$(RM) -r $(MODPROBE_CONF) $(INITRAMFS_HOOK) $(DRACUT_MODULE)
	for directory in $(MODULES_ROOT)/*/; do \
		[ -d "$$directory" ] || continue; \
		$(if $(DESTDIR),,host/refresh-initramfs "$$(basename "$$directory")" &&) \
			rm -r "$$directory" || exit; \
	done
	$(SHIM) uninstall
	$(RM) -r $(DESTDIR)$(HELPERS) $(MODULES_ROOT) $(DESTDIR)$(SBINDIR)/kcma-switch \
		$(DESTDIR)$(MANDIR)/man8/kcma-switch.8 $(DESTDIR)$(UDEVDIR)/60-kcma.rules
	[ ! -d $(dir $(MODULES_ROOT)) ] || rmdir --ignore-fail-on-non-empty $(dir $(MODULES_ROOT))
	$(call on_host,ldconfig)
