# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The probes go by what a kernel has, and refuse one that will not do.

test_nothing_looks_at_a_version_number() {
	if grep -rE 'LINUX_VERSION|KERNEL_VERSION|PATCHLEVEL|SUBLEVEL|RHEL_RELEASE' \
		"$tree"/{Makefile,Kbuild,cma,ucma,include,tests/kunit,tests/modules,scripts/probes} \
		--include=Makefile --include=Kbuild --include='*.[ch]' --include='*.sh' --include=run
	then
		return 1
	fi
}

test_the_oldest_kernel_is_probed_once() {
	use_kernel 6.1
	copy_source
	probe
	has RES_TO_ID=1 RESOLVE_IB_SERVICE=0 RESTRICT_NODE_TYPE=0 MAD_LIMIT=0 PREPARE_CM_MRA=0 \
		FLUSH_ACCESS=0 SA_UNSIGNED_COUNT=0 SYSCTL_SIZE=0 SOCKADDR_UNSIZED=0
	kbuild include/kcma/ CC=false 2>/dev/null

	doctor "$headers/Module.symvers" /rdma_restrack_add/d
	refused probe
	said 'the export rdma_restrack_add'
}

test_a_new_kernel_that_calls_itself_5_14() {
	use_kernel 7.3
	doctor "$headers/include/generated/utsrelease.h" 's/".*"/"5.14.0-611.el9"/'
	doctor "$headers/include/generated/uapi/linux/version.h" \
		's/(CODE) .*/\1 331264/; s/(MAJOR) .*/\1 5/; s/(PATCHLEVEL) .*/\1 14/'
	mv "root/lib/modules/$release" root/lib/modules/5.14.0-611.el9
	copy_source
	probe
	has RES_TO_ID=0 RESOLVE_IB_SERVICE=1 RESTRICT_NODE_TYPE=1 MAD_LIMIT=1 PREPARE_CM_MRA=1 \
		FLUSH_ACCESS=1 SA_UNSIGNED_COUNT=1 SYSCTL_SIZE=1 SOCKADDR_UNSIZED=1
}

# ib_core_without_btf SERIES
ib_core_without_btf() {
	rm "$ib_core"
	objcopy --remove-section .BTF "$(ib_core_of "$1")" "$ib_core"
}

test_the_mad_limit_is_seen_without_btf_or_the_new_mra() {
	use_kernel 6.1
	ib_core_without_btf 7.3
	xz -0 "$ib_core"
	copy_source
	probe
	has MAD_LIMIT=1 PREPARE_CM_MRA=0
}

test_the_new_mra_does_not_imply_the_mad_limit() {
	use_kernel 7.3
	ib_core_without_btf 6.1
	copy_source
	probe
	has MAD_LIMIT=0 PREPARE_CM_MRA=1
}

test_an_old_core_is_refused_with_all_that_it_lacks() {
	use_kernel 6.1
	doctor_header rdma/rdma_cm.h '/net_work;|path_rec_inbound;/d'
	doctor "$headers/include/config/auto.conf" 's/^(CONFIG_INFINIBAND)=m/\1=y/'
	copy_source
	refused kbuild modules
	said "cannot run on Linux $release, which lacks" net_work path_rec_inbound CONFIG_INFINIBAND=m
	[[ $(grep -c '^    ' output) == 3 ]]
}

test_a_vendors_stack_is_refused() {
	local theirs

	use_kernel 6.1
	copy_source
	theirs=root/lib/modules/$release/extra/mlnx-ofa_kernel/drivers/infiniband/core/ib_core.ko.xz
	install -D /dev/null "$theirs"
	refused kbuild modules
	said OFED "$theirs"
	refused "$tree/host/check-layout" "$release" /dev/null "$PWD/root"
	said OFED
}

test_what_we_restate_wrongly_is_refused() {
	use_kernel 7.3
	copy_source
	sed -i 's/u32 opaque8;/u32 opaque8[3];/' source/include/kcma/layout.h
	sed -i 's/u64 abi;/u32 abi;/; s/u32 next_id;/u32 next_id, more[2];/
		s/ib_dev, u32 port/ib_dev, u8 port/' source/include/kcma/ib_core.h
	refused kbuild modules
	said 'not as kcma restates it' 'rdma_id_private has res at offset' \
		'ib_client_nl_info has abi' 'rdma_restrack_root has a size' roce_gid_type_mask_support
	[[ $(grep -c '^    ' output) == 4 ]]
}
