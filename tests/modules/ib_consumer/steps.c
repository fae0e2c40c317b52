// SPDX-License-Identifier: GPL-2.0
/* The module, and the steps of a connection with what each adds to the transcript. */
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>
#include "subnet.h"

#define FIRST_EPHEMERAL	32768

void fabric(const char *format, ...)
{
	char command[64];
	va_list args;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	cmtest_expect_eq(HERE, command, vhca_command(command), 0);
}

/* With one CPU and a clock that counts instructions, all other work is over by then. */
void settle(void)
{
	msleep(50);
}

static void note_ah(const struct rdma_ah_attr *ah)
{
	cmtest_note("= ah type %d lid %x sl %u rate %u port %u flags %x to %pI6c flow %x hops %u tc %u",
		    ah->type, rdma_ah_get_dlid(ah), ah->sl, ah->static_rate, ah->port_num,
		    ah->ah_flags, &ah->grh.dgid, ah->grh.flow_label, ah->grh.hop_limit,
		    ah->grh.traffic_class);
}

struct record *note_event(struct record *record)
{
	const struct rdma_cm_event *event = &record->event;
	const struct rdma_conn_param *conn = &event->param.conn;

	cmtest_note("= %s %d, %u bytes %8phN", rdma_event_msg(event->event), event->status,
		    record->len, record->data);
	/* Only the "ud" member of the union reaches that far. */
	if (event->param.ud.qkey) {
		note_ah(&event->param.ud.ah_attr);
		cmtest_note("= qkey %x", event->param.ud.qkey);
	} else if (conn->qp_num) {
		cmtest_note("= depths %u %u flow %u retries %u %u srq %u", conn->initiator_depth,
			    conn->responder_resources, conn->flow_control, conn->retry_count,
			    conn->rnr_retry_count, conn->srq);
	}
	settle();
	return record;
}

static void note_address(const char *which, struct sockaddr *addr, const u8 *hardware)
{
	u16 port = min_t(u16, port_of(addr), FIRST_EPHEMERAL);
	struct sockaddr_ib *sib = (struct sockaddr_ib *)addr;

	/* An IPoIB hardware address is a QP number, then the GID. */
	if (addr->sa_family == AF_IB)
		cmtest_note("= %s %pI6c pkey %x port %u at %pI6c", which, &sib->sib_addr,
			    be16_to_cpu(sib->sib_pkey), port, hardware + 4);
	else
		cmtest_note("= %s %pISc port %u at %pI6c", which, addr, port, hardware + 4);
}

static void note_path(struct sa_path_rec *path)
{
	cmtest_note("= path type %d %pI6c %x to %pI6c %x sid %llx pkey %x sl %u tc %u mtu %u life %u",
		    path->rec_type, &path->sgid, be32_to_cpu(sa_path_get_slid(path)), &path->dgid,
		    be32_to_cpu(sa_path_get_dlid(path)), be64_to_cpu(path->service_id),
		    be16_to_cpu(path->pkey), path->sl, path->traffic_class, path->mtu,
		    path->packet_life_time);
}

static void note_qp(const struct ib_qp_attr *qp)
{
	cmtest_note("= qp state %d port %u pkey %u access %x qkey %x mtu %d", qp->qp_state,
		    qp->port_num, qp->pkey_index, qp->qp_access_flags, qp->qkey, qp->path_mtu);
	cmtest_note("= depths %u %u timers %u %u retries %u %u", qp->max_rd_atomic,
		    qp->max_dest_rd_atomic, qp->timeout, qp->min_rnr_timer, qp->retry_cnt,
		    qp->rnr_retry);
	note_ah(&qp->ah_attr);
}

void note_endpoint(const char *role, struct endpoint *ep)
{
	struct rdma_dev_addr *link = &ep->id->route.addr.dev_addr;
	struct rdma_cm_id *id = ep->id;

	cmtest_note("= %s on %s/%u type %d link %u netdev %d broadcast %pI6c paths %d", role,
		    id->device->name, id->port_num, id->qp_type, link->dev_type, link->bound_dev_if,
		    link->broadcast + 4, id->route.num_pri_alt_paths);
	note_address("from", ep_src(ep), link->src_dev_addr);
	note_address("to", ep_dst(ep), link->dst_dev_addr);
	if (id->route.num_pri_alt_paths)
		note_path(id->route.path_rec);
	if (ep->qp)
		note_qp(ep_query_qp(ep));
}

struct sockaddr *gid_addr(u16 lid, enum rdma_ucm_port_space ps, u16 port)
{
	struct sockaddr_ib *addr = cmtest_alloc(sizeof(struct sockaddr_storage));

	addr->sib_family = AF_IB;
	addr->sib_pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL);
	addr->sib_addr.sib_subnet_prefix = cpu_to_be64(0xfe80ULL << 48);
	addr->sib_addr.sib_interface_id = cpu_to_be64(0x02ULL << 56 | lid);
	addr->sib_sid = cpu_to_be64((u64)ps << 16 | port);
	addr->sib_sid_mask = cpu_to_be64(U64_MAX);
	return (struct sockaddr *)addr;
}

