# SPDX-License-Identifier: GPL-2.0
#
# Repeatable races under the sanitizers. STRIDE=1 tries every lock of every scene.

# shellcheck source=tests/torture/site.sh
. "$TREE/tests/torture/site.sh"
# shellcheck source=tests/torture/kernel.sh
. "$TREE/tests/torture/kernel.sh"

race() {
	load_peers && insmod "$KMOD/freeze.ko" text="$TEXT" || exit
	torture 'held_*' 'races_in_*'
	rmmod freeze peers || exit
	[[ $DEVICE == vhca ]] || torture unload_against_everything
}

# Workers belong on the CPU that gets frozen.
echo 1 >/sys/devices/virtual/workqueue/cpumask
on_each_device race
