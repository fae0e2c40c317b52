// SPDX-License-Identifier: GPL-2.0
/* rdma_ucm's event queue, on files and contexts that have no id behind them. */
#include <kunit/test.h>

#include "../../ucma/ucma.h"

static void *queue_zalloc(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	return memory;
}

static struct ucma_file *queue_file(struct kunit *test)
{
	struct ucma_file *file = queue_zalloc(test, sizeof(*file));

	spin_lock_init(&file->lock);
	INIT_LIST_HEAD(&file->events);
	INIT_LIST_HEAD(&file->contexts);
	init_waitqueue_head(&file->readers);
	return file;
}

/* Without @file it is like the child of an unread request. */
static struct ucma_context *queue_context(struct kunit *test, struct ucma_file *file)
{
	struct ucma_context *ctx = queue_zalloc(test, sizeof(*ctx));

	mutex_init(&ctx->mutex);
	INIT_LIST_HEAD(&ctx->events);
	if (file)
		ucma_owner_adopt(file, ctx);
	return ctx;
}

/* An event is known by a letter, which travels as its status. */
static struct ucma_event *queue_event(struct kunit *test, struct ucma_context *ctx, char letter)
{
	struct ucma_event *event = ucma_event_alloc(ctx, 0, letter, NULL, 0, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, event);
	return event;
}

static void queue_add(struct kunit *test, struct ucma_context *ctx, struct ucma_group *group,
		      char letter)
{
	struct ucma_event *event = queue_event(test, ctx, letter);

	event->group = group;
	ucma_queue_add(event);
}

static struct ucma_context *queue_add_request(struct kunit *test, struct ucma_context *listener,
					      char letter)
{
	struct ucma_context *child = queue_context(test, NULL);
	struct ucma_event *event = queue_event(test, listener, letter);

	event->child = child;
	ucma_queue_add(event);
	return child;
}

/* Reads as many events as @expected has letters; @left must remain. */
static void queue_read(struct kunit *test, struct ucma_file *file, const char *expected, u32 left)
{
	struct ucma_event *event, *next;
	char letters[16] = "";
	size_t count = 0;

	spin_lock(&file->lock);
	list_for_each_entry_safe(event, next, &file->events, file_link) {
		if (!expected[count])
			break;
		letters[count++] = event->status;
		ucma_queue_consume(file, event);
		kfree(event);
	}
	spin_unlock(&file->lock);

	KUNIT_EXPECT_STREQ(test, letters, expected);
	KUNIT_EXPECT_EQ(test, list_count_nodes(&file->events), left);
	KUNIT_EXPECT_EQ(test, file->event_count, left);
}

static u32 queue_move(struct ucma_context *ctx, struct ucma_file *to)
{
	u32 reported;

	mutex_lock(&ctx->mutex);
	reported = ucma_owner_move(ctx, to);
	mutex_unlock(&ctx->mutex);
	return reported;
}

static void queue_is_first_in_first_out(struct kunit *test)
{
	struct ucma_file *file = queue_file(test);
	struct ucma_context *x = queue_context(test, file), *y = queue_context(test, file);

	queue_add(test, x, NULL, 'a');
	queue_add(test, y, NULL, 'B');
	queue_add(test, x, NULL, 'c');
	KUNIT_EXPECT_EQ(test, x->events_reported, 0);

	queue_read(test, file, "aB", 1);
	KUNIT_EXPECT_EQ(test, x->events_reported, 1);
	queue_add(test, y, NULL, 'D');
	queue_read(test, file, "cD", 0);
	KUNIT_EXPECT_EQ(test, x->events_reported, 2);
	KUNIT_EXPECT_EQ(test, y->events_reported, 2);
	KUNIT_EXPECT_TRUE(test, list_empty(&x->events));
}

