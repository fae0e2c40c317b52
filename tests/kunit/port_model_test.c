// SPDX-License-Identifier: GPL-2.0
/*
 * Real ids bind, resolve, listen and go at random in a range of a few ports. A
 * model that compares each with every other says which answers are right.
 */
#include <linux/prandom.h>

#include "fixture.h"

#define LOW_PORT	42000
#define PORT_COUNT	4
#define STEPS		600

/* The first is also "no destination"; the next two can be resolved. */
static const struct model_addr {
	const char *text;
	sa_family_t family;
	bool wildcard;
} model_addrs[] = {
	{ "0.0.0.0", AF_INET, true },
	{ HOST4, AF_INET },
	{ OTHER_HOST4, AF_INET },
	{ HOST6, AF_INET6 },
	{ "127.0.0.1", AF_INET, true },
	{ "::", AF_INET6, true },
	{ "ib:::", AF_IB, true },
};

struct model_id {
	struct rdma_cm_id *cm_id;	/* NULL in a free slot */
	const struct model_addr *src, *dst;
	u16 port, dst_port;
	bool reuseaddr, afonly, may_listen;
};

enum model_outcome {
	GOT_UNUSED, GOT_SHARED, GOT_NONE, BOUND, IN_USE, NOT_AVAILABLE, LISTENING, NOT_LISTENING,
	OUTCOME_COUNT
};

struct model {
	struct kunit *test;
	struct rnd_state dice;
	unsigned int step;
	u16 last_port;
	struct model_id ids[24];
	unsigned int outcomes[OUTCOME_COUNT];
};

static u32 model_roll(struct model *model, u32 sides)
{
	return prandom_u32_state(&model->dice) % sides;
}

static bool model_is_rival(const struct model_id *other, const struct model_id *id, u16 port)
{
	return other != id && other->cm_id && other->port == port;
}

static int model_conflict(const struct model_id *a, const struct model_id *b)
{
	if ((a->reuseaddr && b->reuseaddr) ||
	    (a->afonly && b->afonly && a->src->family != b->src->family))
		return 0;
	if (a->src->wildcard || b->src->wildcard)
		return -EADDRNOTAVAIL;
	return a->src == b->src ? -EADDRINUSE : 0;
}

/* With several conflicts, the errno of any one will do. */
static void model_judge_claim(struct model *model, const struct model_id *id, int err)
{
	bool conflicts = false, explained = false;

	for (int i = 0; i < ARRAY_SIZE(model->ids); i++) {
		const struct model_id *other = &model->ids[i];

		if (model_is_rival(other, id, id->port) && model_conflict(id, other)) {
			conflicts = true;
			explained |= model_conflict(id, other) == err;
		}
	}
	KUNIT_ASSERT_TRUE_MSG(model->test, conflicts ? explained : !err,
			      "step %u: %s port %u gave %d", model->step, id->src->text, id->port,
			      err);
}

static bool model_differ(const struct model_addr *a, const struct model_addr *b)
{
	return !a->wildcard && !b->wildcard && a != b;
}

static enum model_outcome model_offer(struct model *model, const struct model_id *id, u16 port)
{
	enum model_outcome outcome = GOT_UNUSED;

	if (port < LOW_PORT || port >= LOW_PORT + PORT_COUNT || port == model->last_port)
		return GOT_NONE;

	for (int i = 0; i < ARRAY_SIZE(model->ids); i++) {
		const struct model_id *other = &model->ids[i];

		if (!model_is_rival(other, id, port))
			continue;
		if (!model_differ(id->src, other->src) && !model_differ(id->dst, other->dst) &&
		    !(id->dst_port && other->dst_port && id->dst_port != other->dst_port))
			return GOT_NONE;
		outcome = GOT_SHARED;
	}
	return outcome;
}

static enum model_outcome model_judge_ephemeral(struct model *model, struct model_id *id, int err)
{
	enum model_outcome outcome;

	if (err) {
		KUNIT_ASSERT_EQ_MSG(model->test, err, -EADDRNOTAVAIL, "step %u", model->step);
		for (u16 port = LOW_PORT; port < LOW_PORT + PORT_COUNT; port++)
			KUNIT_ASSERT_EQ_MSG(model->test, model_offer(model, id, port), GOT_NONE,
					    "step %u: port %u would have done", model->step, port);
		return GOT_NONE;
	}

	id->port = fixture_port(id->cm_id);
	outcome = model_offer(model, id, id->port);
	KUNIT_ASSERT_NE_MSG(model->test, outcome, GOT_NONE, "step %u: port %u was not to be had",
			    model->step, id->port);
	model->last_port = id->port;
	return outcome;
}

