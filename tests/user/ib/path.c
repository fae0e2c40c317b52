// SPDX-License-Identifier: GPL-2.0
/* Routes: from the SA, from the caller, and on OPA ports. */
#include "subnet.h"

/* Components of a path query. */
#define BY_SERVICE_AND_ENDS	0x380f
#define BY_TRAFFIC_CLASS	0x0400
#define BY_QOS_CLASS		0x4000

static uint64_t query_components(void)
{
	uint64_t mask;

	memcpy(&mask, first_mad("path") + 48, sizeof(mask));
	return be64toh(mask);
}

static struct ibv_path_record query_record(void)
{
	struct ibv_path_record record;

	memcpy(&record, first_mad("path") + SA_HEADER_SIZE, sizeof(record));
	return record;
}

static struct end resolved_far(void)
{
	return resolve(near_rc(), NULL, ADDR(FAR4, PORT));
}

COMPARED(tos_is_the_qos_class_for_ipv4)
{
	struct end client = route(with_tos(0x45), NULL, ADDR(FAR4, PORT));
	struct pair pair = whole_connection(far_listener(), client);

	EXPECT_EQ(query_components(), BY_SERVICE_AND_ENDS | BY_QOS_CLASS);
	EXPECT_EQ(be16toh(query_record().qosclass_sl), 0x45 << 4);
	EXPECT_EQ(be16toh(path_of(&client).qosclass_sl), 5);
	EXPECT_EQ(be16toh(path_of(&pair.server).qosclass_sl), 5);
}

static struct end with_traffic_class(const struct sockaddr *src, const struct sockaddr *dst,
				     int class)
{
	struct end client = route(with_tos(0x45), src, dst);

	EXPECT_EQ(query_components(), BY_SERVICE_AND_ENDS | BY_TRAFFIC_CLASS);
	EXPECT_EQ(query_record().tclass, class);
	return client;
}

COMPARED(flowinfo_is_the_traffic_class_for_ipv6)
{
	union address src = parse_address("2001:db8:1b::1", 0);

	src.in6.sin6_flowinfo = htobe32(0x23 << 20 | 0x12345);
	whole_connection(listen_on(far_rc(), ADDR(FAR6, PORT)),
			 with_traffic_class(&src.sa, ADDR(FAR6, PORT), 0x23));
}

COMPARED(flowinfo_is_the_traffic_class_for_af_ib)
{
	union address src = ib_address(NEAR_GID, RDMA_PS_TCP, 0);

	src.ib.sib_flowinfo = htobe32(0x36 << 20 | 0x12345);
	whole_connection(listen_on(near_rc(), TCP_GID(FAR_GID, PORT)),
			 with_traffic_class(&src.sa, TCP_GID(FAR_GID, PORT), 0x36));
}

static void expect_retry_to_work(struct end client)
{
	note_id("failed", &client);
	fabric("pass path");
	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	SAW(client, ROUTE_RESOLVED, 0);
	whole_connection(far_listener(), client);
}

COMPARED(silent_sa_times_out)
{
	struct end client = resolved_far();
	long long start = now_ms();

	fabric("drop path all");
	OK(kcma_resolve_route(client.fd, client.id, 5000));
	EXPECT_ERR(kcma_resolve_route(client.fd, client.id, 5000), EINVAL);
	SAW(client, ROUTE_ERROR, -ETIMEDOUT);
	EXPECT(now_ms() - start >= 5000);
	note("queries %d", sent("path"));
	expect_retry_to_work(client);
}

COMPARED(sa_error_is_reported)
{
	struct end client = resolved_far();

	fabric("fail path 0x300");
	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	SAW(client, ROUTE_ERROR, -EINVAL);
	expect_retry_to_work(client);
}

COMPARED(lost_query_is_repeated)
{
	fabric("drop path");
	routed_to_far();
	EXPECT_EQ(sent("path"), 2);
}

COMPARED(duplicate_answer_gives_one_event)
{
	fabric("duplicate sa_reply");
	EXPECT_NO_EVENT(routed_to_far().fd);
}

COMPARED(answer_after_the_time_out_is_ignored)
{
	struct end client = resolved_far();

	fabric("delay sa_reply 3000 all");
	OK(kcma_resolve_route(client.fd, client.id, 1000));
	SAW(client, ROUTE_ERROR, -ETIMEDOUT);
	EXPECT(!event_within(client.fd, 10000));
}

COMPARED(destroy_cancels_the_query)
{
	struct end client = resolved_far();
	long long start = now_ms();
	uint32_t reported;

	fabric("hold sa_reply all");
	OK(kcma_resolve_route(client.fd, client.id, 100000));
	AWAIT(sent("sa_reply") == 1);
	OK(kcma_destroy_id(client.fd, client.id, &reported));
	EXPECT_EQ(reported, 1);
	EXPECT(now_ms() - start < 10000);

	EXPECT(!event_within(client.fd, 120000));
	EXPECT_EQ(sent("path"), 1);
	fabric("release");
	EXPECT(!event_within(client.fd, 1000));
}