static void queue_event_expands_with_zeros(struct kunit *test)
{
	struct rdma_ucm_event_resp *expected = queue_zalloc(test, sizeof(*expected));
	struct rdma_ucm_event_resp *resp = queue_zalloc(test, sizeof(*resp));
	struct ucma_context *ctx = queue_context(test, queue_file(test));
	struct ucma_event *event;

	ctx->cookie = 0x1122334455667788;
	ctx->handle = 7;
	event = ucma_event_alloc(ctx, RDMA_CM_EVENT_REJECTED, 28, "param", 5, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, event);
	event->ece.vendor_id = 0xabcdef;
	memset(resp, 0xee, sizeof(*resp));
	ucma_event_expand(event, resp);
	kfree(event);

	expected->uid = 0x1122334455667788;
	expected->id = 7;
	expected->event = RDMA_CM_EVENT_REJECTED;
	expected->status = 28;
	expected->ece.vendor_id = 0xabcdef;
	memcpy(&expected->param, "param", 5);
	KUNIT_EXPECT_MEMEQ(test, resp, expected, sizeof(*resp));
}

static void queue_request_counts_for_its_listener(struct kunit *test)
{
	struct ucma_file *file = queue_file(test);
	struct ucma_context *listener = queue_context(test, file);
	struct ucma_context *first = queue_add_request(test, listener, 'a');
	struct ucma_context *second = queue_add_request(test, listener, 'b');

	queue_add(test, listener, NULL, 'c');
	KUNIT_EXPECT_EQ(test, atomic_read(&listener->unread_requests), 2);

	queue_read(test, file, "a", 2);
	KUNIT_EXPECT_EQ(test, atomic_read(&listener->unread_requests), 1);
	KUNIT_EXPECT_PTR_EQ(test, first->file, file);
	KUNIT_EXPECT_NULL(test, second->file);

	queue_read(test, file, "bc", 0);
	KUNIT_EXPECT_EQ(test, atomic_read(&listener->unread_requests), 0);
	KUNIT_EXPECT_EQ(test, listener->events_reported, 3);
	KUNIT_EXPECT_EQ(test, first->events_reported, 0);
	KUNIT_EXPECT_EQ(test, list_count_nodes(&file->contexts), 3);
}

static void queue_move_takes_unread_events_along(struct kunit *test)
{
	struct ucma_file *from = queue_file(test), *to = queue_file(test);
	struct ucma_context *mover = queue_context(test, from), *child;
	struct ucma_context *stayer = queue_context(test, from), *native = queue_context(test, to);

	queue_add(test, mover, NULL, 'a');
	queue_add(test, mover, NULL, 'b');
	queue_add(test, stayer, NULL, 'S');
	child = queue_add_request(test, mover, 'c');
	queue_add(test, native, NULL, 'N');
	queue_read(test, from, "a", 3);

	KUNIT_EXPECT_EQ(test, queue_move(mover, to), 1);
	queue_add(test, mover, NULL, 'd');
	queue_read(test, from, "S", 0);
	queue_read(test, to, "Nbcd", 0);
	KUNIT_EXPECT_PTR_EQ(test, child->file, to);
	KUNIT_EXPECT_EQ(test, list_count_nodes(&from->contexts), 1);
	KUNIT_EXPECT_EQ(test, list_count_nodes(&to->contexts), 3);

	/* The count is cumulative, and the two files may be the same. */
	queue_add(test, mover, NULL, 'e');
	KUNIT_EXPECT_EQ(test, queue_move(mover, to), 4);
	queue_read(test, to, "e", 0);
}

static int queue_count_wake(struct wait_queue_entry *wait, unsigned int mode, int flags, void *key)
{
	++*(int *)wait->private;
	return 0;
}