static void model_destroy(struct model *model, struct model_id *id)
{
	fixture_destroy(model->test, id->cm_id);
	id->cm_id = NULL;
}

static void model_create(struct model *model, struct model_id *id)
{
	*id = (struct model_id){ .cm_id = fixture_id(model->test, &init_net, RDMA_PS_TCP) };
	id->may_listen = model_roll(model, 3);
	if (id->may_listen) {
		id->src = &model_addrs[model_roll(model, ARRAY_SIZE(model_addrs))];
		id->dst = &model_addrs[0];
	} else {
		id->src = &model_addrs[1 + model_roll(model, 2)];
		id->dst = &model_addrs[1 + model_roll(model, 2)];
		id->dst_port = 80 + model_roll(model, 2);
	}
	if (model_roll(model, 2))
		id->port = LOW_PORT + model_roll(model, PORT_COUNT);

	id->reuseaddr = model_roll(model, 2);
	KUNIT_ASSERT_EQ(model->test, rdma_set_reuseaddr(id->cm_id, id->reuseaddr), 0);
	id->afonly = id->src->family == AF_INET;
	if (model_roll(model, 2)) {
		id->afonly = model_roll(model, 2);
		KUNIT_ASSERT_EQ(model->test, rdma_set_afonly(id->cm_id, id->afonly), 0);
	}
}

static void model_bind(struct model *model, struct model_id *id)
{
	struct sockaddr *src = &fixture_addr(model->test, id->src->text, id->port)->sa;
	struct sockaddr *dst = &fixture_addr(model->test, id->dst->text, id->dst_port)->sa;
	int err = id->may_listen ? rdma_bind_addr(id->cm_id, src) :
				   rdma_resolve_addr(id->cm_id, src, dst, 1000);

	if (id->port) {
		model_judge_claim(model, id, err);
		model->outcomes[!err ? BOUND : err == -EADDRINUSE ? IN_USE : NOT_AVAILABLE]++;
	} else {
		model->outcomes[model_judge_ephemeral(model, id, err)]++;
	}
	if (err)
		model_destroy(model, id);
}

/* Only an id that bound with reuseaddr is checked again. */
static void model_listen(struct model *model, struct model_id *id)
{
	int err = rdma_listen(id->cm_id, 1);

	if (id->reuseaddr) {
		id->reuseaddr = false;
		model_judge_claim(model, id, err);
	} else {
		KUNIT_ASSERT_EQ_MSG(model->test, err, 0, "step %u", model->step);
	}
	id->reuseaddr = err;
	id->may_listen = err;
	model->outcomes[err ? NOT_LISTENING : LISTENING]++;
}

static void model_step(struct model *model)
{
	struct model_id *id = &model->ids[model_roll(model, ARRAY_SIZE(model->ids))];

	if (!id->cm_id) {
		model_create(model, id);
		model_bind(model, id);
	} else if (id->may_listen && model_roll(model, 2)) {
		model_listen(model, id);
	} else if (id->may_listen && !id->reuseaddr && model_roll(model, 2)) {
		KUNIT_ASSERT_EQ(model->test, rdma_set_reuseaddr(id->cm_id, 1), 0);
		id->reuseaddr = true;
	} else {
		model_destroy(model, id);
	}
}

/* The seed fixes the calls but not the ports that the module draws. */
static void port_model_agrees(struct kunit *test)
{
	struct model *model = kunit_kzalloc(test, sizeof(*model), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, model);
	model->test = test;
	fixture_port_range(test, LOW_PORT, PORT_COUNT);

	for (int seed = 1; seed <= 3; seed++) {
		prandom_seed_state(&model->dice, seed);
		for (int i = 0; i < STEPS; i++, model->step++)
			model_step(model);
		for (int i = 0; i < ARRAY_SIZE(model->ids); i++)
			if (model->ids[i].cm_id)
				model_destroy(model, &model->ids[i]);
	}

	for (int i = 0; i < OUTCOME_COUNT; i++) {
		kunit_info(test, "outcome %d: %u times\n", i, model->outcomes[i]);
		KUNIT_EXPECT_GT(test, model->outcomes[i], 0);
	}
}

static struct kunit_case port_model_cases[] = {
	KUNIT_CASE_SLOW(port_model_agrees),
	{}
};

static struct kunit_suite port_model_suite = {
	.name		= "kcma_port_model",
	.test_cases	= port_model_cases,
};

kunit_test_suite(port_model_suite);
