# SPDX-License-Identifier: GPL-2.0
#
# Built by "make rpm", which defines kcma_version.

%global helpers %{_prefix}/lib/kcma
%global debug_package %{nil}
%global _build_id_links none
%global summary_text kcma replaces the kernel's rdma_cm and rdma_ucm modules.

Name:		kcma
Version:	%{kcma_version}
Release:	1%{?dist}
Summary:	RDMA connection manager: commands
License:	GPL-2.0-only
Source0:	kcma-%{version}.tar.gz
BuildRequires:	gcc make json-c-devel libmnl-devel rdma-core-devel
Requires:	coreutils >= 8.31 findutils gawk iproute kmod util-linux

%description
%{summary_text}
This package has the kcma command, which lists ids, explains failures and tests
connections, and kcma-switch, which moves a running host between kcma's modules
and the kernel's own.

%package boot
Summary:	RDMA connection manager: choice at boot
BuildArch:	noarch
Requires:	kcma = %{version}-%{release}

%description boot
%{summary_text}
This package makes modprobe, in an initramfs too, load kcma's modules where a
kernel has them, unless kcma is turned off.

%package dkms
Summary:	RDMA connection manager: kernel modules
BuildArch:	noarch
Requires:	kcma-boot = %{version}-%{release}
Requires:	binutils dkms >= 3.0.10 dwarves gzip openssl perl-interpreter xz zstd

%description dkms
%{summary_text}
This package builds the modules for each installed kernel that has its headers.
A kernel that kcma cannot run on keeps its own.

%package -n libkcma
Summary:	RDMA connection manager: library
License:	GPL-2.0-only OR Linux-OpenIB

%description -n libkcma
%{summary_text}
libkcma is a thin C library with one function for each command of the
connection manager's device.

%package -n libkcma-devel
Summary:	RDMA connection manager: development files
License:	GPL-2.0-only OR Linux-OpenIB
Requires:	libkcma%{?_isa} = %{version}-%{release}
Requires:	rdma-core-devel

%description -n libkcma-devel
%{summary_text}
This package has libkcma's headers, examples and pkg-config file.

%prep
%setup -q

%build
%set_build_flags
%make_build shim

%install
make install-tools install-boot install-dkms DESTDIR=%{buildroot} PREFIX=%{_prefix} \
	LIBDIR=%{_libdir} SBINDIR=%{_sbindir} EXAMPLEDIR=%{_docdir}/libkcma-devel/examples \
	MODPROBEDIR=%{_prefix}/lib/modprobe.d
rm -r %{buildroot}%{_libdir}/libkcma.a %{buildroot}%{_datadir}/initramfs-tools
chmod 755 %{buildroot}%{_libdir}/libkcma.so.*.*
strip %{buildroot}%{_bindir}/kcma %{buildroot}%{_libdir}/libkcma.so.*.*

%pre dkms
[ "$1" = 1 ] || %{helpers}/dkms/manage remove

%preun dkms
[ "$1" != 0 ] || %{helpers}/dkms/manage remove

%posttrans dkms
%{helpers}/dkms/manage install

# A kernel or its headers came or went.
%transfiletriggerin dkms -- /lib/modules /usr/lib/modules /usr/src/kernels
cat >/dev/null
%{helpers}/dkms/manage install

%transfiletriggerpostun dkms -- /lib/modules /usr/lib/modules
%{helpers}/dkms/manage prune

%post -n libkcma -p /sbin/ldconfig

%postun -n libkcma -p /sbin/ldconfig

%files
%license COPYING
%doc *.md Documentation/*
%{_bindir}/kcma
%{_sbindir}/kcma-switch
%{_mandir}/man8/*
%{_datadir}/bash-completion/completions/kcma
%{_prefix}/lib/systemd/system/kcma-monitor.service
%{_prefix}/lib/udev/rules.d/60-kcma.rules
%{helpers}
%exclude %{helpers}/dkms
%exclude %{helpers}/modules

%files boot
%dir %{helpers}/modules
%{_prefix}/lib/dracut/modules.d/95kcma
%{_prefix}/lib/modprobe.d/kcma.conf

%files dkms
%{helpers}/dkms
%{_usrsrc}/kcma-%{version}

%files -n libkcma
%license COPYING shim/COPYING.OpenIB
%{_libdir}/libkcma.so.*

%files -n libkcma-devel
%{_docdir}/libkcma-devel
%{_includedir}/kcma
%{_libdir}/libkcma.so
%{_libdir}/pkgconfig/*.pc
%{_mandir}/man3/*

%changelog
* Tue Dec 29 2026 The kcma developers <kcma@kcma.invalid> - %{version}-%{release}
- See CHANGELOG.md.
