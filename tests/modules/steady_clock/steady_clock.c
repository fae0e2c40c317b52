// SPDX-License-Identifier: GPL-2.0
/*
 * A clock that counts instructions skips idle time, so it would leap over every deadline while the
 * guest waits for the host's files. This makes the guest spin for them instead.
 */
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/uio.h>
#include <net/9p/9p.h>
#include <net/9p/client.h>
#include <net/9p/transport.h>

static int (*send_request)(struct p9_client *client, struct p9_req_t *request);

static int send_and_spin(struct p9_client *client, struct p9_req_t *request)
{
	int err = send_request(client, request);

	while (!err && READ_ONCE(request->status) < REQ_STATUS_RCVD) {
		cond_resched();
		cpu_relax();
	}
	return err;
}

/* The module stays until the guest ends. */
static int __init steady_clock_init(void)
{
	struct p9_trans_module *virtio = v9fs_get_trans_by_name("virtio");

	if (!virtio)
		return -ENODEV;
	send_request = virtio->request;
	virtio->request = send_and_spin;
	/* That one sleeps for its answer by itself. */
	virtio->zc_request = NULL;
	return 0;
}
module_init(steady_clock_init);

MODULE_DESCRIPTION("Waits for the host's files without going idle");
MODULE_LICENSE("GPL");
