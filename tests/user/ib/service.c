// SPDX-License-Identifier: GPL-2.0
/* RESOLVE_IB_SERVICE and the query for its records, which stock has from Linux 6.18. */
#include <arpa/inet.h>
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
	EXPECT_EQ(note_event(expect_event(HERE, end.fd, KCMA_EVENT_ADDRINFO_RESOLVED, 0)).uid,
		  end.uid);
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

LOOKUP_CASE(lookup_by_id_by_name_and_by_both)
{
	struct records found;

	fabric("service 21 %llx store", SERVICE_ID);
	fabric("service 12 %llx queue", SERVICE_ID);
	fabric("service 11 7 store");

	found = look_up(asker(), SERVICE_ID, NULL);
	EXPECT_EQ(found.total, 2);
	expect_record(&found.at[0], 0, SERVICE_ID, "store", FAR_GID);
	expect_record(&found.at[1], 1, SERVICE_ID, "queue", SECOND_PORT_GID);
	found = look_up(asker(), 0, "store");
	EXPECT_EQ(found.total, 2);
	expect_record(&found.at[1], 2, 7, "store", NEAR_GID);
	found = look_up(asker(), SERVICE_ID, "queue");
	EXPECT_EQ(found.total, 1);
	expect_record(&found.at[0], 1, SERVICE_ID, "queue", SECOND_PORT_GID);
}

/* Records of 176 bytes straddle segments of 200; 25 of them fill their last one exactly. */
LOOKUP_CASE(lookup_table_of_many_segments)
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

LOOKUP_CASE(lookup_query_copies_only_what_fits)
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

LOOKUP_CASE(lookup_makes_the_first_record_the_destination)
{
	struct end listener = listen_on(near_rc(), TCP_GID(FAR_GID, PORT)), client = asker();

	fabric("service 21 %x store", RDMA_PS_TCP << 16 | PORT);
	fabric("service 12 1 store");
	look_up(client, 0, "store");
	note_id("looked up", &client);
	EXPECT_ERR(kcma_resolve_ib_service(client.fd, client.id, 0, "store"), EINVAL);
	EXPECT_ERR(kcma_resolve_addr(client.fd, client.id, NULL, TCP_GID(FAR_GID, PORT), RESOLVE_MS),
		   EINVAL);
	whole_connection(listener, find_route(client));
}

LOOKUP_CASE(lookup_from_an_ip_address)
{
	struct end client = bound(channel(), RDMA_PS_TCP, ADDR(NEAR4, 0));

	fabric("service 21 %x store", RDMA_PS_TCP << 16 | PORT);
	look_up(client, 0, "store");
	note_id("looked up", &client);
	find_route(client);
	EXPECT_EQ(be16toh(path_of(&client).dlid), FAR_LID);
}

LOOKUP_CASE(lookup_then_a_route_that_fails)
{
	struct end client = asker();

	register_many(1);
	look_up(client, 0, "store");
	fabric("fail path 0x300");
	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	SAW(client, ROUTE_ERROR, -EINVAL);
	note_id("failed", &client);
	find_route(client);
}

LOOKUP_CASE(lookup_needs_a_port)
{
	struct end wildcard = bound(channel(), RDMA_PS_TCP, TCP_GID("::", 0)), unbound = near_rc();

	EXPECT_ERR(kcma_resolve_ib_service(unbound.fd, unbound.id, 0, "store"), EINVAL);
	EXPECT_ERR(kcma_resolve_ib_service(wildcard.fd, wildcard.id, 0, "store"), EINVAL);
	EXPECT_EQ(sent("service"), 0);
}

LOOKUP_CASE(lookup_without_a_question_finds_all)
{
	register_many(2);
	fabric("service 12 7 queue");
	EXPECT_EQ(look_up(asker(), 0, NULL).total, 3);
}

LOOKUP_CASE(lookup_cuts_a_name_to_63_bytes)
{
	char name[65] = {};

	memset(name, 'n', sizeof(name) - 1);
	fabric("service 21 1 %s", name);
	fabric("service 21 2 %s", name + 1);
	EXPECT_EQ(be64toh(look_up(asker(), 0, name).at[0].id), 2);
}

LOOKUP_CASE(lookup_failures_allow_a_retry)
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

