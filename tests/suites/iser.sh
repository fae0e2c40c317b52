# SPDX-License-Identifier: GPL-2.0
#
# iSER. On iWARP its listener would collide with LIO's own TCP portal.
# run: kernel=oldest device=rxe

. "$TREE/tests/lib/iser.sh"

# While idle: with commands in flight LIO can warn, whichever CM is loaded.
target_restart() { echo 0 >$portal_group/enable && echo 1 >$portal_group/enable; }

require "device" soft_device
require "target" iser_target
require "login" iser_login
check "I/O" verified_io /dev/sda /dev/ram0
require "target restart" target_restart
check "the data is still there" holds_acknowledged /dev/sda
check "I/O after the restart" verified_io /dev/sda /dev/ram0
check "logout" iser_logout
portal_down
