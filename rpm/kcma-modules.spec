# SPDX-License-Identifier: GPL-2.0
#
# Built by "make rpm KDIR=", which defines kcma_version and kernel_release, and
# has compiled and signed the modules.

%global helpers %{_prefix}/lib/kcma
# Stripping would take their signatures off.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none

Name:		kcma-modules-%{kernel_release}
Version:	%{kcma_version}
Release:	1%{?dist}
Summary:	RDMA connection manager: modules for one kernel
License:	GPL-2.0-only
Source0:	rdma_cm.ko
Source1:	rdma_ucm.ko
AutoReqProv:	no
Requires:	kcma-boot >= %{version}
Conflicts:	kcma-dkms

%description
kcma replaces the kernel's rdma_cm and rdma_ucm modules. This package has its
modules, built for Linux %{kernel_release}.

%prep

%build

%install
install -D -m 644 -t %{buildroot}%{helpers}/modules/%{kernel_release} %{SOURCE0} %{SOURCE1}

%posttrans
%{helpers}/refresh-initramfs %{kernel_release}

%postun
[ "$1" != 0 ] || %{helpers}/refresh-initramfs %{kernel_release}

%files
%{helpers}/modules/%{kernel_release}

%changelog
* Tue Dec 29 2026 The kcma developers <kcma@kcma.invalid> - %{version}-%{release}
- See CHANGELOG.md.
