# SPDX-License-Identifier: GPL-2.0
#
# The rig notices each of these faults, although the suite drops every status and ends well.
# run: modules=kcma ID_WAIT=0
#
# fails: ^not ok 2 crashes$
# fails: faulty passes crashes ended with status 1$
# fails: ^faulty announced 2 cases and reported 1$
# fails: faulty passes kills_its_runner ended with status 137$
# fails: faulty passes misspelt ended with status 1$
# fails: faulty kills_its_runner ended with status 137$
# fails: ^faulty has no case$
# fails: faulty misspelt ended with status 1$
# fails: ^a module announced 2 cases and reported 1$
# fails: ok - for want of a tool # SKIP$
# fails: ^half a linenot ok - is not hidden$
# fails: status 1 from: insmod /run/absent.ko$
# fails: status 127 from: chekc$
# fails: 3 ids are left

"$BIN/faulty"
"$BIN/faulty" passes crashes
faulty passes kills_its_runner
"$BIN/faulty" passes misspelt | cat
timeout 60 "$BIN/faulty" kills_its_runner >/dev/null
"$BIN/faulty" misspelt

printf '%s\n' "# Subtest: a module" 1..2 "ok 1 first"
echo "ok - for want of a tool # SKIP"
printf "half a line"
check "is not hidden" false
insmod /run/absent.ko
chekc

# Here, in a namespace that only a process holds, and in one that has a name too.
"$BIN/faulty" leaves_an_id
unshare --net "$BIN/faulty" leaves_an_id
ip netns add named
nsenter --net=/run/netns/named "$BIN/faulty" leaves_an_id
exit 0
