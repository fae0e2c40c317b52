// SPDX-License-Identifier: GPL-2.0
/* The guest's addresses and devices, which tests/lib/torture.sh describes in variables. */
#include <fcntl.h>
#include <sched.h>
#include "torture.h"

#define MOST_ADDRESSES 32
#define MOST_QPS 64

struct homes {
	struct home list[MOST_ADDRESSES];
	unsigned int count;
};

static struct homes homes, odd, groups;
static struct ibv_qp *qps[MOST_QPS];
static unsigned int qps_made;

static int open_namespace(const char *name)
{
	char path[64] = "/proc/1/ns/net";

	if (name)
		snprintf(path, sizeof(path), "/run/netns/%s", name);
	return OK(SYS(open(path, O_RDONLY | O_CLOEXEC)));
}

/* Each word is ADDRESS or gid=GID, then perhaps @NAMESPACE. */
static void parse_homes(struct homes *into, const char *variable)
{
	char *words = strdup(getenv(variable) ?: ""), *rest;

	for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		const char *address = strsep(&word, "@");

		EXPECT(into->count < MOST_ADDRESSES);
		into->list[into->count++] = (struct home){
			.addr = strncmp(address, "gid=", 4) ? parse_address(address, 0) :
							      ib_address(address + 4, 0, 0),
			.net = open_namespace(word),
		};
	}
	EXPECT(into->count);
	free(words);
}

void site_open(void)
{
	parse_homes(&homes, "HOME_ADDRESSES");
	parse_homes(&odd, "ODD_ADDRESSES");
	parse_homes(&groups, "GROUP_ADDRESSES");
}

const struct home *some_home(void)
{
	return &homes.list[below(homes.count)];
}

const struct home *fixed_home(void)
{
	return &homes.list[0];
}

const struct home *spare_home(void)
{
	return &homes.list[homes.count - 1];
}

const struct home *calling_home(void)
{
	return &homes.list[1];
}

const struct home *home_near(const struct home *home)
{
	/* Two software devices of one host cannot reach each other. */
	if (!on_infiniband() && chance(95))
		return home;
	for (;;) {
		const struct home *other = some_home();

		if (other->addr.sa.sa_family == home->addr.sa.sa_family)
			return other;
	}
}

void enter(const struct home *home)
{
	if (on_infiniband())
		OK(SYS(setns(home->net, CLONE_NEWNET)));
}

union address wildcard_of(const union address *addr)
{
	if (addr->sa.sa_family == AF_IB)
		return ib_address("::", 0, 0);
	return (union address){ .storage.ss_family = addr->sa.sa_family };
}

union address odd_address(void)
{
	if (chance(5))
		return (union address){ .storage.ss_family = ONE_OF(AF_UNSPEC, AF_UNIX) };
	return odd.list[below(odd.count)].addr;
}

union address group_address(void)
{
	return groups.list[below(groups.count)].addr;
}

union address with_port(union address addr, enum rdma_port_space ps, uint16_t port)
{
	if (addr.sa.sa_family == AF_IB)
		addr.ib.sib_sid = htobe64((uint64_t)ps << 16 | port);
	else
		addr.in.sin_port = htons(port);
	return addr;
}

uint16_t address_size(const union address *addr)
{
	switch (addr->sa.sa_family) {
	case AF_UNSPEC:
		return 0;
	case AF_INET6:
		return sizeof(addr->in6);
	case AF_IB:
		return sizeof(addr->ib);
	default:
		return sizeof(addr->in);
	}
}

static void release_qp(struct ibv_qp **slot, struct ibv_qp *replacement)
{
	struct ibv_qp *qp = __atomic_exchange_n(slot, replacement, __ATOMIC_ACQ_REL);

	if (qp)
		EXPECT_EQ(ibv_destroy_qp(qp), 0);
}

/*
 * siw cannot be removed while it is open, so the device that is unplugged gets no QPs.
 * The id that leads to the other must not outlive this call: scenes end by counting ids.
 */
static struct ibv_qp *new_qp(void)
{
	static struct ibv_context *verbs;

	if (!verbs) {
		struct end end = bound(channel(), RDMA_PS_UDP, ADDR(local4(), 0));

		OK(kcma_open_verbs(end.fd, end.id, &verbs));
		close(end.fd);
	}
	return create_qp_on(verbs);
}

uint32_t new_qp_num(void)
{
	unsigned int serial = __atomic_fetch_add(&qps_made, 1, __ATOMIC_RELAXED);
	struct ibv_qp *qp;
	uint32_t number;

	/* ib_cm takes a number that it has just seen for a stale connection. */
	if (!on_siw())
		return 0x100 + serial % 0xffff00;
	qp = new_qp();
	number = qp->qp_num;
	give_turn();
	release_qp(&qps[serial % MOST_QPS], qp);
	take_turn();
	return number;
}

void release_qps(void)
{
	for (int i = 0; i < MOST_QPS; i++)
		release_qp(&qps[i], NULL);
	/* Each episode of a transcript stands alone. */
	if (transcribing())
		qps_made = 0;
}

static void run_at_home(const char *variable)
{
	enter(fixed_home());
	EXPECT_EQ(shell("%s", getenv(variable)), 0);
}

void unplug(void)
{
	run_at_home("UNPLUG");
}

void plug(void)
{
	run_at_home("PLUG");
}
