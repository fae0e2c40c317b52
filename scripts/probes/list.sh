# SPDX-License-Identifier: GPL-2.0
#
# What we ask of a kernel. No probe may look at a version number: distributions
# backport without changing it. The releases named here are only where mainline
# made each change.
#
# need WHAT TEST...	refuse a kernel that fails the test
# have NAME TEST...	define KCMA_HAVE_NAME as 0 or 1, for <kcma/compat.h>

need "CONFIG_INFINIBAND=m" configured CONFIG_INFINIBAND=m
need "CONFIG_INFINIBAND_ADDR_TRANS=y" configured CONFIG_INFINIBAND_ADDR_TRANS=y
need "CONFIG_INFINIBAND_USER_ACCESS=m" configured CONFIG_INFINIBAND_USER_ACCESS=m

# An RDMA core as of 6.1. Before that, the layers below keep other promises.
need "net_work in struct rdma_cm_id (RDMA core of Linux 6.1)" \
	has_member rdma_cm_id net_work
need "path_rec_inbound in struct rdma_route (RDMA core of Linux 6.1)" \
	has_member rdma_route path_rec_inbound

for function in $(restated_functions); do
	need "the export $function" exports "$function"
done

# ib_mad's limit shows in no header, only in ib_core itself: as a member's name
# in its BTF or DWARF, and as a function from the same series in its symbols.
# With headers alone, service resolution tells that the core is newer still.
limits_mads() {
	if [[ $ib_core ]]; then
		ib_core_names sol_fc_max change_mad_state
	else
		exports rdma_resolve_ib_service
	fi
}

# The connection manager's own interface.
have RES_TO_ID		exports rdma_res_to_id					# until 6.15
have RESOLVE_IB_SERVICE	exports rdma_resolve_ib_service				# 6.18
have RESTRICT_NODE_TYPE	exports rdma_restrict_node_type

# The RDMA core.
have FLUSH_ACCESS	declares IB_ACCESS_FLUSH_GLOBAL				# 6.2
have TRACE_MISC		ships trace/misc/rdma.h					# 6.2
have SA_UNSIGNED_COUNT	compiles 'SAME_TYPE(ib_sa_path_rec_get, int (struct ib_sa_client *,
				struct ib_device *, u32, struct sa_path_rec *, ib_sa_comp_mask,
				unsigned long, gfp_t,
				void (*)(int, struct sa_path_rec *, unsigned int, void *),
				void *, struct ib_sa_query **))'		# 6.3
have CREATE_CQ_BUNDLE	compiles 'SAME_TYPE(((struct ib_device_ops *)0)->create_cq,
				int (*)(struct ib_cq *, const struct ib_cq_init_attr *,
					struct uverbs_attr_bundle *))'		# 6.11
have PREPARE_CM_MRA	declares ib_prepare_cm_mra				# 6.16
have REG_MR_DMAH	has_member ib_device_ops alloc_dmah			# 6.17
have MAD_LIMIT		limits_mads						# 6.17

# The rest of the kernel.
have KUNIT_VISIBILITY	ships kunit/visibility.h				# 6.2
have RANDOM_U32_BELOW	declares get_random_u32_below				# 6.2
have TIMER_DELETE_SYNC	declares timer_delete_sync				# 6.2
have HEX_H		ships linux/hex.h					# 6.4
have SYSCTL_SIZE	declares register_net_sysctl_sz				# 6.6
have GENL_MCAST_CAP	declares GENL_MCAST_CAP_NET_ADMIN			# 6.8
have DST_RT6_INFO	compiles 'dst_rt6_info((struct dst_entry *)0)->rt6i_flags'	# 6.10
have SHORT_ASSIGN_STR	mentions trace/stages/stage6_event_callback.h '__assign_str(dst)' # 6.10
have FD_FILE		compiles 'fd_file(fdget(0))->f_op'			# 6.12
have TIMER_CONTAINER_OF	mentions linux/timer.h timer_container_of		# 6.16
have WQ_PERCPU		declares WQ_PERCPU					# 6.17
have SYSTEM_PERCPU_WQ	declares system_percpu_wq				# 6.17
have SYSTEM_DFL_WQ	declares system_dfl_wq					# 6.17
have SOCKADDR_UNSIZED	compiles 'SAME_TYPE(kernel_bind,
				int (struct socket *, struct sockaddr_unsized *, int))'	# 6.19
