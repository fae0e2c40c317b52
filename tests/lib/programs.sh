# SPDX-License-Identifier: GPL-2.0
#
# Running a server and its client. Each command is one string, split at spaces.
# shellcheck disable=SC2086

port=7100

# A program that preempts rxe can hang up before the last message has been acknowledged.
politely=
[[ $KERNEL != debug ]] || politely="chrt --idle 0"

# Sets $port, so that no test meets what an earlier one left in time-wait.
next_port() { port=$((port + 1)); }

# preloading_on_siw [LIBRARY]: the start of a command. Set sends_first=1 if the server does.
preloading_on_siw() {
	[[ ! -d /sys/module/siw ]] || echo "env LD_PRELOAD=${sends_first:+$BIN/client_first}:${1-}"
}

# start_server COMMAND: sets $server once the program listens on $port. For
# programs that meet over TCP before they use the CM, set ready=tcp_listening.
start_server() {
	local preload

	preload=$(preloading_on_siw $BIN/unpreempted)
	timeout -k 5 $((90 * SLOWDOWN)) $politely $preload $1 >server.log 2>&1 &
	server=$!
	await 30 ${ready:-listening} $port
}

stop_server() { kill $server; wait $server; cat server.log; }

run_client() {
	local preload

	preload=$(preloading_on_siw)
	within 60 $politely $preload $1 >client.log 2>&1 || { cat client.log; false; }
}

# pair SERVER CLIENT: both must end well.
pair() {
	if start_server "$1" && run_client "$2"; then
		wait $server || { cat server.log; false; }
	else
		stop_server
		false
	fi
}

tcp_listening() { [[ $(ss -Hltn "sport = $1") ]]; }

# served SERVER CLIENT: for a server that never ends by itself.
served() {
	start_server "$1" && run_client "$2"
	local status=$?

	stop_server
	return $status
}

# pings ADDRESS [OPTION]: ten round trips, with the data verified.
pings() {
	local options="-a $1 -p $port -C 10 -S 1024 -V $2"

	pair "rping -s $options" "rping -c -v $options" && equal "$(grep -c 'ping data' client.log)" 10
}
