# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
---
name: kcma
protocol: genetlink
uapi-header: kcma/kcma_netlink.h
doc: |
  The ids, failures, ended connections and counters of the RDMA connection
  manager. An attribute that does not apply, or that the reader may not see, is
  left out. Later releases may add attributes and words.

attribute-sets:
  - name: record
    name-prefix: kcma-f-
    attributes:
      - name: pad
        type: pad
      - name: all-netns
        type: flag
        doc: In a request, every namespace, dead ones included. Needs CAP_NET_ADMIN in the initial one.
      - name: kind
        type: string
        doc: failure, end, or lost for a message that counts lost records. An id has none.
      - name: seq
        type: u64
        doc: Counts the namespace's records of this kind from 1. A repeat takes a new one.
      - name: time
        type: u64
        doc: Nanoseconds since the epoch; of the latest repeat.
      - name: id
        type: u64
        doc: The id's number. In a request for the log, only this id's records.
      - name: state
        type: string
        doc: The id's state.
      - name: age-ms
        type: u64
        doc: Since the id was created.
      - name: state-ms
        type: u64
        doc: Since its state last changed.
      - name: step
        type: string
        doc: What the id was doing. The words are in kcma.h.
      - name: reason
        type: string
        doc: Why it failed. The words are in kcma.h.
      - name: error
        type: s32
        doc: A negative errno, or a positive reject code.
      - name: ended-by
        type: string
        doc: local, peer or unknown.
      - name: how
        type: string
        doc: disconnect, destroy, exit, timeout, device_removal, reject or close.
      - name: signal
        type: u32
        doc: The signal that killed the process.
      - name: lived-ms
        type: u64
        doc: How long the connection was established.
      - name: kernel
        type: flag
        doc: The owner is a module.
      - name: uid
        type: u32
        doc: The owning user.
      - name: pid
        type: u32
        doc: The owning process.
      - name: owner
        type: string
        doc: The name of the process or module. Any bytes.
      - name: ps
        type: string
        doc: tcp, udp, ib, ipoib, sdp, or a number in decimal.
      - name: qp-type
        type: string
        doc: rc, uc, ud, xrc_ini, xrc_tgt, or a number in decimal.
      - name: src
        type: binary
        doc: The local address, as a sockaddr_in, sockaddr_in6 or sockaddr_ib.
      - name: dst
        type: binary
        doc: The remote address, likewise.
      - name: dev
        type: string
        doc: The RDMA device. Any bytes.
      - name: port
        type: u32
        doc: The device's port.
      - name: qpn
        type: u32
        doc: The local queue pair's number.
      - name: backlog
        type: string
        doc: UNREAD/MAX_UNREAD, as in /proc.
      - name: unread
        type: u32
        doc: A listener's requests that are queued and not yet read.
      - name: max-unread
        type: u32
        doc: Their limit.
      - name: holds-removal
        type: flag
        doc: The device is being removed, and waits for this id.
      - name: role
        type: string
        doc: client or server.
      - name: transport
        type: string
        doc: infiniband, roce or iwarp.
      - name: netdev
        type: string
        doc: The network interface. Any bytes.
      - name: next-hop
        type: binary
        doc: The address that the link layer was asked for, as a sockaddr.
      - name: group
        type: binary
        doc: The multicast group, as a sockaddr.
      - name: gid
        type: binary
        display-hint: ipv6
        doc: The path's local GID.
      - name: peer-gid
        type: binary
        display-hint: ipv6
        doc: The remote GID.
      - name: peer-lid
        type: u32
        doc: The remote LID.
      - name: peer-qpn
        type: u32
        doc: The remote queue pair's number.
      - name: pkey
        type: u32
        display-hint: hex
        doc: The partition key.
      - name: sa-status
        type: u32
        display-hint: hex
        doc: The status in the subnet administrator's answer.
      - name: mtu
        type: u32
        doc: The path's MTU in bytes.
      - name: port-mtu
        type: u32
        doc: The port's MTU in bytes.
      - name: tos
        type: u32
        doc: The path's traffic class.
      - name: sl
        type: u32
        doc: The path's service level.
      - name: roce-version
        type: u32
        doc: 1 or 2.
      - name: peer-reason
        type: string
        doc: The reason that the peer gave, or a number in decimal if it is unknown here.
      - name: holder
        type: u64
        doc: The id that has the port.
      - name: holder-kernel
        type: flag
        doc: It is a module's.
      - name: holder-uid
        type: u32
        doc: Its user.
      - name: holder-owner
        type: string
        doc: Its process or module. Any bytes.
      - name: step-ms
        type: u32
        doc: How long the step had taken.
      - name: count
        type: u64
        doc: How often the failure happened.
      - name: first-seq
        type: u64
        doc: The first of its repeats.
      - name: first-time
        type: u64
        doc: Its time.
      - name: netns
        type: u32
        doc: The namespace's inode number, which may be reused.
      - name: netns-cookie
        type: u64
        doc: The namespace's cookie, which is not.
      - name: netns-gone
        type: flag
        doc: The namespace is dead.
      - name: lost-failures
        type: u64
        doc: Failures that the log no longer has.
      - name: lost-ends
        type: u64
        doc: Ends that the log no longer has.
      - name: counter
        type: string
        doc: A name as in /proc/net/rdma_cm/stats.
      - name: value
        type: u64
        doc: Its value.

operations:
  name-prefix: kcma-nl-
  list:
    - name: id-get
      doc: Every live id, oldest first.
      attribute-set: record
      dump:
        request:
          attributes: [all-netns]
        reply:
          attributes:
            [id, step, reason, error, kernel, uid, pid, owner, ps, src, dst, dev, port, role,
             transport, netdev, peer-gid, peer-lid, pkey, mtu, netns, netns-cookie, state,
             age-ms, state-ms, qp-type, qpn, backlog, unread, max-unread, holds-removal, gid,
             peer-qpn, tos, sl, roce-version]
    - name: log-get
      doc: |
        For each namespace, what it has lost and then its records, oldest first.
        A record that repeats or whose namespace dies during the dump may come
        twice: its namespace, kind and first-seq (or seq) are then the same.
      attribute-set: record
      dump:
        request:
          attributes: [all-netns, id]
        reply:
          attributes:
            [kind, seq, time, id, step, reason, error, kernel, uid, pid, owner, ps, src, dst,
             dev, port, role, transport, netdev, peer-gid, peer-lid, pkey, mtu, netns,
             netns-cookie, netns-gone, ended-by, how, signal, lived-ms, next-hop, group,
             sa-status, port-mtu, peer-reason, holder, holder-kernel, holder-uid, holder-owner,
             step-ms, count, first-seq, first-time, lost-failures, lost-ends]
    - name: log-ntf
      doc: A new record or repeat, or how many were lost before they could be sent.
      notify: log-get
      mcgrp: monitor
    - name: stats-get
      doc: One message for each counter. With all-netns, the sums.
      attribute-set: record
      dump:
        request:
          attributes: [all-netns]
        reply:
          attributes: [counter, value]

# Both need CAP_NET_ADMIN. monitor-all is a copy of every namespace's monitor
# group, and is sent in the initial namespace only.
mcast-groups:
  list:
    - name: monitor
    - name: monitor-all
