// SPDX-License-Identifier: GPL-2.0
/*
 * Stops a command in the middle by giving it a page whose fault is held, and races others against
 * it. The fault then ends either way: with a page, or with EFAULT.
 */
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include "torture.h"

#define PAGE 4096
/* The rival may rightly block until the fault ends. This only has to let it get that far. */
#define RIVAL_MS 150

struct race {
	struct end end;
	int other_fd;
	void *page;
	uint32_t reported;
	bool held_succeeded;
};

struct call {
	int (*run)(struct race *race);
	struct race *race;
	pthread_t thread;
	int result;
};

static void *run_call(void *argument)
{
	struct call *call = argument;

	call->result = call->run(call->race);
	return NULL;
}

/* Returns the rival's result. */
static int hold(struct race *race, int (*held)(struct race *), int (*rival)(struct race *),
		bool with_page)
{
	struct call calls[] = { { held, race, 0, 0 }, { rival, race, 0, 0 } };
	int faults = OK(SYS(syscall(SYS_userfaultfd, O_CLOEXEC)));
	struct uffdio_register area = { .range.len = PAGE, .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct uffd_msg fault;

	context(with_page ? "with a page" : "with EFAULT");
	race->page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	area.range.start = (uintptr_t)race->page;
	OK(SYS(ioctl(faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API })));
	OK(SYS(ioctl(faults, UFFDIO_REGISTER, &area)));

	EXPECT_EQ(pthread_create(&calls[0].thread, NULL, run_call, &calls[0]), 0);
	waiting_for(HERE, "the fault");
	OK(SYS(read(faults, &fault, sizeof(fault))));
	EXPECT_EQ(pthread_create(&calls[1].thread, NULL, run_call, &calls[1]), 0);
	usleep(RIVAL_MS * 1000);

	if (!with_page)
		OK(SYS(mprotect(race->page, PAGE, PROT_NONE)));
	close(faults);
	waiting_for(HERE, "both commands");
	EXPECT_EQ(pthread_join(calls[0].thread, NULL), 0);
	EXPECT_EQ(pthread_join(calls[1].thread, NULL), 0);
	/* A read holds no lock meanwhile, so the rival may have taken its event. */
	if (calls[0].result != -EAGAIN)
		expect_result(HERE, "the held command", calls[0].result, with_page ? 0 : EFAULT);
	race->held_succeeded = !calls[0].result;
	return calls[1].result;
}

static int get_event(struct race *race)
{
	return kcma_get_event(race->end.fd, race->page);
}

static int get_event_elsewhere(struct race *race)
{
	return kcma_get_event(race->end.fd, &(struct ucma_abi_event_resp){});
}

static int destroy(struct race *race)
{
	return kcma_destroy_id(race->end.fd, race->end.id, &race->reported);
}

static int migrate(struct race *race)
{
	return kcma_migrate_id(race->other_fd, race->end.id, race->end.fd, &race->reported);
}

static int create(struct race *race)
{
	return kcma_create_id(race->end.fd, 1, RDMA_PS_TCP, 0, race->page);
}

static int join(struct race *race)
{
	return kcma_join_mcast(race->end.fd, race->end.id, 1, ADDR("239.1.2.3", 0), 0, race->page);
}

static int leave(struct race *race)
{
	return kcma_leave_mcast(race->end.fd, 0, &race->reported);
}

static int query(struct race *race)
{
	return kcma_query_route(race->end.fd, race->end.id, race->page);
}

static int replug(struct race *race)
{
	unplug();
	plug();
	return 0;
}

/* A listener with one unread request. */
static struct race with_request(struct end *client)
{
	struct race race = { .other_fd = channel() };

	race.end = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 1);
	*client = connecting(channel(), RDMA_PS_TCP, ADDR(local4(), local_port(&race.end)));
	event_within(race.end.fd, -1);
	return race;
}

#define EITHER_WAY(with_page) for (int with_page = 0; with_page < 2; with_page++)

TEST(held_read_against_destroy, .only = BY_NAME | OURS)
{
	EITHER_WAY(with_page) {
		struct end client;
		struct race race = with_request(&client);
		struct ucma_abi_event_resp *event;

		OK(hold(&race, get_event, destroy, with_page));
		event = race.page;
		EXPECT_EQ(race.reported, race.held_succeeded);
		if (race.held_succeeded)
			OK(kcma_destroy_id(race.end.fd, event->id, NULL));
		EXPECT_EQ(next_event(client.fd).event, RDMA_CM_EVENT_REJECTED);
	}
}

TEST(held_read_against_migrate, .only = BY_NAME | OURS)
{
	EITHER_WAY(with_page) {
		struct end client;
		struct race race = with_request(&client);

		OK(hold(&race, get_event, migrate, with_page));
		EXPECT_EQ(race.reported, race.held_succeeded);
		EXPECT_NO_EVENT(race.end.fd);
		EXPECT_EQ(event_within(race.other_fd, 0), !race.held_succeeded);
		close(race.end.fd);
		close(race.other_fd);
		EXPECT_EQ(next_event(client.fd).event, RDMA_CM_EVENT_REJECTED);
	}
}

TEST(held_read_against_read, .only = BY_NAME | OURS)
{
	EITHER_WAY(with_page) {
		struct end client;
		struct race race = with_request(&client);
		int rival = hold(&race, get_event, get_event_elsewhere, with_page);
		int later = get_event_elsewhere(&race);

		EXPECT_EQ(race.held_succeeded + !rival + !later, 1);
		OK(destroy(&race));
		EXPECT_EQ(race.reported, 1);
		close(race.end.fd);
	}
}

/* The handle to come is easy to guess: it is the lowest that is free. */
TEST(held_create_against_destroy, .only = BY_NAME | OURS)
{
	EITHER_WAY(with_page) {
		struct race race = { .end = created(channel(), RDMA_PS_TCP) };
		int rival;

		OK(destroy(&race));
		rival = hold(&race, create, destroy, with_page);
		EXPECT_EQ(!rival + !destroy(&race), with_page);
	}
}

TEST(held_join_against_leave, .only = BY_NAME | OURS | ROCE)
{
	EITHER_WAY(with_page) {
		struct race race = { .end = bound(channel(), RDMA_PS_UDP, ADDR(local4(), 0)) };
		int rival = hold(&race, join, leave, with_page);

		EXPECT_EQ(leave(&race), with_page && rival ? 0 : -ENOENT);
		EXPECT_NO_EVENT(race.end.fd);
	}
}

TEST(held_join_against_destroy, .only = BY_NAME | OURS | ROCE)
{
	EITHER_WAY(with_page) {
		struct race race = { .end = bound(channel(), RDMA_PS_UDP, ADDR(local4(), 0)) };

		OK(hold(&race, join, destroy, with_page));
		EXPECT_ERR(leave(&race), ENOENT);
		EXPECT_NO_EVENT(race.end.fd);
	}
}

TEST(held_query_against_removal, .only = BY_NAME | OURS, .seconds = 240)
{
	struct race race;

	site_open();
	race.end = bound(channel(), RDMA_PS_TCP, &spare_home()->addr.sa);
	hold(&race, query, replug, true);
	EXPECT_EVENT(race.end.fd, DEVICE_REMOVAL, 0);
	EXPECT_ERR(query(&race), ENXIO);
}
