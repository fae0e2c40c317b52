// SPDX-License-Identifier: GPL-2.0
/*
 * Fetches rows for /proc and netlink. A reader copies one row under a lock and
 * holds none until it asks for the next, so a slow one delays nobody.
 */
#include "core/netns.h"
#include "diag/reader.h"
#include "local/device.h"

static void cma_reader_copy_path(struct cma_record *row, const struct sa_path_rec *path)
{
	row->facts.mtu = max(ib_mtu_enum_to_int(path->mtu), 0);
	row->facts.peer_gid = path->dgid;
	row->id.has_path = true;
	row->id.gid = path->sgid;
	row->id.tos = path->traffic_class;
	row->id.sl = path->sl;
	if (sa_path_is_roce((struct sa_path_rec *)path))
		row->id.roce_version = path->rec_type == SA_PATH_REC_TYPE_ROCE_V1 ? 1 : 2;
}

static void cma_reader_copy_id(struct cma_record *row, struct cma_id *id)
{
	const atomic_t *unread = READ_ONCE(id->unread_requests);
	const struct sa_path_rec *path;

	memset(row, 0, sizeof(*row));
	row->kind = CMA_KIND_ID;
	cma_record_set_netns(row, cma_id_net(id));

	spin_lock_irq(&id->lock);
	cma_record_describe(row, id);
	row->why = id->why;
	row->id.state = id->state;
	row->id.created = id->created;
	row->id.state_changed = id->state_changed;
	row->id.qp_type = id->pub.qp_type;
	row->id.qp_num = READ_ONCE(id->qp_num);
	row->id.peer_qp_num = READ_ONCE(id->peer_qp_num);
	row->id.backlog = READ_ONCE(id->backlog);
	row->id.unread = unread ? atomic_read(unread) : 0;
	row->id.holds_removal = id->dev_port && READ_ONCE(id->dev_port->dev->closing);
	path = cma_settled_path(id);
	if (path)
		cma_reader_copy_path(row, path);
	spin_unlock_irq(&id->lock);
}

/* The namespace at the reader's index, or the next if that one has died. */
static struct cma_net *cma_reader_find_net(struct cma_reader *reader)
{
	unsigned long index = reader->index;
	struct cma_net *cnet;

	lockdep_assert_held(&cma_nets_mutex);
	cnet = index <= reader->last ? xa_find(&cma_nets, &index, reader->last, XA_PRESENT) : NULL;
	if (cnet && index != reader->index) {
		reader->index = index;
		reader->entered = false;
	}
	return cnet;
}

static void cma_reader_leave_net(struct cma_reader *reader)
{
	if (reader->net) {
		struct cma_net *cnet = cma_net(reader->net);

		spin_lock(&cnet->roster_lock);
		list_del(&reader->cursor.link);
		spin_unlock(&cnet->roster_lock);
		put_net(reader->net);
		reader->net = NULL;
	}
	reader->entered = false;
	reader->index++;
}

/* Returns false if no namespace is left. One that is dead or dying has no ids. */
static bool cma_reader_enter_roster(struct cma_reader *reader)
{
	struct cma_net *cnet;

	mutex_lock(&cma_nets_mutex);
	while ((cnet = cma_reader_find_net(reader)) && !(cnet->net && maybe_get_net(cnet->net)))
		reader->index++;
	mutex_unlock(&cma_nets_mutex);
	if (!cnet)
		return false;

	reader->net = cnet->net;
	spin_lock(&cnet->roster_lock);
	list_add(&reader->cursor.link, &cnet->roster);
	reader->remaining = cnet->id_count;
	spin_unlock(&cnet->roster_lock);
	return true;
}

static bool cma_reader_fetch_id(struct cma_reader *reader)
{
	struct cma_roster_entry *entry = &reader->cursor;
	struct cma_net *cnet = cma_net(reader->net);
	bool found = false;

	spin_lock(&cnet->roster_lock);
	list_for_each_entry_continue(entry, &cnet->roster, link) {
		if (entry->is_cursor)
			continue;
		cma_reader_copy_id(&reader->row, container_of(entry, struct cma_id, roster));
		list_move(&reader->cursor.link, &entry->link);
		found = true;
		break;
	}
	spin_unlock(&cnet->roster_lock);
	return found;
}

static bool cma_reader_next_id(struct cma_reader *reader)
{
	while (reader->net || cma_reader_enter_roster(reader)) {
		if (reader->remaining-- && cma_reader_fetch_id(reader))
			return true;
		cma_reader_leave_net(reader);
	}
	return false;
}

/* Each log begins with what it has lost. */
static bool cma_reader_fetch_logged(struct cma_reader *reader, struct cma_net *cnet)
{
	const struct cma_viewer *viewer = &reader->viewer;

	if (!reader->entered) {
		reader->entered = true;
		reader->position = 0;
		/* A failure that repeats meanwhile moves behind records that are new. */
		reader->remaining = 2 * cma_log_count(&cnet->log);
		if (cma_log_read_lost(&cnet->log, viewer->admin ? NULL : &viewer->uid,
				      &reader->row)) {
			reader->row.who.uid = viewer->uid;
			if (cnet->net)
				cma_record_set_netns(&reader->row, cnet->net);
			reader->row.netns.gone = !cnet->net;
			return true;
		}
	}
	return reader->remaining-- && cma_log_read(&cnet->log, &reader->position, &reader->row);
}

static bool cma_reader_next_logged(struct cma_reader *reader)
{
	struct cma_net *cnet;

	mutex_lock(&cma_nets_mutex);
	while ((cnet = cma_reader_find_net(reader)) && !cma_reader_fetch_logged(reader, cnet))
		cma_reader_leave_net(reader);
	mutex_unlock(&cma_nets_mutex);
	return cnet;
}

static bool cma_reader_wants_row(const struct cma_reader *reader)
{
	const struct cma_record *row = &reader->row;

	if (row->kind == CMA_KIND_ID)
		return true;
	return reader->kinds & BIT(row->kind) && cma_viewer_owns(&reader->viewer, row->who.uid) &&
	       (!reader->only_id || reader->only_id == row->who.number);
}

static void cma_reader_drop_row(struct cma_reader *reader)
{
	if (reader->has_row)
		put_pid(reader->row.who.pid);
	reader->has_row = false;
}

/* Replaces the row by the next that the viewer may see. Returns whether there is one. */
bool cma_reader_next(struct cma_reader *reader)
{
	do {
		cma_reader_drop_row(reader);
		cond_resched();
		if (reader->kinds == BIT(CMA_KIND_ID))
			reader->has_row = cma_reader_next_id(reader);
		else
			reader->has_row = cma_reader_next_logged(reader);
	} while (reader->has_row && !cma_reader_wants_row(reader));
	return reader->has_row;
}

/* Lets go of everything, so it also ends a walk. */
void cma_reader_rewind(struct cma_reader *reader)
{
	cma_reader_drop_row(reader);
	cma_reader_leave_net(reader);
	reader->index = reader->first;
}

/* @reader starts as zeros. A NULL @net stands for all. */
void cma_reader_setup(struct cma_reader *reader, const struct net *net)
{
	reader->first = net ? cma_net(net)->index : 0;
	reader->last = net ? reader->first : CMA_DEAD_NETS;
	reader->index = reader->first;
	reader->cursor.is_cursor = true;
}
