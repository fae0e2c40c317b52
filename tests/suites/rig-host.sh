# SPDX-License-Identifier: GPL-2.0
#
# Which runs the rig makes of a suite's lines, and what it refuses.
# run: host=1

mapfile -t kernels < <(grep -o '^[0-9.]*' "$TREE/tests/rig/kernels")
oldest=${kernels[0]} newest=${kernels[-1]}

printf '# %s\n' "run: kernel=oldest device=a" "run: kernel=debug device=a" \
	"run-all: since=$newest device=b" >s.sh

# lists RUNS ARGUMENT...
lists() { equal "$("$TREE/tests/run" --list SUITE=s.sh "${@:2}" | xargs)" "$1"; }

refuses() { not "$TREE/tests/run" --list "${@:2}" 2>said && grep "$1" said; }

everywhere=$(printf 's-%s-a ' "${kernels[@]}")
check "make test takes the run lines" lists "s-$oldest-a s-debug-a"
check "make test-all takes every kernel" lists "${everywhere}s-debug-a s-$newest-b" --all
check "a kernel picks from the whole matrix" lists "s-$newest-a s-$newest-b" KERNEL=newest
check "all is a kernel" lists "${everywhere% }" KERNEL=all DEVICE=a
check "a misspelt kernel is refused" refuses "no kernel 'newset'" SUITE=s.sh KERNEL=newset
check "a misspelt suite is refused" refuses "no suite 'abbi'" SUITE=abbi
check "every suite has a run" "$TREE/tests/run" --list --all
