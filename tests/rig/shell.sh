# SPDX-License-Identifier: GPL-2.0
#
# `make shell`: a prompt on the guest's second serial port.

require "soft-RoCE and soft-iWARP" both_devices

cat >/run/bashrc <<'EOF'
. "$TREE/tests/lib/guest.sh"
PS1='guest:\w\$ '
cat <<END
Linux $RELEASE with the $MODULES modules. rxe0 has $ADDR4 and siw0 has $IWARP4.
The host's files are here, but changes stay in the guest. Ctrl-D leaves. Try:

  rping -s &
  rping -c -a $ADDR4 -C 3 -v
  rdma resource show cm_id

END
EOF
TERM=vt220 setsid -wc bash --rcfile /run/bashrc -i <>/dev/ttyS1 >&0 2>&0
exit 0
