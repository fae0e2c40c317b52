# SPDX-License-Identifier: GPL-2.0
#
# Packages. Given a kernel, each target also packs the modules for it into dist/modules/.

PACKAGED = Makefile Kbuild $(wildcard CHANGELOG.md COPYING LICENSES) README.md Documentation \
	   cma debian host include scripts shim ucma
FOR_ONE_KERNEL = $(KERNEL)$(filter-out file,$(origin KDIR))
# Headers that were unpacked elsewhere have their kernel there too.
KERNEL_ROOT = $(shell realpath $(KDIR) | sed -n 's|/usr/src/.*||p')
TARGET_TRIPLET = $(shell $(CROSS_COMPILE)gcc -dumpmachine)
MODULES_DEB = kcma-modules-$(shell echo '$(RELEASE)' | tr A-Z_ a-z-)
DEB_STAGE = build/deb-modules
RPMBUILD = MAKEFLAGS= rpmbuild -bb $(RPMFLAGS) -D '_topdir $(CURDIR)/build/rpm' \
	   -D 'kcma_version $(KCMA_VERSION)' -D '_build_name_fmt %%{NVRA}.rpm'

.PHONY: checked-modules deb deb-modules rpm rpm-modules test-install

checked-modules: $(FINAL_MODULES)
	host/check-layout $(RELEASE) $(BUILD)/cma/rdma_cm.ko $(KERNEL_ROOT)

# In a copy, because dpkg-buildpackage cleans its tree and writes to the parent.
deb: $(if $(FOR_ONE_KERNEL),deb-modules) ## build the Debian packages into dist/: [KDIR= [SIGN_KEY= SIGN_CERT=]]
	dpkg-checkbuilddeps 2>/dev/null || $(if $(filter 0,$(shell id -u)),,sudo) sh -c \
		'apt-get update -qq && apt-get build-dep -qy --no-install-recommends .'
	rm -rf build/deb dist/*.deb
	mkdir -p build/deb/kcma dist
	cp -r $(PACKAGED) build/deb/kcma
	cd build/deb/kcma && MAKEFLAGS= DEB_BUILD_OPTIONS=noautodbgsym \
		dpkg-buildpackage --build=binary --no-sign
	cp build/deb/*.deb dist

deb-modules: checked-modules
	rm -rf $(DEB_STAGE) dist/modules/$(MODULES_DEB)_*.deb
	install -D -m 644 -t $(DEB_STAGE)/usr/lib/kcma/modules/$(RELEASE) $(FINAL_MODULES)
	install -D -m 644 -t $(DEB_STAGE)/usr/share/doc/$(MODULES_DEB) debian/copyright debian/changelog
	gzip -9n $(DEB_STAGE)/usr/share/doc/$(MODULES_DEB)/changelog
	$(call fill_in,644,debian/modules/control,$(DEB_STAGE)/DEBIAN/control)
	sed -i "s/@NAME@/$(MODULES_DEB)/; s/@ARCH@/$$(dpkg-architecture -t $(TARGET_TRIPLET) \
		-q DEB_HOST_ARCH 2>/dev/null)/" $(DEB_STAGE)/DEBIAN/control
	$(call fill_in,755,debian/modules/refresh,$(DEB_STAGE)/DEBIAN/postinst)
	$(call fill_in,755,debian/modules/refresh,$(DEB_STAGE)/DEBIAN/postrm)
	cd $(DEB_STAGE) && find usr -type f -exec md5sum {} + | install -m 644 /dev/stdin DEBIAN/md5sums
	mkdir -p dist/modules
	dpkg-deb --root-owner-group --build $(DEB_STAGE) dist/modules

rpm: $(if $(FOR_ONE_KERNEL),rpm-modules) ## build the RPM packages into dist/: [KDIR= [SIGN_KEY= SIGN_CERT=]]
	rm -rf build/rpm dist/*.rpm
	mkdir -p build/rpm/SOURCES dist
	tar -czf build/rpm/SOURCES/kcma-$(KCMA_VERSION).tar.gz \
		--transform 's|^|kcma-$(KCMA_VERSION)/|S' $(PACKAGED)
	$(RPMBUILD) -D '_rpmdir $(CURDIR)/dist' rpm/kcma.spec

rpm-modules: checked-modules
	rm -f dist/modules/kcma-modules-$(RELEASE)-*.rpm
	mkdir -p dist/modules
	$(RPMBUILD) -D '_rpmdir $(CURDIR)/dist/modules' -D '_sourcedir $(BUILD)/install' \
		-D 'kernel_release $(RELEASE)' --target $(firstword $(subst -, ,$(TARGET_TRIPLET))) \
		rpm/kcma-modules.spec

test-install: setup ## install, boot, upgrade and remove the packages in clean Debian roots: [CASE=]
	tests/install/run $(CASE)
