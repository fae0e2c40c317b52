// SPDX-License-Identifier: GPL-2.0
/* RESOLVE_IB_SERVICE and the query for its records, which the stock modules lack. */
#include <kcma.h>
#include "subnet.h"

#define SERVICE_ID	0x1122334455667788ULL
#define RECORDS_MAX	64

struct records {
	uint32_t total, reserved;
	struct kcma_service_rec at[RECORDS_MAX];
};

static struct end asker(void)
{
	return bound(channel(), RDMA_PS_TCP, TCP_GID(NEAR_GID, 0));
}

static void ask(struct end end, uint64_t id, const char *name)
{
	OK(kcma_resolve_ib_service(end.fd, end.id, id, name));
}

static void expect_resolved(struct end end)
{
	EXPECT_EQ(expect_event(HERE, end.fd, KCMA_EVENT_ADDRINFO_RESOLVED, 0).uid, end.uid);
}

static void expect_error(struct end end, int error)
{
	expect_event(HERE, end.fd, KCMA_EVENT_ADDRINFO_ERROR, -error);
}

static int query(struct end end, struct records *records, size_t size)
{
	memset(records, 0xee, sizeof(*records));
	return kcma_query(end.fd, end.id, KCMA_QUERY_IB_SERVICE, records, size);
}

static struct records look_up(struct end end, uint64_t id, const char *name)
{
	struct records records;

	ask(end, id, name);
	expect_resolved(end);
	OK(query(end, &records, sizeof(records)));
	return records;
}

/* The SA fills a record's data with a count that starts at the record's index. */
static void expect_record(const struct kcma_service_rec *record, int index, uint64_t id,
			  const char *name, const char *gid)
{
	const uint8_t *data = (const uint8_t *)record + offsetof(struct kcma_service_rec, data8);

	EXPECT_EQ(be64toh(record->id), id);
	EXPECT(!strncmp((const char *)record->name, name, sizeof(record->name)));
	EXPECT(gid_is(record->gid, gid));
	EXPECT_EQ(record->pkey, 0xffff);
	EXPECT_EQ(record->lease, UINT32_MAX);
	for (int i = 0; i < 64; i++)
		EXPECT_EQ(data[i], index + i);
}

static void register_many(int count)
{
	for (int i = 0; i < count; i++)
		fabric("service 21 %x store", i + 1);
}

UNCOMPARED(service_by_id_by_name_and_by_both, OURS)
{
	struct end end = asker();
	struct records found;

	fabric("service 21 %llx store", SERVICE_ID);
	fabric("service 12 %llx queue", SERVICE_ID);
	fabric("service 11 7 store");

	found = look_up(end, SERVICE_ID, NULL);
	EXPECT_EQ(found.total, 2);
	expect_record(&found.at[0], 0, SERVICE_ID, "store", FAR_GID);
	expect_record(&found.at[1], 1, SERVICE_ID, "queue", "fe80::200:0:0:12");
	found = look_up(end, 0, "store");
	EXPECT_EQ(found.total, 2);
	expect_record(&found.at[1], 2, 7, "store", NEAR_GID);
	found = look_up(end, SERVICE_ID, "queue");
	EXPECT_EQ(found.total, 1);
	expect_record(&found.at[0], 1, SERVICE_ID, "queue", "fe80::200:0:0:12");
}

/* Records of 176 bytes straddle segments of 200; 25 of them fill their last one exactly. */
UNCOMPARED(service_table_of_many_segments, OURS)
{
	static const int sizes[] = { 1, 2, 8, 9, 25, RECORDS_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct records found;

		context("%d records", sizes[i]);
		fabric("reset");
		register_many(sizes[i]);
		found = look_up(asker(), 0, "store");
		EXPECT_EQ(found.total, sizes[i]);
		for (int j = 0; j < sizes[i]; j++)
			expect_record(&found.at[j], j, j + 1, "store", FAR_GID);
	}
}

UNCOMPARED(service_query_copies_only_what_fits, OURS)
{
	const size_t header = offsetof(struct records, at);
	struct end end = asker();
	struct records found;

	EXPECT_ERR(query(end, &found, sizeof(found)), ENODATA);
	register_many(5);
	look_up(end, 0, "store");
	EXPECT_ERR(query(end, &found, header - 1), ENOSPC);
	OK(query(end, &found, header + 3 * sizeof(*found.at) - 1));
	EXPECT_EQ(found.total, 5);
	expect_record(&found.at[1], 1, 2, "store", FAR_GID);
	EXPECT_EQ(*(uint8_t *)&found.at[3], 0xee);
}

UNCOMPARED(service_leads_to_a_connection, OURS)
{
	struct end listener = listen_on(near_rc(), TCP_GID(FAR_GID, PORT)), client = asker();
	union address addr = ib_address("::", RDMA_PS_TCP, 0);
	struct records found;

	fabric("service 21 %x store", RDMA_PS_TCP << 16 | PORT);
	found = look_up(client, 0, "store");
	memcpy(&addr.ib.sib_addr, found.at->gid, sizeof(found.at->gid));
	addr.ib.sib_sid = found.at->id;
	whole_connection(listener, route(client, NULL, &addr.sa));
}

UNCOMPARED(service_failures_allow_a_retry, OURS)
{
	struct end end = asker();

	register_many(3);
	ask(end, 0, "unknown");
	expect_error(end, ENODATA);
	fabric("fail service 0x100");
	ask(end, 0, "store");
	expect_error(end, EINVAL);
	fabric("drop service all");
	ask(end, 0, "store");
	EXPECT_ERR(kcma_resolve_ib_service(end.fd, end.id, 0, "store"), EINVAL);
	expect_error(end, ETIMEDOUT);
	fabric("pass service");
	EXPECT_EQ(look_up(end, 0, "store").total, 3);
}

UNCOMPARED(service_survives_lost_and_repeated_segments, OURS)
{
	register_many(9);
	fabric("drop sa_reply");
	EXPECT_EQ(look_up(asker(), 0, "store").total, 9);
	fabric("duplicate sa_reply 4");
	EXPECT_EQ(look_up(asker(), 0, "store").total, 9);
}

UNCOMPARED(destroy_during_a_service_query, OURS)
{
	struct end end = asker();

	ask_and_hold(end);
	OK(kcma_destroy_id(end.fd, end.id, NULL));
	fabric("release");
	EXPECT(!event_within(end.fd, 60000));
}

UNCOMPARED(unplug_during_a_service_query, OURS)
{
	struct end end;

	fabric("plug 2");
	end = bound(channel(), RDMA_PS_TCP, TCP_GID(SPARE_GID, 0));
	ask_and_hold(end);
	fabric("unplug 2");
	EXPECT_EVENT(end.fd, DEVICE_REMOVAL, 0);
	EXPECT(!event_within(end.fd, 60000));
}
