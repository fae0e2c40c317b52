# SPDX-License-Identifier: GPL-2.0
#
# NVMe over RDMA, with the target and the host in one guest.
# run: kernel=newest device=rxe
# run: kernel=oldest device=siw

. "$TREE/tests/lib/nvme.sh"

discovers() { nvme_to "$1" discover | grep $nqn; }

port_flap() { port_down 4 && await 30 controller_is connecting && port_up 4; }

# A graceful disconnect makes siw forget an RDMA Read that is in flight, and nvmet then waits for
# ever, whichever CM is loaded. So on siw the port flaps between writes.
io_across_port_flap() {
	port_down 4 && await 30 controller_is connecting || return
	verified_io "$disk" /dev/ram0 &
	port_up 4 && wait $!
}

# Removing the device deletes the controller, which fails the write in flight.
unplug() { unplug_under_writes "$disk" && { stop_writer; holds_acknowledged /dev/ram0; }; }

# The target's listener went with the device.
replug() { soft_link && port_down 4 && port_up 4 && connect "$ADDR4"; }

require "device" soft_device
[[ $DEVICE != siw ]] || require "scheduler" servers_run_on
require "target" nvme_target
require "IPv4 port" add_port 4 "$ADDR4"
require "IPv6 port" add_port 6 "$ADDR6"
check "discover" discovers "$ADDR4"

require "connect over IPv6" connect "$ADDR6"
check "I/O over IPv6" verified_io "$disk" /dev/ram0
check "disconnect" disconnect
port_down 6

require "connect over IPv4" connect "$ADDR4"
if [[ $DEVICE == siw ]]; then
	require "I/O outlasts a port flap" io_across_port_flap
else
	require "writes survive a port flap" survives "$disk" /dev/ram0 port_flap
fi
require "device removal loses no acknowledged write" unplug
require "connect on the new device" replug
check "I/O on the new device" verified_io "$disk" /dev/ram0
check "disconnect again" disconnect
port_down 4
