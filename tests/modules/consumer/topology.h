/* SPDX-License-Identifier: GPL-2.0 */
/* Addresses of the network that topology.sh builds. */
#ifndef TOPOLOGY_H
#define TOPOLOGY_H

/*
 * The two ends of a veth pair, each with an RDMA device. From a source bound to
 * one, the other is routed over the cable and needs a neighbour entry.
 */
#define LEFT		"198.51.100.1"
#define RIGHT		"198.51.100.2"
#define NOBODY		"198.51.100.9"		/* on that cable, and silent */
#define RIGHT_MAC	"02:00:00:00:01:02"
#define OTHER_MAC	"02:00:00:00:01:09"

#define PLAIN		"203.0.113.1"		/* no RDMA device */
#define SPARE		"203.0.113.17"		/* cases add and remove its device */
#define BOND		"203.0.113.33"		/* takes the MAC of its active port */
#define UNROUTED	"203.0.113.250"

/* Added by wider_topology. */
#define LEFT6		"2001:db8:1::1"
#define RIGHT6		"2001:db8:1::2"
#define STEADY		"203.0.113.49"		/* a bond that keeps its MAC */
#define LEFT_VLAN	"203.0.113.65"
#define RIGHT_VLAN	"203.0.113.66"
#define IN_VRF		"203.0.113.81"
#define VRF_PEER	"203.0.113.82"
#define GATEWAY		"198.51.100.8"		/* at OTHER_MAC */
#define DISTANT		"203.0.113.97"		/* behind GATEWAY */
#define DISTANT6	"2001:db8:9::1"

#define FAIL_OVER(bond)								\
	"cd /sys/class/net/" bond "/bonding; read -r now <active_slave; "	\
	"case $now in *a) echo " bond "b;; *) echo " bond "a;; esac >active_slave"

#endif
