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

# One line for each case in a suite's KTAP, preceded by what it said if it failed.
report() {
	local line said='' planned=-1 ran=0

	while IFS= read -r line; do
		if [[ $line =~ ^\ {4}1\.\.([0-9]+)$ ]]; then
			planned=${BASH_REMATCH[1]} said=
		elif [[ $line =~ ^\ {4}((not )?ok)\ [0-9]+\ (.*) ]]; then
			[[ ${BASH_REMATCH[1]} == ok ]] || printf '%s' "$said"
			echo "${BASH_REMATCH[1]} ${BASH_REMATCH[3]}"
			ran=$((ran + 1)) said=
		else
			said+="# $line"$'\n'
		fi
	done <"$results/$1/results"
	check "$1 ran every case" equal "$ran" "$planned"
}

manual_matches_module() {
	diff <(awk -f "$TREE/tests/kunit/table.awk" "$TREE/Documentation/state-machine.md" | sort) \
		<(sed -n 's/^ *# table: //p' $results/kcma_state/results | sort)
}

require "a device with two addresses" host
require "the tests load" unshare --net insmod "$KMOD/kcma_kunit.ko"
for source in "$TREE"/tests/kunit/*_test.c; do
	source=${source##*/}
	report "kcma_${source%_test.c}"
done
busybox cat $results/kcma_*/results >"$OUT/ktap"
check "the manual's state table is the module's" manual_matches_module
check "no id is left" no_ids
check "the modules unload" rmmod kcma_kunit rdma_ucm rdma_cm
