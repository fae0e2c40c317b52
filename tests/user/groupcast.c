// SPDX-License-Identifier: GPL-2.0
/*
 * A member of a multicast group, through librdmacm. It prints "joined", sends or
 * verifies a fixed series of datagrams, and stays a member until its input ends.
 *
 *   groupcast receive|send|send-only LOCAL GROUP
 */
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

#include <rdma/rdma_verbs.h>

#define DATAGRAMS 16
#define PAYLOAD 512

static struct datagram {
	struct ibv_grh header;
	unsigned char payload[PAYLOAD];
} datagrams[DATAGRAMS];

static unsigned char byte_at(int datagram, int offset)
{
	return datagram * 37 + offset * 11 + 1;
}

static struct sockaddr_in parse(const char *text)
{
	struct sockaddr_in address = { .sin_family = AF_INET };

	if (inet_pton(AF_INET, text, &address.sin_addr) != 1)
		errx(2, "not an IPv4 address: %s", text);
	return address;
}

static struct rdma_cm_id *bind_to(struct sockaddr_in local)
{
	struct ibv_qp_init_attr qp = {
		.qp_type = IBV_QPT_UD,
		.cap = { DATAGRAMS, DATAGRAMS, 1, 1 },
		.sq_sig_all = 1,
	};
	struct rdma_cm_id *id;

	if (rdma_create_id(NULL, &id, NULL, RDMA_PS_UDP) ||
	    rdma_bind_addr(id, (struct sockaddr *)&local) || rdma_create_qp(id, NULL, &qp))
		err(1, "bind");
	return id;
}

static void join(struct rdma_cm_id *id, struct sockaddr_in group, int send_only)
{
	struct rdma_cm_join_mc_attr_ex attr = {
		.comp_mask = RDMA_CM_JOIN_MC_ATTR_ADDRESS | RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS,
		.addr = (struct sockaddr *)&group,
		.join_flags = send_only ? RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER :
					  RDMA_MC_JOIN_FLAG_FULLMEMBER,
	};

	if (rdma_join_multicast_ex(id, &attr, NULL))
		err(1, "join");
	puts("joined");
}

static void send_all(struct rdma_cm_id *id, struct ibv_mr *mr)
{
	struct rdma_ud_param *group = &id->event->param.ud;
	struct ibv_ah *ah = ibv_create_ah(id->pd, &group->ah_attr);
	struct ibv_wc wc;

	if (!ah)
		err(1, "address handle");
	for (int n = 0; n < DATAGRAMS; n++) {
		unsigned char *payload = datagrams[n].payload;

		for (int i = 0; i < PAYLOAD; i++)
			payload[i] = byte_at(n, i);
		if (rdma_post_ud_send(id, NULL, payload, PAYLOAD, mr, 0, ah, group->qp_num) ||
		    rdma_get_send_comp(id, &wc) != 1 || wc.status)
			errx(1, "datagram %d was not sent", n);
	}
}

static void receive_all(struct rdma_cm_id *id)
{
	struct ibv_wc wc;

	for (int n = 0; n < DATAGRAMS; n++) {
		if (rdma_get_recv_comp(id, &wc) != 1 || wc.status ||
		    wc.byte_len != sizeof(*datagrams))
			errx(1, "datagram %d was not received", n);
		for (int i = 0; i < PAYLOAD; i++)
			if (datagrams[n].payload[i] != byte_at(n, i))
				errx(1, "datagram %d differs at byte %d", n, i);
	}
}

int main(int argc, char **argv)
{
	struct rdma_cm_id *id;
	struct ibv_mr *mr;

	if (argc != 4)
		errx(2, "usage: groupcast receive|send|send-only LOCAL GROUP");
	setlinebuf(stdout);
	id = bind_to(parse(argv[2]));
	mr = rdma_reg_msgs(id, datagrams, sizeof(datagrams));
	if (!mr)
		err(1, "register");
	if (!strcmp(argv[1], "receive")) {
		for (int n = 0; n < DATAGRAMS; n++)
			if (rdma_post_recv(id, NULL, &datagrams[n], sizeof(*datagrams), mr))
				err(1, "post");
		join(id, parse(argv[3]), 0);
		receive_all(id);
	} else {
		join(id, parse(argv[3]), !strcmp(argv[1], "send-only"));
		send_all(id, mr);
	}
	puts("done");
	while (getchar() != EOF)
		;
	return 0;
}
