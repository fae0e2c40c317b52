# SPDX-License-Identifier: GPL-2.0
#
# libkcma, its examples and the kcma command, on our modules and on stock's.
# run: kernel=6.12 modules=kcma
# run: kernel=6.1 modules=stock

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
			\"create_qp\", \"connect\", \"disconnect\"] and .[2].dev == \"$2\")" \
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
		exits 2 'FIELD=VALUE' kcma why 7174 && exits 0 'Exit status' kcma --help
}

exports_match_the_header() {
	diff <(grep -oE '\bkcma_[a-z_]+\(' "$TREE/shim/libkcma.h" | tr -d '(' | sort -u) \
		<(nm -D --defined-only "$BIN/libkcma.so.1" | sed -n 's/.* T \(.*\)@@KCMA_1.*/\1/p' | sort)
}

require devices both_devices
"$BIN/library"
check "the shared library exports what the header declares" exports_match_the_header
check "the examples move data over RoCE" examples_move_data "$ADDR6"
check "the examples move data over iWARP" examples_move_data "$IWARP4"
check "ping and listen over RoCE" ping_and_listen "$ADDR4" rxe0
check "ping and listen over iWARP" ping_and_listen "$IWARP4" siw0
check "bad usage" bad_usage

kcma listen 7102 >/dev/null &
listener=$!
require "a listener" await 30 listening 7102
if [[ $MODULES == stock ]]; then
	check "status says stock" exits 1 "rdma_cm: stock.*module rdma_ucm.*process kcma/$listener" \
		kcma status
	check "why says that it needs kcma" exits 3 "needs kcma's" kcma why
	check "ping gives the code" exits 1 'connect +FAILED.*reject code 8' kcma ping "$ADDR4" 7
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
		ids :7102
	check "why as JSON" json 'length == 1 and .[0].error == -110 and (.[0].advice | length > 0)' \
		why reason=peer_silent step=connect
	check "a filter that nothing passes" exits 1 '^\[\]$' kcma -j ids :7102 state=bound
	check "stats leaves out zeros" exits 0 $'no_route +1\n +no_listener +2\n' kcma stats
fi
kill $listener