LOOKUP_CASE(lookup_survives_lost_and_repeated_segments)
{
	register_many(9);
	fabric("drop sa_reply");
	EXPECT_EQ(look_up(asker(), 0, "store").total, 9);
	fabric("duplicate sa_reply 4");
	EXPECT_EQ(look_up(asker(), 0, "store").total, 9);
}

static void ask_and_hold(struct end end)
{
	register_many(9);
	fabric("hold sa_reply all");
	ask(end, 0, "store");
	AWAIT(sent("sa_reply"));
	/* The first segment goes through, which leaves a transfer half done. */
	fabric("release");
	settle();
}

LOOKUP_CASE(lookup_ended_by_a_destroy)
{
	struct end end = asker();

	ask_and_hold(end);
	OK(kcma_destroy_id(end.fd, end.id, NULL));
	fabric("release");
	EXPECT(!event_within(end.fd, 60000));
}

LOOKUP_CASE(lookup_ended_by_an_unplug)
{
	struct end end;

	fabric("plug 2");
	end = bound(channel(), RDMA_PS_TCP, TCP_GID(SPARE_GID, 0));
	ask_and_hold(end);
	fabric("unplug 2");
	EXPECT_EVENT(end.fd, DEVICE_REMOVAL, 0);
	EXPECT(!event_within(end.fd, 60000));
}

/* Sends opensm the Set that a server on the far host would. */
static void register_with_opensm(uint64_t id, const char *name, uint16_t pkey, int index)
{
	struct {
		uint8_t header[SA_HEADER_SIZE];
		struct kcma_service_rec record;
	} set = {
		.header = { 1, 3, 2, 2, [17] = 0x31, [51] = 0x1f, 0xff, 0xff, 0xff, 0xff },
		.record = { .id = htobe64(id), .pkey = htobe16(pkey), .lease = UINT32_MAX },
	};
	uint8_t *bytes = (uint8_t *)&set;
	char hex[2 * sizeof(set) + 1];

	strcpy((char *)set.record.name, name);
	EXPECT(inet_pton(AF_INET6, FAR_GID, set.record.gid));
	for (int i = 0; i < 64; i++)
		bytes[sizeof(set) - 64 + i] = index + i;
	for (size_t i = 0; i < sizeof(set); i++)
		sprintf(hex + 2 * i, "%02x", bytes[i]);
	fabric("inject %x 1 ffff %s", FAR_LID, hex);
	settle();
}

LOOKUP_CASE(services_of_opensm_by_id_and_by_name)
{
	struct records found;

	register_with_opensm(SERVICE_ID, "queue", 0xffff, 7);
	register_with_opensm(SERVICE_ID + 1, "other", 0xffff, 8);
	EXPECT(strstr(output_of("saquery -C vhca0 -P 1 SR"), "queue"));

	found = look_up(asker(), SERVICE_ID, NULL);
	EXPECT_EQ(found.total, 1);
	expect_record(found.at, 7, SERVICE_ID, "queue", FAR_GID);
	found = look_up(asker(), 0, "other");
	EXPECT_EQ(found.total, 1);
	expect_record(found.at, 8, SERVICE_ID + 1, "other", FAR_GID);
	EXPECT_EQ(look_up(asker(), SERVICE_ID, "queue").total, 1);
}

LOOKUP_CASE(services_of_opensm_in_many_segments)
{
	struct records found;
	uint64_t seen = 0;

	for (int i = 0; i < 40; i++)
		register_with_opensm(i + 1, "store", 0xffff, i);
	/* That port has only a limited member's key to ask with. */
	found = look_up(bound(channel(), RDMA_PS_TCP, TCP_GID(SECOND_PORT_GID, 0)), 0, "store");
	EXPECT_EQ(found.total, 40);
	for (int i = 0; i < 40; i++) {
		uint64_t id = be64toh(found.at[i].id);

		expect_record(&found.at[i], id - 1, id, "store", FAR_GID);
		seen |= 1ULL << (id - 1);
	}
	EXPECT_EQ(seen, (1ULL << 40) - 1);
}

LOOKUP_CASE(services_of_opensm_unknown_or_in_another_partition)
{
	struct end end = asker();

	register_with_opensm(100, "private", 0x8005, 0);
	ask(end, 0, "unknown");
	expect_error(end, ENODATA);
	ask(end, 0, "private");
	expect_error(end, ENODATA);
	EXPECT_EQ(look_up(bound(channel(), RDMA_PS_TCP, TCP_GID(FAR_GID, 0)), 0, "private").total, 1);
}
