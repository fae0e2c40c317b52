// SPDX-License-Identifier: GPL-2.0
/*
 * Plays each scene again and again, failing its first allocation, then its second, until none is
 * left to fail. failslab picks them by call stack, so those of workers and callbacks count too.
 */
#include "scene.h"

#define FAILSLAB "/sys/kernel/debug/failslab/"
/*
 * Our own allocations, and those of what we call directly. Deeper lie ib_cm's messages: when it
 * cannot make a DREQ it sends none, and the peer rightly hears nothing.
 */
#define STACK_DEPTH 6
#define MODULES_START 0xffffffffa0000000
#define MODULES_END 0xfffffffffeffffff
/* A scene that takes longer has lost an event. */
#define SCENE_SECONDS 120

static const char *const modules[] = { "rdma_cm", "rdma_ucm" };
static bool armed;

static bool fired(void)
{
	return armed && !read_number(FAILSLAB "times");
}

static bool never(void)
{
	return false;
}

static void aim_at(unsigned long start, unsigned long end)
{
	write_number(FAILSLAB "verbose", 0);
	write_number(FAILSLAB "ignore-gfp-wait", 0);
	write_number(FAILSLAB "stacktrace-depth", STACK_DEPTH);
	write_address(FAILSLAB "require-start", start);
	write_address(FAILSLAB "require-end", end);
}

static void arm_at(long count)
{
	write_number(FAILSLAB "interval", count);
	write_number(FAILSLAB "times", 1);
	write_number(FAILSLAB "probability", 100);
	armed = true;
}

/* Returns whether an allocation was failed. */
static bool disarm(void)
{
	bool was_fired;

	write_number(FAILSLAB "probability", 0);
	was_fired = fired();
	armed = false;
	return was_fired;
}

/*
 * failslab fails an allocation when its count is a multiple of "interval". The count can be
 * neither read nor reset, but after a failure it is known, so this causes one.
 */
static long known_count(void)
{
	long count = read_number(FAILSLAB "interval") + 1;
	uint32_t id;
	int fd = channel();

	arm_at(count);
	while (!fired())
		if (!kcma_create_id(fd, 1, RDMA_PS_TCP, 0, &id))
			OK(kcma_destroy_id(fd, id, NULL));
	disarm();
	close(fd);
	return count;
}

static bool knows_spare_device(void)
{
	struct end probe = created(channel(), RDMA_PS_TCP);
	int result = kcma_bind(probe.fd, probe.id, &spare_home()->addr.sa);

	close(probe.fd);
	return result != -ENODEV;
}

/* Returns how many allocations there were to fail. */
static unsigned int fail_in_turn(const struct scene *scene, const char *module)
{
	long count = known_count();
	unsigned int nth = 0;
	bool was_fired;

	do {
		context("%s, allocation %u of %s", scene->name, ++nth, module);
		alarm(SCENE_SECONDS);
		stage_set(scene);
		count += nth;
		arm_at(count);
		scene->play();
		was_fired = disarm();
		stage_clear();
		/* ib_core carries on without a client that cannot take a new device. */
		if (!knows_spare_device()) {
			unplug();
			plug();
		}
	} while (was_fired);
	return nth - 1;
}

static void fail_each(const struct scene *scene)
{
	unsigned long text[2 * ARRAY_SIZE(modules)];
	unsigned int failed = 0;

	site_open();
	/* The first QP needs an id, which is no part of the scene. */
	take_turn();
	new_qp_num();
	give_turn();
	stage.disturbed = fired;
	stage.may_miss_events = never;
	EXPECT_EQ(sscanf(getenv("TEXT") ?: "", "%lx,%lx,%lx,%lx", &text[0], &text[1], &text[2],
			 &text[3]), 4);
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
		aim_at(text[2 * i], text[2 * i + 1]);
		failed += fail_in_turn(scene, modules[i]);
	}
	printf("# %u allocations failed in turn\n", failed);
	EXPECT(failed);
}

#define FAULTS(name, transports)					\
	TEST(faults_in_##name, .only = BY_NAME | OURS | (transports))	\
	{								\
		fail_each(&name##_scene);				\
	}

FAULTS(connection, 0)
FAULTS(wildcard, 0)
FAULTS(datagram, ROCE)
FAULTS(multicast, ROCE)
FAULTS(silent_neighbour, 0)
FAULTS(router, INFINIBAND)
FAULTS(gated, INFINIBAND)
FAULTS(kernel, 0)
FAULTS(kernel_multicast, ROCE)
FAULTS(extras, 0)
FAULTS(namespace, 0)
FAULTS(replug, 0)

/* Starts and ends with both modules loaded. */
static unsigned int load_despite_faults(bool both)
{
	const char *module = both ? "rdma_cm" : "rdma_ucm";
	long count = known_count();
	unsigned int nth = 0;
	int result;

	OK(unload_module("rdma_ucm"));
	if (both)
		OK(unload_module("rdma_cm"));
	for (;;) {
		context("loading %s, allocation %u", module, ++nth);
		count += nth;
		arm_at(count);
		result = load_module(module);
		if (!disarm())
			break;
		if (!result)
			OK(unload_module(module));
	}
	OK(result);
	if (both)
		OK(load_module("rdma_ucm"));
	return nth - 1;
}

TEST(loading_despite_faults, .only = BY_NAME | OURS, .seconds = 3600)
{
	unsigned int failed;

	/* A module's address is not known before it loads, so here any module's code counts. */
	aim_at(MODULES_START, MODULES_END);
	failed = load_despite_faults(false) + load_despite_faults(true);
	printf("# %u allocations failed in turn\n", failed);
	EXPECT(failed);
	listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 0), 1);
}
