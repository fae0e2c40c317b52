# SPDX-License-Identifier: GPL-2.0
#
# A clock that skips idle time does not skip a wait for the host's files.
# run: kernel=6.12 icount=1 modules=kcma

idle_seconds() { local idle; read -r _ idle </proc/uptime && echo "${idle%.*}"; }

# never_idle COMMAND...: a second may begin meanwhile.
never_idle() {
	local before

	before=$(idle_seconds) && "$@" && equal $((($(idle_seconds) - before) / 2)) 0
}

reads() { cat "$TREE"/cma/*/*.c >/dev/null; }
writes() { for _ in {1..200}; do echo line >>"$OUT/lines" || return; done; }

check "reading takes no idle time" never_idle reads
check "writing takes no idle time" never_idle writes
