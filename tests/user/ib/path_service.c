// SPDX-License-Identifier: GPL-2.0
/* Routes from a local path service, such as ibacm, which ib_sa asks before the SA. */
#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>
#include "subnet.h"

#define PRIMARY(flag)	(IBV_PATH_FLAG_PRIMARY | IBV_PATH_FLAG_##flag)
#define INBOUND_LID	0x111
#define OUTBOUND_LID	0x222

struct path_request {
	struct nlmsghdr header;
	struct rdma_ls_resolve_header port;
	struct nlattr first __attribute__((aligned(NLMSG_ALIGNTO)));
	uint8_t rest[256];
};

struct path_answer {
	struct nlmsghdr header;
	struct {
		struct nlattr header;
		struct ibv_path_data data;
	} __attribute__((packed)) paths[3];
};

/* IPoIB's own requests, which name no service, are left to time out and go to the SA. */
static struct path_request next_request(int service)
{
	struct path_request request;

	do {
		OK(SYS(recv(service, &request, sizeof(request), 0)));
	} while (request.first.nla_type != (RDMA_NLA_F_MANDATORY | LS_NLA_TYPE_SERVICE_ID));
	EXPECT_EQ(request.port.path_use, LS_RESOLVE_PATH_USE_ALL);
	return request;
}

static struct end routed_by_service(const struct ibv_path_data *paths, int count)
{
	struct end client = resolve(near_rc(), TCP_GID(NEAR_GID, 0), TCP_GID(FAR_GID, PORT));
	int service = become_local_service();
	struct path_answer answer = {};

	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	answer.header = next_request(service).header;
	answer.header.nlmsg_flags = 0;
	answer.header.nlmsg_len = sizeof(answer.header) + count * sizeof(*answer.paths);
	for (int i = 0; i < count; i++) {
		answer.paths[i].header.nla_len = sizeof(*answer.paths);
		answer.paths[i].header.nla_type = LS_NLA_TYPE_PATH_RECORD;
		answer.paths[i].data = paths[i];
	}
	OK(SYS(send(service, &answer, answer.header.nlmsg_len, 0)));
	close(service);
	return client;
}

COMPARED(path_service_gives_one_path)
{
	struct ibv_path_data path = path_between(NEAR_GID, FAR_GID,
						 PRIMARY(GMP) | IBV_PATH_FLAG_BIDIRECTIONAL);
	struct end client = routed_by_service(&path, 1);

	SAW(client, ROUTE_RESOLVED, 0);
	whole_connection(listen_on(near_rc(), TCP_GID(FAR_GID, PORT)), client);
	EXPECT_EQ(sent("path"), 0);
}

/* Across a router each direction's data has a LID of its own, while MADs use the first path. */
COMPARED(path_service_gives_inbound_and_outbound_paths)
{
	struct ibv_path_data paths[] = {
		path_between(NEAR_GID, FAR_GID, PRIMARY(OUTBOUND)),
		path_between(NEAR_GID, FAR_GID, PRIMARY(GMP)),
		path_between(FAR_GID, NEAR_GID, PRIMARY(INBOUND)),
	};
	struct pair pair;
	struct end client;

	paths[0].path.dlid = htobe16(OUTBOUND_LID);
	paths[1].path.flowlabel_hoplimit = htobe32(2);
	paths[2].path.dlid = htobe16(INBOUND_LID);
	client = routed_by_service(paths, ARRAY_SIZE(paths));
	SAW(client, ROUTE_RESOLVED, 0);
	pair = request(listen_on(near_rc(), TCP_GID(FAR_GID, PORT)), client);
	complete(&pair);
	note_id("client", &client);
	EXPECT_EQ(be16toh(path_of(&client).dlid), FAR_LID);
	EXPECT_EQ(qp_attr(&client, IBV_QPS_RTR).ah_attr.dlid, OUTBOUND_LID);
	EXPECT_EQ(qp_attr(&pair.server, IBV_QPS_RTR).ah_attr.dlid, INBOUND_LID);
}

/* 6.1 passes over such a path and 6.12 fails the route: the transcript has the verdict. */
COMPARED(path_service_adds_a_path_for_no_direction)
{
	struct ibv_path_data paths[] = {
		path_between(NEAR_GID, FAR_GID, PRIMARY(GMP)),
		path_between(NEAR_GID, SPARE_GID, IBV_PATH_FLAG_PRIMARY),
	};
	struct end client = routed_by_service(paths, ARRAY_SIZE(paths));

	if (note_event(next_event(client.fd)).event == RDMA_CM_EVENT_ROUTE_RESOLVED)
		EXPECT_EQ(be16toh(path_of(&client).dlid), FAR_LID);
	EXPECT_NO_EVENT(client.fd);
}

COMPARED(path_service_has_no_usable_path)
{
	struct ibv_path_data path = path_between(NEAR_GID, FAR_GID, IBV_PATH_FLAG_ALTERNATE);

	SAW(routed_by_service(&path, 1), ROUTE_ERROR, -EIO);
}

COMPARED(destroy_while_the_path_service_thinks)
{
	struct end client = resolve(near_rc(), TCP_GID(NEAR_GID, 0), TCP_GID(FAR_GID, PORT));
	int service = become_local_service();

	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	next_request(service);
	OK(kcma_destroy_id(client.fd, client.id, NULL));
	EXPECT(!event_within(client.fd, 2 * RESOLVE_MS));
	EXPECT_EQ(sent("path"), 0);
}