/* The suite keeps the namespace alive. */
struct endpoint *far_endpoint(enum rdma_ucm_port_space ps, enum ib_qp_type type)
{
	struct net *net, *far = NULL;

	rtnl_lock();
	down_read(&net_rwsem);
	for_each_net(net)
		if (__dev_get_by_name(net, "far"))
			far = net;
	up_read(&net_rwsem);
	rtnl_unlock();
	EXPECT(far);
	return ep_create_in(far, ps, type, NULL);
}

struct endpoint *far_listener(const char *ip)
{
	return ep_listen_on(far_endpoint(RDMA_PS_TCP, IB_QPT_RC), ip_addr(ip, PORT));
}

struct endpoint *resolve(struct endpoint *ep, struct sockaddr *src, struct sockaddr *dst)
{
	OK(rdma_resolve_addr(ep->id, src, dst, 10000));
	SAW(ep, ADDR_RESOLVED, 0);
	return ep;
}

struct endpoint *route(struct endpoint *ep, struct sockaddr *src, struct sockaddr *dst)
{
	OK(rdma_resolve_route(resolve(ep, src, dst)->id, 10000));
	SAW(ep, ROUTE_RESOLVED, 0);
	return ep;
}

struct endpoint *routed_to(const char *ip)
{
	return route(ep_create(NULL), NULL, ip_addr(ip, PORT));
}

/* No two of the numbers are alike, so none can stand in for another. */
void send_request(struct endpoint *client)
{
	struct rdma_conn_param param = {
		.private_data = "\0req", .private_data_len = 4,
		.responder_resources = 4, .initiator_depth = 3,
		.retry_count = 5, .rnr_retry_count = 6,
	};

	if (!client->qp)
		OK(ep_create_qp(client));
	OK(rdma_connect(client->id, &param));
}

struct pair request(struct endpoint *listener, struct endpoint *client)
{
	struct record *record;

	send_request(client);
	record = SAW(listener, CONNECT_REQUEST, 0);
	OK(memcmp(record->data, "\0req", 4));
	return (struct pair){ listener, client, record->child };
}

/* The kernel cannot make an XRC target QP, so such an id names one, as user space does. */
void send_reply(struct endpoint *server)
{
	struct rdma_conn_param param = {
		.private_data = "yes", .private_data_len = 3,
		.responder_resources = 2, .initiator_depth = 1,
		.rnr_retry_count = 9, .qp_num = 0x5555,
	};
	int err;

	if (server->id->qp_type != IB_QPT_XRC_TGT)
		OK(ep_create_qp(server));
	rdma_lock_handler(server->id);
	err = rdma_accept(server->id, &param);
	rdma_unlock_handler(server->id);
	OK(err);
}

struct pair establish(struct pair pair)
{
	send_reply(pair.server);
	OK(memcmp(SAW(pair.client, ESTABLISHED, 0)->data, "yes", 3));
	SAW(pair.server, ESTABLISHED, 0);
	return pair;
}

void disconnect(struct pair pair)
{
	OK(rdma_disconnect(pair.client->id));
	EXPECT_EQ(ep_query_qp(pair.client)->qp_state, IB_QPS_ERR);
	SAW(pair.server, DISCONNECTED, 0);
	OK(rdma_disconnect(pair.server->id));
	SAW(pair.client, DISCONNECTED, 0);
	SAW(pair.server, TIMEWAIT_EXIT, 0);
	SAW(pair.client, TIMEWAIT_EXIT, 0);
}

static void expect_aimed_at(struct endpoint *ep, struct endpoint *peer)
{
	struct ib_qp_attr *own = ep_query_qp(ep), *other = ep_query_qp(peer);

	EXPECT_EQ(own->qp_state, IB_QPS_RTS);
	EXPECT_EQ(own->dest_qp_num, peer->qp->qp_num);
	EXPECT_EQ(own->sq_psn, other->rq_psn);
}

void whole_connection(struct endpoint *listener, struct endpoint *client)
{
	struct pair pair = establish(request(listener, client));

	note_endpoint("client", client);
	note_endpoint("server", pair.server);
	if (pair.server->qp) {
		expect_aimed_at(client, pair.server);
		expect_aimed_at(pair.server, client);
	}
	disconnect(pair);
}

static struct cmtest_group *const groups[] = { &connect_cases, &datagram_cases, &fault_cases };

static void unregister_groups(int count)
{
	while (count--)
		cmtest_unregister(groups[count]);
}

static int __init ib_consumer_init(void)
{
	int i, err;

	for (i = 0; i < ARRAY_SIZE(groups); i++) {
		err = cmtest_register(groups[i]);
		if (err) {
			unregister_groups(i);
			return err;
		}
	}
	return 0;
}

static void __exit ib_consumer_exit(void)
{
	unregister_groups(ARRAY_SIZE(groups));
}

module_init(ib_consumer_init);
module_exit(ib_consumer_exit);
MODULE_DESCRIPTION("Tests of the RDMA connection manager's kernel API on InfiniBand");
MODULE_LICENSE("GPL");
