# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154
#
# Who uses the loaded pair, and moving the idle kernel consumers out of the way.

consumers=()
declare -A load_parameters

# has_line LINE FILE...
has_line() { (($# > 1)) && grep -qsx "$@"; }

# why_busy CONSUMER: prints nothing if unloading it would lose nothing. Most hold
# a reference for each mount, session and listener, but some do not.
why_busy() {
	local ids

	case $1 in
	nvme_rdma)
		has_line rdma /sys/class/nvme/*/transport && echo "has a controller" && return ;;
	nvmet_rdma)
		has_line rdma "$CONFIGFS"/nvmet/ports/*/addr_trtype && echo "has a target port" && return ;;
	ib_srp)
		has_line ib_srp /sys/class/scsi_host/*/proc_name && echo "has a target" && return ;;
	rds_rdma)
		echo "always listens" && return ;;
	9pnet_rdma | ib_iser | ib_isert | ib_srpt | rpcrdma) ;;
	*)
		echo "is not known to be safe to unload" && return ;;
	esac
	if [[ $(<"/sys/module/$1/refcnt") != 0 ]]; then
		echo "has a mount, session, listener or target"
	elif ! ids=$(rdma resource show cm_id); then
		echo "may have connections: 'rdma resource' failed"
	elif [[ $ids == *"[$1]"* ]]; then
		echo "has a listener or a connection"
	elif ! modinfo -n "$1" &>/dev/null; then
		echo "has no file to be loaded from again"
	fi
}

loaded_consumers() {
	local path

	for path in /sys/module/rdma_cm/holders/*; do
		[[ $path == */rdma_ucm ]] || echo "${path##*/}"
	done
}

# Users choose process names, hence %q.
rdma_ucm_users() {
	local pid

	[[ $(whose rdma_ucm) && $(</sys/module/rdma_ucm/refcnt) != 0 ]] || return 0
	for pid in $(find /proc/[0-9]*/fd -lname '/*/rdma_cm' 2>/dev/null | cut -d/ -f3 | sort -nu)
	do
		printf '  process %d (%q)\n' "$pid" "$(<"/proc/$pid/comm")"
	done | grep . || echo "  an open file that no visible process holds"
}

# Each module that links to rdma_cm holds one reference, and each configfs directory two.
rdma_cm_users() {
	local holders=(/sys/module/rdma_cm/holders/*) directories=("$CONFIGFS"/rdma_cm/*/)
	local consumer reason

	[[ $(whose rdma_cm) ]] || return 0
	for consumer in $(loaded_consumers); do
		reason=$(why_busy "$consumer")
		[[ ! $reason ]] || echo "  module $consumer, which $reason"
	done
	(($(</sys/module/rdma_cm/refcnt) <= ${#holders[@]} + 2 * ${#directories[@]})) ||
		echo "  something else, such as an open file in $CONFIGFS/rdma_cm"
}

# What can be written later is, as some parameters are checked against each other.
note_consumers() {
	local consumer path

	for consumer in $(loaded_consumers); do
		consumers+=("$consumer")
		load_parameters[$consumer]=
		while IFS= read -r path; do
			load_parameters[$consumer]+=" ${path##*/}=$(<"$path")"
		done < <(find "/sys/module/$consumer/parameters" -type f ! -perm -200 2>/dev/null)
		consumer_settings "$consumer" >"$work/$consumer.settings"
	done
}

consumer_settings() {
	settings_in "/sys/module/$1/parameters"
	[[ $1 != rpcrdma ]] ||
		settings_in /proc/sys/sunrpc/rdma_* /proc/sys/sunrpc/svc_rdma/max_*
}

# Seconds have passed since the survey, so each is asked again.
unload_consumers() {
	local consumer reason

	for consumer in $(loaded_consumers); do
		reason=$(why_busy "$consumer")
		[[ ! $reason ]] || { say "$consumer $reason"; return 1; }
		[[ -v load_parameters[$consumer] ]] && rmmod "$consumer" || return
	done
}

load_consumers() {
	local consumer parameters status=0

	for consumer in "${consumers[@]}"; do
		[[ ! -d /sys/module/$consumer ]] || continue
		read -ra parameters <<<"${load_parameters[$consumer]}"
		modprobe --ignore-install "$consumer" "${parameters[@]}" &&
			write_settings <"$work/$consumer.settings" || status=1
	done
	return $status
}
