// SPDX-License-Identifier: GPL-2.0
/* SIDR and multicast. A datagram sent to the address in the event proves that address. */
#include "subnet.h"

#define GROUP4 "239.1.2.3"

struct datagram {
	struct ib_grh grh;
	char text[8];
};

static struct ib_sge sge_for(struct endpoint *ep, void *data, u32 size)
{
	return (struct ib_sge){ ib_dma_map_single(ep->id->device, data, size, DMA_BIDIRECTIONAL),
				size, ep->pd->local_dma_lkey };
}

static bool reaches(struct endpoint *sender, struct rdma_ud_param *to, struct endpoint *receiver)
{
	struct datagram *in = cmtest_alloc(sizeof(*in)), *out = cmtest_alloc(sizeof(*out));
	struct ib_sge in_sge = sge_for(receiver, in, sizeof(*in));
	struct ib_sge out_sge = sge_for(sender, out->text, sizeof(out->text));
	struct ib_recv_wr receive = { .sg_list = &in_sge, .num_sge = 1 };
	struct ib_ud_wr send = {
		.wr = { .opcode = IB_WR_SEND, .sg_list = &out_sge, .num_sge = 1 },
		.remote_qpn = to->qp_num,
		.remote_qkey = to->qkey,
	};
	int err;

	strscpy(out->text, "hello", sizeof(out->text));
	OK(ib_post_recv(receiver->qp, &receive, NULL));
	to->ah_attr.grh.sgid_attr = NULL;
	send.ah = rdma_create_ah(sender->pd, &to->ah_attr, RDMA_CREATE_AH_SLEEPABLE);
	OK(PTR_ERR_OR_ZERO(send.ah));
	err = ib_post_send(sender->qp, &send.wr, NULL);
	rdma_destroy_ah(send.ah, RDMA_DESTROY_AH_SLEEPABLE);
	OK(err);
	return !strcmp(in->text, "hello");
}

static struct endpoint *near_ud(enum rdma_ucm_port_space ps)
{
	return ep_create_in(&init_net, ps, IB_QPT_UD, NULL);
}

static void look_up(struct endpoint *listener, struct endpoint *client)
{
	struct endpoint *server = request(listener, client).server;

	send_reply(server);
	EXPECT(reaches(client, &SAW(client, ESTABLISHED, 0)->event.param.ud, server));
	note_endpoint("client", client);
	note_endpoint("server", server);
}

static void look_up_ip(enum rdma_ucm_port_space ps, const char *ip)
{
	look_up(ep_listen_on(far_endpoint(ps, IB_QPT_UD), ip_addr(ip, PORT)),
		route(near_ud(ps), NULL, ip_addr(ip, PORT)));
}

SUBNET_CASE(sidr_by_ip)
{
	look_up_ip(RDMA_PS_UDP, FAR4);
}

SUBNET_CASE(sidr_in_a_partition_of_the_ipoib_port_space)
{
	look_up_ip(RDMA_PS_IPOIB, "203.0.113.2");
}

SUBNET_CASE(sidr_by_gid)
{
	struct sockaddr *far = gid_addr(FAR_LID, RDMA_PS_IB, PORT);

	look_up(ep_listen_on(near_ud(RDMA_PS_IB), far),
		route(near_ud(RDMA_PS_IB), gid_addr(NEAR_LID, RDMA_PS_IB, 0), far));
}

static struct endpoint *join(struct endpoint *ep)
{
	OK(rdma_join_multicast(ep->id, ip_addr(GROUP4, 0), BIT(FULLMEMBER_JOIN), ep));
	return ep;
}

static struct endpoint *joining(struct endpoint *ep, const char *ip)
{
	OK(rdma_bind_addr(ep->id, ip_addr(ip, 0)));
	return join(ep);
}

static struct rdma_ud_param *joined(struct endpoint *ep)
{
	struct rdma_ud_param *group = &SAW(ep, MULTICAST_JOIN, 0)->event.param.ud;

	EXPECT(group->private_data == ep);
	return group;
}

SUBNET_CASE(multicast_between_hosts)
{
	struct endpoint *far = joining(far_endpoint(RDMA_PS_UDP, IB_QPT_UD), FAR4), *near;
	struct rdma_ud_param *group = joined(far);
	union ib_gid *mgid = &group->ah_attr.grh.dgid;
	u16 mlid = rdma_ah_get_dlid(&group->ah_attr);
	bool as_member, after_leaving;

	near = joining(near_ud(RDMA_PS_UDP), NEAR4);
	group = joined(near);
	OK(ep_create_qp(near) ?: ep_create_qp(far));
	OK(ib_attach_mcast(far->qp, mgid, mlid));
	as_member = reaches(near, group, far);
	rdma_leave_multicast(far->id, ip_addr(GROUP4, 0));
	settle();
	after_leaving = reaches(near, group, far);
	OK(ib_detach_mcast(far->qp, mgid, mlid));
	EXPECT(as_member && !after_leaving);
}

static void expect_error_then_rejoin(struct endpoint *ep, int status)
{
	EXPECT(SAW(ep, MULTICAST_ERROR, status)->event.param.ud.private_data == ep);
	rdma_leave_multicast(ep->id, ip_addr(GROUP4, 0));
	/* IPoIB may have lost its broadcast group too, and a join starts from that record. */
	ssleep(5);
	joined(join(ep));
}

SUBNET_CASE(multicast_refused)
{
	fabric("fail join 0x100");
	expect_error_then_rejoin(joining(near_ud(RDMA_PS_UDP), NEAR4), -EINVAL);
}

SUBNET_CASE(multicast_reset)
{
	struct endpoint *ep = joining(near_ud(RDMA_PS_IPOIB), NEAR4);

	joined(ep);
	fabric("reregister 11");
	expect_error_then_rejoin(ep, -ENETRESET);
}

SUBNET_CASE(destroy_during_the_join)
{
	struct endpoint *ep;

	fabric("hold sa_reply");
	ep = joining(near_ud(RDMA_PS_UDP), NEAR4);
	AWAIT(vhca_count("sa_reply"));
	ep_destroy(ep);
	fabric("release");
	AWAIT(vhca_count("leave"));
	EXPECT(!ep_has_event(ep));
}

static const struct cmtest_case cases[] = {
	CASE(sidr_by_ip, ON_IB),
	CASE(sidr_in_a_partition_of_the_ipoib_port_space, ON_IB),
	CASE(sidr_by_gid, ON_IB),
	CASE(multicast_between_hosts, ON_IB),
	CASE(multicast_refused, ON_IB),
	CASE(multicast_reset, ON_IB),
	CASE(destroy_during_the_join, ON_IB),
};

GROUP(datagram_cases, "ib_datagram", cases);
