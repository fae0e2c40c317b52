# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154
#
# kcma check, before a switch and after it. The reports stay in $STATE.

readonly BEFORE=$STATE/check.before AFTER=$STATE/check.after

# run_check REPORT: a step's time-out is spent only if it fails, so it is generous.
run_check() { timeout -k 5 600 kcma check -t 10000 >"$1" 2>&1; }

passed_steps() { awk '$1 == "ok" { print $2, $3, $4 }' "$1" | sort; }

check_before() {
	mkdir -p "$STATE" && rm -f "$BEFORE" "$AFTER"
	[[ ! $checking || ! $(whose rdma_ucm) ]] || run_check "$BEFORE"
}

# With no report from before, any failure counts against the new modules.
check_after() {
	local status lost

	[[ $checking ]] || return 0
	run_check "$AFTER"
	status=$?
	if [[ -f $BEFORE ]]; then
		lost=$(comm -23 <(passed_steps "$BEFORE") <(passed_steps "$AFTER") | sed 's/^/  /')
		[[ ! $lost ]] || { say "these steps of 'kcma check' no longer pass:"$'\n'"$lost"; return 1; }
	elif ((status != 0 && status != 3)); then
		say "'kcma check' fails, and could not be run before"
		return 1
	fi
	case $status in
	0) echo "'kcma check' passes." ;;
	3) say "'kcma check' found no port to test; see $AFTER" ;;
	*) say "'kcma check' has failures, as it had before; see $AFTER" ;;
	esac
}
