# SPDX-License-Identifier: GPL-2.0
#
# What the kcma command can show only across a cable: a path that is too narrow.
# run-all: peer=kcma modules=kcma

narrow_path_fails() {
	not within 60 kcma ping -t 5s "$PEER4" 7200 >shown
	equal $? 0 && cat shown && grep '^send *FAILED' shown &&
		grep 'full-sized packets did not' shown
}

require "device" soft_device
if ((NODE == 1)); then
	require "the server is up" meet listening
	check "a full-sized message comes back" within 60 kcma ping -t 20s "$PEER4" 7200
	meet passed
	require "the server's cable drops large frames" meet narrowed
	check "ping fails, and names the MTU" narrow_path_fails
	meet failed
else
	kcma listen 7200 >/dev/null &
	require "listen" await 30 listening 7200
	meet listening && meet passed
	# Neither port's MTU changes, so no connection manager can know.
	require "narrow the path" tc qdisc add dev d0 root tbf rate 1gbit burst 700 limit 100000 \
		peakrate 2gbit mtu 700
	meet narrowed && meet failed
	kill $!
fi
