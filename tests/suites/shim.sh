# SPDX-License-Identifier: GPL-2.0
#
# libkcma, its examples and the kcma command, on our modules and on stock's.
# run: kernel=6.12 modules=kcma
# run: kernel=oldest modules=stock

. "$TREE/tests/lib/nfs.sh"

# exits STATUS REGEX COMMAND...: the regular expression is matched with both outputs.
exits() {
	local text status

	text=$(within 60 "${@:3}" 2>&1)
	status=$?
	echo "$text"
	equal $status "$1" && [[ $text =~ $2 ]]
}

# json FILTER ARGUMENT...: whether jq finds the filter true of kcma's output.
json() { within 60 kcma --json "${@:2}" | tee /dev/stderr | jq -es ".[0] | $1"; }

# siw misses data that arrives while it is still accepting, so the client must not preempt that.
examples_move_data() {
	within 60 chrt --fifo 1 kcma-example-server "$1" 7100 &
	await 30 listening 7100 && exits 0 '^HELLO, WORLD$' kcma-example-client "$1" 7100 \
		'Hello, world' && wait $!
}

# ping_and_listen ADDRESS DEVICE
ping_and_listen() {
	within 60 kcma --json listen --count 1 "$1" 7101 >events &
	await 30 listening 7101 &&
		json ".ok and (.steps | map(.step) == [\"resolve_addr\", \"resolve_route\",
			\"create_qp\", \"connect\", \"disconnect\"] and .[2].dev == \"$2\") and
			.send.bytes == 16384" \
			ping --timeout 30000 "$1" 7101 && wait $! &&
		jq -es 'map(.event) == ["LISTENING", "CONNECT_REQUEST", "ESTABLISHED", "DISCONNECTED"]' \
			events
}

bad_usage() {
	exits 2 '^Usage' kcma && exits 2 'no command' kcma frob &&
		exits 2 'usage: kcma ping' kcma ping "$ADDR4" &&
		exits 2 'port must be' kcma ping "$ADDR4" 65536 &&
		exits 2 'time-out must be' kcma ping -t -1 "$ADDR4" 1 &&
		exits 2 'does not take --timeout' kcma ids -t 1 &&
		exits 2 'FIELD=VALUE' kcma why 7174 && exits 0 'Exit status' kcma --help &&
		exits 0 'Exit status' kcma help && exits 2 'such as 3s' kcma ping -t 3x "$ADDR4" 1
}

# ping_passes ARGUMENT...
ping_passes() { exits 0 'send +ok.*disconnect +ok' kcma ping -t 30s "$@"; }

ping_takes_what_is_printed() {
	ping_passes "$ADDR4:7102" && ping_passes "[${ADDR6^^}]:7102" &&
		ping_passes "[$ADDR6]" 7102 &&
		ping_passes -s d0 "$ADDR4" kcma-test &&
		exits 0 '2 of 2 passed; connect min/mean/max' kcma ping -c 2 -t 0.5min "$ADDR4" 7102
}

# Whichever address comes first, one of the two names has to go on to its second.
ping_tries_each_address() {
	printf '%s\n' "$ADDR6 six" "192.0.2.3 six" "2001:db8::3 four" "$ADDR4 four" >/etc/hosts
	echo multi on >/etc/host.conf
	ip address add 192.0.2.3/24 dev d0 && ip address add 2001:db8::3/64 dev d0 nodad || return
	within 60 kcma listen -c 1 "[$ADDR6]:7103" &
	within 60 kcma listen -c 1 "$ADDR4:7103" &
	await 30 has_id "$ADDR4:7103" && await 30 has_id "$ADDR6]?:7103" &&
		{ kcma -j ping -t 30s six 7103 && kcma -j ping -t 30s four 7103; } | tee /dev/stderr |
		jq -es 'all(.ok) and length == 2 and any(.attempts | length == 2)'
	equal $? 0 && ip address delete 192.0.2.3/24 dev d0 && ip address delete 2001:db8::3/64 dev d0
}

ping_shows_private_data() {
	within 60 "$BIN/refuser" "$ADDR4" 7104 'bad token' &
	await 30 listening 7104 &&
		exits 1 'Private data: 62616420746f6b656e.*"bad token".*reject code 28' \
			kcma ping -t 30s "$ADDR4" 7104 && wait $!
}

uverbs_file_is_missed() {
	mv /dev/infiniband/uverbs{0,1} /dev &&
		exits "$1" 'uverbs0: No such file.*No program can' kcma status &&
		exits 1 'create_qp +FAILED.* dev=rxe0.*uverbs0: No such file' kcma ping "$ADDR4" 7102
	equal $? 0 && mv /dev/uverbs{0,1} /dev/infiniband
}