static void queue_wakes_readers_on_arrival(struct kunit *test)
{
	struct ucma_file *from = queue_file(test), *to = queue_file(test);
	struct ucma_context *ctx = queue_context(test, from);
	struct wait_queue_entry wait;
	int wakes = 0;

	queue_add(test, ctx, NULL, 'a');
	init_waitqueue_func_entry(&wait, queue_count_wake);
	wait.private = &wakes;
	add_wait_queue(&to->readers, &wait);

	queue_move(ctx, to);
	KUNIT_EXPECT_EQ(test, wakes, 1);
	queue_add(test, ctx, NULL, 'b');
	KUNIT_EXPECT_EQ(test, wakes, 2);

	remove_wait_queue(&to->readers, &wait);
	queue_read(test, to, "ab", 0);
}

static void queue_evict_takes_only_its_own(struct kunit *test)
{
	struct ucma_file *file = queue_file(test);
	struct ucma_context *leaver = queue_context(test, file);
	struct ucma_context *stayer = queue_context(test, file);
	struct ucma_event *event, *next;
	struct ucma_context *child;
	LIST_HEAD(unread);

	queue_add(test, leaver, NULL, 'a');
	queue_add(test, stayer, NULL, 'S');
	child = queue_add_request(test, leaver, 'b');
	queue_add(test, stayer, NULL, 'T');
	queue_add(test, leaver, NULL, 'c');
	queue_read(test, file, "a", 4);

	mutex_lock(&leaver->mutex);
	ucma_owner_evict(leaver, &unread);
	mutex_unlock(&leaver->mutex);
	KUNIT_EXPECT_NULL(test, leaver->file);
	KUNIT_EXPECT_NULL(test, child->file);
	KUNIT_EXPECT_EQ(test, leaver->events_reported, 1);
	KUNIT_EXPECT_EQ(test, list_count_nodes(&file->contexts), 1);
	queue_read(test, file, "ST", 0);

	KUNIT_ASSERT_EQ(test, list_count_nodes(&unread), 2);
	event = list_first_entry(&unread, struct ucma_event, context_link);
	KUNIT_EXPECT_PTR_EQ(test, event->child, child);
	list_for_each_entry_safe(event, next, &unread, context_link)
		kfree(event);
}

static void queue_drop_group_takes_only_its_own(struct kunit *test)
{
	struct ucma_file *file = queue_file(test);
	struct ucma_context *ctx = queue_context(test, file);
	struct ucma_group left = { .context = ctx, .events = LIST_HEAD_INIT(left.events) };
	struct ucma_group kept = { .context = ctx, .events = LIST_HEAD_INIT(kept.events) };

	queue_add(test, ctx, &left, 'a');
	queue_add(test, ctx, &left, 'b');
	queue_add(test, ctx, &kept, 'K');
	queue_add(test, ctx, NULL, 'I');
	queue_add(test, ctx, &left, 'c');
	queue_read(test, file, "a", 4);

	mutex_lock(&ctx->mutex);
	KUNIT_EXPECT_EQ(test, ucma_queue_drop_group(&left), 1);
	mutex_unlock(&ctx->mutex);
	queue_read(test, file, "KI", 0);
	KUNIT_EXPECT_EQ(test, kept.events_reported, 1);
	KUNIT_EXPECT_EQ(test, ctx->events_reported, 3);
	KUNIT_EXPECT_TRUE(test, list_empty(&ctx->events));
}

static struct kunit_case queue_cases[] = {
	KUNIT_CASE(queue_is_first_in_first_out),
	KUNIT_CASE(queue_event_expands_with_zeros),
	KUNIT_CASE(queue_request_counts_for_its_listener),
	KUNIT_CASE(queue_move_takes_unread_events_along),
	KUNIT_CASE(queue_wakes_readers_on_arrival),
	KUNIT_CASE(queue_evict_takes_only_its_own),
	KUNIT_CASE(queue_drop_group_takes_only_its_own),
	{}
};

static struct kunit_suite queue_suite = {
	.name		= "kcma_queue",
	.test_cases	= queue_cases,
};

kunit_test_suite(queue_suite);
