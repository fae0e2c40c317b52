# SPDX-License-Identifier: GPL-2.0
#
# The example programs of Debian's librdmacm.
# run: kernel=newest device=rxe
# run-all: device=siw

require "device" soft_device
. "$TREE/tests/lib/examples.sh"
next_port
check "cmtime" served "cmtime -b $ADDR4 -p $port -c 30" "cmtime -s $ADDR4 -p $port -c 30"
