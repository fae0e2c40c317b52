# SPDX-License-Identifier: GPL-2.0
#
# The KUnit suites of tests/kunit/, and the manual's state table against the module's.
# run: kernel=debug device=rxe timeout=600

results=/sys/kernel/debug/kunit

has_gid() { grep -qs "$1" /sys/class/infiniband/rxe0/ports/1/gids/?; }

# The addresses that tests/kunit/fixture.h names.
host() {
	soft_device rxe && ip address add 192.0.2.11/24 dev d0 && await 30 has_gid ffff:c000:020b
}

manual_matches_module() {
	diff <(awk -f "$TREE/tests/kunit/table.awk" "$TREE/Documentation/state-machine.md" | sort) \
		<(sed -n 's/^ *# table: //p' $results/kcma_state/results | sort)
}

require "a device with two addresses" host
require "the tests load" unshare --net insmod "$KMOD/kcma_kunit.ko"
for source in "$TREE"/tests/kunit/*_test.c; do
	source=${source##*/}
	grep -v '# table: ' "$results/kcma_${source%_test.c}/results" || echo "not ok - $source ran"
done
busybox cat $results/kcma_*/results >"$OUT/ktap"
check "the manual's state table is the module's" manual_matches_module
check "no id is left" no_ids
check "the modules unload" rmmod kcma_kunit rdma_ucm rdma_cm
