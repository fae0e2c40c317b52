# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154
#
# The settings that unloading would lose. A list of them has a line for each: its
# file, a tab, and its value.

readonly PARKED=$STATE/parked
namespaces=()
kept_directories=()

# settings_in PATH...: in the network namespace $namespace, if that is set.
settings_in() {
	(($#)) || return 0
	${namespace:+nsenter --net="$namespace"} \
		find "$@" -type f -perm -600 -exec grep -HZsm1 '' {} + 2>/dev/null | tr '\0' '\t'
}

# read_settings ARRAY: from standard input.
read_settings() {
	local -n into=$1
	local path value

	while IFS=$'\t' read -r path value; do
		# shellcheck disable=SC2034
		into["$path"]=$value
	done
}

# Writes those on standard input that differ. One may be valid only once another is set.
write_settings() {
	local -A left=()
	local path pass

	read_settings left
	for ((pass = ${#left[@]}; pass && ${#left[@]}; pass--)); do
		for path in "${!left[@]}"; do
			{ [[ $(<"$path") == "${left[$path]}" ]] || echo "${left[$path]}" >"$path"; } \
				2>/dev/null && unset 'left[$path]'
		done
	done
	for path in "${!left[@]}"; do
		say "could not set $path to ${left[$path]}"
	done
	((!${#left[@]}))
}

# The sysctls

# Held open, as a process may exit. The host's own is not among them.
open_namespaces() {
	local -A seen=([$(stat -Lc %i /proc/self/ns/net)]=1)
	local inode path fd mounted

	ulimit -n hard
	mapfile -t mounted < <(findmnt -rnt nsfs -o FSROOT,TARGET | sed -n 's/^net:[^ ]* //p')
	while read -r inode path; do
		[[ ! ${seen[$inode]-} ]] || continue
		{ exec {fd}<"$path"; } 2>/dev/null || continue
		seen[$inode]=1
		namespaces+=("/proc/$$/fd/$fd")
	done < <(stat -Lc '%i %n' "${mounted[@]@E}" /proc/[0-9]*/ns/net 2>/dev/null)
}

# defaults_of MODULE: host/load recorded kcma's. Those of stock and of the first
# release are fixed. Of a module that came by insmod, every value counts as set.
defaults_of() {
	if [[ -f $STATE/$1.ko ]] && is_loaded "$1" "$STATE/$1.ko"; then
		cat "$STATE/$1.defaults"
	elif [[ $(whose "$1") == stock ]] || grep -qsx kcma-0.1.0 "/sys/module/$1/version"; then
		printf '/proc/sys/net/%s\t%s\n' rdma_ucm/max_backlog 1024 \
			rdma_ucm/max_ids_per_user 262144 rdma_ucm/max_events_per_file 1048576 \
			rdma_cm/connect_timeout_ms 0 rdma_cm/connect_retries 15 \
			rdma_cm/reserve_tcp_ports 0
	fi
}

# note_sysctls MODULE: all of them, and those that somebody has changed.
note_sysctls() {
	local namespace=

	settings_in "/proc/sys/net/$1" >"$work/$1.all"
	defaults_of "$1" >"$work/$1.defaults"
	grep -vxFf "$work/$1.defaults" "$work/$1.all" >"$work/$1.changed"
	for namespace in "${namespaces[@]}"; do
		settings_in "/proc/sys/net/$1" >"$work/$1.${namespace##*/}"
	done
}

# only_if TEST: filters settings by their files.
only_if() {
	local path value

	while IFS=$'\t' read -r path value; do
		! test "$@" "$path" || printf '%s\t%s\n' "$path" "$value"
	done
}

# What stock had no place for comes back, unless sysctl.d has set it since.
parked_sysctls() {
	local -A defaults before
	local path value

	[[ -f $PARKED ]] || return 0
	read_settings defaults < <(defaults_of "$1")
	read_settings before <"$work/$1.all"
	while IFS=$'\t' read -r path value; do
		[[ $path != */$1/* || ! -e $path || ${before[$path]-} ||
		   $(<"$path") != "${defaults[$path]-}" ]] || printf '%s\t%s\n' "$path" "$value"
	done <"$PARKED"
}

# A namespace follows the host, as a new one would, except where it differed before.
restore_namespace() {
	local -A host_before host_now own defaults_before now
	local path value

	read_settings host_before <"$work/$1.all"
	read_settings host_now < <(namespace='' settings_in "/proc/sys/net/$1")
	read_settings own <"$work/$1.${namespace##*/}"
	read_settings defaults_before <"$work/$1.defaults"
	read_settings now < <(settings_in "/proc/sys/net/$1")
	for path in "${!now[@]}"; do
		value=${own[$path]-}
		if [[ ! $value || ($2 == changed && $value == "${host_before[$path]-}") ]]; then
			value=${host_now[$path]}
		elif [[ $2 == changed && $value == "${defaults_before[$path]-}" ]]; then
			continue
		fi
		[[ $value == "${now[$path]}" ]] ||
			nsenter --net="$namespace" tee "$path" <<<"$value" >/dev/null || return
	done
}

# restore_sysctls MODULE changed|all
restore_sysctls() {
	local namespace=

	{ parked_sysctls "$1" && only_if -e <"$work/$1.$2"; } | write_settings || return
	[[ $1 == rdma_cm && $(whose rdma_cm) == kcma ]] || return 0
	for namespace in "${namespaces[@]}"; do
		restore_namespace "$1" "$2" || return
	done
}

# Keeps, until the next boot, the changed sysctls that the loaded modules do not have.
park_sysctls() {
	local path value

	cat "$work"/rdma_{cm,ucm}.changed | only_if ! -e >"$work/parked"
	while IFS=$'\t' read -r path value; do
		path=${path#/proc/sys/}
		echo "These modules have no ${path//\//.}; $value is kept for kcma's return."
	done <"$work/parked"
	[[ ! -f $PARKED ]] || only_if ! -e <"$PARKED" >>"$work/parked"
	mkdir -p "$STATE" && cp "$work/parked" "$PARKED"
}

# The ports' defaults in configfs. They outlive the directory that shows them.

rdma_devices() {
	local namespace

	{
		rdma dev show
		if [[ $(rdma system show) == *exclusive* ]]; then
			for namespace in "${namespaces[@]}"; do
				nsenter --net="$namespace" rdma dev show
			done
		fi
	} | sed -n 's/^[0-9]*: \(.*\): node_type .*/\1/p'
}

# with_directory DEVICE COMMAND...
with_directory() {
	local path=$CONFIGFS/rdma_cm/$1 status

	if [[ -d $path ]]; then
		"${@:2}"
	else
		mkdir "$path" || return
		"${@:2}"
		status=$?
		rmdir "$path" && return $status
	fi
}

note_ports() {
	local device

	kept_directories=("$CONFIGFS"/rdma_cm/*/)
	mkdir "$work/ports"
	[[ -d $CONFIGFS/rdma_cm ]] || return 0
	while IFS= read -r device; do
		with_directory "$device" settings_in "$CONFIGFS/rdma_cm/$device" \
			>"$work/ports/$device" || return
	done < <(rdma_devices)
}

remove_directories() {
	local directories=("$CONFIGFS"/rdma_cm/*/)

	((!${#directories[@]})) || rmdir "${directories[@]}"
}

restore_ports() {
	local list device path

	for list in "$work"/ports/*; do
		device=${list##*/}
		for path in "${kept_directories[@]}"; do
			[[ $path != */"$device"/ ]] || mkdir -p "$path" || return
		done
		with_directory "$device" write_settings <"$list" || return
	done
}

print_carried_settings() {
	cat "$work"/rdma_{cm,ucm}.changed "$work"/ports/* |
		sed -e 's|^/proc/sys/net/\([^/]*\)/|net.\1.|' -e "s|^$CONFIGFS/rdma_cm/||" \
			-e 's/\t/ = /' -e 's/[^ -~]/?/g' -e 's/^/  /'
}