uverbs_file_is_unreadable() {
	local as_nobody=(setpriv --reuid nobody /run/kcma)

	cp "$BIN/kcma" /run && chmod 666 /dev/infiniband/rdma_cm && chmod 600 /dev/infiniband/uverbs? &&
		exits 3 'uverbs0: Permission denied' "${as_nobody[@]}" status &&
		exits 1 'create_qp +FAILED.*uverbs0: Permission denied' \
			"${as_nobody[@]}" ping "$ADDR4" 7102
}

ping_leaves_nfsd_no_failure() {
	nfs_exports && start_nfsd &&
		exits 0 'connect +ok.*disconnect +ok' kcma ping -t 30s "$ADDR4" 20049 &&
		await 30 kcma log owner=rpcrdma ended_by=peer &&
		await 30 not kcma ids owner=rpcrdma role=server && not kcma why :20049
	equal $? 0 && stop_nfsd
}

exports_match_the_header() {
	diff <(grep -oE '\bkcma_[a-z_]+\(' "$TREE/shim/libkcma.h" | tr -d '(' | sort -u) \
		<(nm -D --defined-only "$BIN/libkcma.so.1" | sed -n 's/.* T \(.*\)@@KCMA_1.*/\1/p' | sort)
}

require devices both_devices
require scheduler servers_run_on
"$BIN/library"
check "the shared library exports what the header declares" exports_match_the_header
check "the examples move data over RoCE" examples_move_data "$ADDR6"
check "the examples move data over iWARP" examples_move_data "$IWARP4"
check "ping and listen over RoCE" ping_and_listen "$ADDR4" rxe0
check "ping and listen over iWARP" ping_and_listen "$IWARP4" siw0
check "bad usage" bad_usage

kcma listen 7102 >listened &
listener=$!
echo 'kcma-test 7102/tcp' >>/etc/services
require "a listener for each IP version" \
	await 30 grep -E '^20[-0-9T:.+]* LISTENING +\[::\]:7102' listened
check "ping takes addresses as they are printed" ping_takes_what_is_printed
check "the same listener serves iWARP" ping_passes "$IWARP4" 7102
check "ping shows a reject's private data" ping_shows_private_data
check "ping tries each address of a name" ping_tries_each_address
check "listen says which bind failed" exits 1 "LISTEN_FAILED +0.0.0.0:7102.*EADDR" kcma listen 7102
if [[ $MODULES == stock ]]; then
	check "status says stock" exits 1 "rdma_cm: stock.*module rdma_ucm.*process kcma/$listener" \
		kcma status
	check "why says that it needs kcma" exits 3 "needs kcma's" kcma why
	check "metrics says stock" exits 0 'kcma_loaded 0' kcma metrics
	check "a missing uverbs file is named" uverbs_file_is_missed 1
	check "ping names the code" exits 1 'connect +FAILED.*reject code 8: invalid service ID' \
		kcma ping "$ADDR4" 7
	check "ping gives up" exits 1 'connect +FAILED.*ETIMEDOUT' kcma ping -t 100 192.0.2.99 7
else
	check "status says kcma" exits 0 "rdma_cm: kcma.*rdma_ucm: kcma.*process kcma/$listener" \
		kcma status
	check "ping gives the path and the reason" exits 1 \
		"sgid=::ffff:$ADDR4 .*mtu=1024.*dev=rxe0.*connect +FAILED.*no_listener: .*Next: " \
		kcma ping "$ADDR4" 7
	check "ping stops at the step that fails" json \
		'(.ok | not) and (.steps | length == 1 and .[0].reason == "no_route")' ping 10.9.9.9 7
	check "ping gives up" exits 1 'connect +FAILED.*peer_silent' kcma ping -t 100 192.0.2.99 7
	check "the example client explains itself" exits 1 'Nothing listens' \
		kcma-example-client "$ADDR4" 7 text
	check "ids as JSON" json "length == 1 and .[0].pid == $listener and .[0].state == \"listen\"" \
		ids local=0.0.0.0:7102
	check "why as JSON" json 'length == 1 and .[0].error == -110 and (.[0].advice | length > 0)' \
		why reason=peer_silent step=connect
	check "a filter that nothing passes" exits 1 '^\[\]$' kcma -j ids :7102 state=bound
	check "stats leaves out zeros" exits 0 $'no_route +1\n +no_listener +2\n' kcma stats
	check "ping has its id's whole record" json \
		'.steps[-1] | .transport == "roce" and .netdev == "d0" and .dst_port == 7' \
		ping "$ADDR4" 7
	check "a missing uverbs file is named" uverbs_file_is_missed 3
	check "an unreadable uverbs file is named" uverbs_file_is_unreadable
	check "ping passes against an NFS server, which records no failure" ping_leaves_nfsd_no_failure
fi
kill $listener
wait $listener
rmmod rdma_ucm
check "status fails without rdma_ucm" exits "$([[ $MODULES == stock ]] && echo 1 || echo 3)" \
	"No program can connect.*modprobe rdma_ucm" kcma status
modprobe rdma_ucm