COMPARED(port_goes_down_during_the_query)
{
	struct end client;

	fabric("plug 2");
	client = resolve(near_rc(), TCP_GID(SPARE_GID, 0), TCP_GID(FAR_GID, PORT));
	fabric("hold sa_reply");
	OK(kcma_resolve_route(client.fd, client.id, 2000));
	fabric("down 31");
	fabric("release");
	SAW(client, ROUTE_ERROR, -ETIMEDOUT);
	fabric("up 31");
	OK(kcma_resolve_route(client.fd, client.id, 2000));
	SAW(client, ROUTE_RESOLVED, 0);
}

static int set_paths(const struct end *end, const struct ibv_path_data *paths, size_t size)
{
	return kcma_set_option(end->fd, end->id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, paths, size);
}

COMPARED(path_option_replaces_the_sa)
{
	struct ibv_path_data paths[] = {
		path_between(NEAR_GID, SPARE_GID, IBV_PATH_FLAG_PRIMARY),
		path_between(NEAR_GID, FAR_GID, USABLE_PATH),
		path_between(NEAR_GID, SPARE_GID, USABLE_PATH),
	};
	struct end client = resolved_far();

	paths[1].path.qosclass_sl = htobe16(3);
	OK(set_paths(&client, paths, sizeof(paths)));
	SAW(client, ROUTE_RESOLVED, 0);
	EXPECT(!memcmp(&paths[1].path, (struct ibv_path_record[]){ path_of(&client) },
		       sizeof(paths[1].path)));
	whole_connection(far_listener(), client);
	EXPECT_EQ(sent("path"), 0);
}

COMPARED(path_option_refusals)
{
	struct ibv_path_data good = path_between(NEAR_GID, FAR_GID, USABLE_PATH), bad = good;
	struct end client = near_rc();

	EXPECT_ERR(set_paths(&client, &good, sizeof(good)), EINVAL);
	OK(kcma_bind(client.fd, client.id, ADDR(NEAR4, 0)));
	EXPECT_ERR(set_paths(&client, &good, sizeof(good)), EINVAL);
	resolve(client, NULL, ADDR(FAR4, PORT));
	bad.flags |= IBV_PATH_FLAG_INBOUND;
	EXPECT_ERR(set_paths(&client, &bad, sizeof(bad)), EINVAL);
	EXPECT_ERR(set_paths(&client, &good, sizeof(good) - 1), EINVAL);
	EXPECT_NO_EVENT(client.fd);
	OK(set_paths(&client, &good, sizeof(good)));
	SAW(client, ROUTE_RESOLVED, 0);
	EXPECT_ERR(set_paths(&client, &good, sizeof(good)), EINVAL);
}

COMPARED(path_in_a_foreign_partition_cannot_connect)
{
	struct ibv_path_data path = path_between(NEAR_GID, FAR_GID, USABLE_PATH);
	struct end client = resolved_far();
	struct ucma_abi_conn_param param = conn_param(&client);

	path.path.pkey = htobe16(0x8003);
	OK(set_paths(&client, &path, sizeof(path)));
	SAW(client, ROUTE_RESOLVED, 0);
	EXPECT_ERR(kcma_connect(client.fd, client.id, &param, NULL), ENOENT);
	EXPECT_EQ(sent("req"), 0);
}

static struct end resolved_on_opa(const char *dgid)
{
	fabric("plug-opa 2 2");
	return resolve(near_rc(), TCP_GID(SPARE_GID, 0), TCP_GID(dgid, PORT));
}

COMPARED(opa_route_from_the_sa)
{
	const char *peer = "fe80::200:0:0:32";
	struct end client = resolved_on_opa(peer);

	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	SAW(client, ROUTE_RESOLVED, 0);
	EXPECT_EQ(be16toh(path_of(&client).dlid), 0x32);
	whole_connection(listen_on(near_rc(), TCP_GID(peer, PORT)), client);
}

COMPARED(opa_path_option)
{
	struct ibv_path_data path = path_between(SPARE_GID, FAR_GID, USABLE_PATH);
	struct end client = resolved_on_opa(FAR_GID);

	OK(set_paths(&client, &path, sizeof(path)));
	SAW(client, ROUTE_RESOLVED, 0);
	EXPECT_EQ(be16toh(path_of(&client).dlid), FAR_LID);
	whole_connection(listen_on(near_rc(), TCP_GID(FAR_GID, PORT)), client);
}

/* A LID of more than 16 bits fits no InfiniBand record, and travels in a special GID. */
COMPARED(opa_extended_lid)
{
	const char *extended = "fe80::6:6a00:12:3456";
	struct ibv_path_data path = path_between(SPARE_GID, extended, USABLE_PATH);
	struct end client = resolved_on_opa(FAR_GID);
	struct ibv_path_record back;

	OK(set_paths(&client, &path, sizeof(path)));
	SAW(client, ROUTE_RESOLVED, 0);
	note_id("routed", &client);
	back = path_of(&client);
	EXPECT_EQ(back.dlid, 0);
	EXPECT(gid_is(&back.dgid, extended));
}
