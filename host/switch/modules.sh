# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154
#
# Finding, comparing and loading rdma_cm and rdma_ucm. A module's source is
# "stock", a file of kcma's, nothing for "not loaded", or "gone" for a build of
# kcma that is loaded but whose file is no more.

declare -A gone_build

build_of() { basenc --base16 -w0 "/sys/module/$1/notes/.note.gnu.build-id"; }

# is_loaded MODULE SOURCE: two builds can have one version, but not one build id.
is_loaded() {
	case $2 in
	'' | stock) [[ $(whose "$1") == "$2" ]] ;;
	gone) [[ $(whose "$1") && $(build_of "$1") == "${gone_build[$1]}" ]] ;;
	*) [[ $(whose "$1") == kcma ]] && grep -qF "$(build_of "$1")" <(basenc --base16 -w0 "$2") ;;
	esac
}

# kcma_files MODULE DIRECTORY...: those that are for the running kernel.
kcma_files() {
	local file

	while IFS= read -r file; do
		[[ $(modinfo -F version "$file") != kcma-* ||
		   $(modinfo -F vermagic "$file") != "$release "* ]] || echo "$file"
	done < <(find -H "${@:2}" -type f -name "$1.ko" 2>/dev/null)
}

# source_of kcma|stock MODULE
source_of() {
	local version

	if [[ $1 == kcma ]]; then
		kcma_files "$2" "$directory" | grep -m1 .
	else
		version=$(modinfo -F version "$2" 2>/dev/null) && [[ $version != kcma-* ]] && echo stock
	fi
}

# Sets old[MODULE] to what would bring the loaded module back.
note_loaded() {
	local file

	old[$1]=$(whose "$1")
	[[ ${old[$1]} == kcma ]] || return 0
	old[$1]=gone gone_build[$1]=$(build_of "$1")
	while IFS= read -r file; do
		if is_loaded "$1" "$file" && cp "$file" "$work/$1.ko"; then
			old[$1]=$work/$1.ko
			return
		fi
	done < <(kcma_files "$1" "$STATE" "$directory" "$INSTALLED/$release")
}

unload() { [[ ! $(whose "$1") ]] || rmmod "$1"; }

# load MODULE SOURCE: with its options from modprobe.d and the kernel's command line.
load() {
	local options

	[[ $2 ]] || return 0
	[[ $2 != gone ]] || return
	options=$(modprobe --show-depends --ignore-install "$1" | sed -n '$s/^insmod [^ ]* *//p')
	"$here/load" "$2" "$1" "$options" && is_loaded "$1" "$2"
}

# Until we exit, a modprobe of anything that needs rdma_cm waits for our lock.
# It would otherwise load the wrong pair, or connect before the settings are back.
hold_off_modprobe() {
	mkdir -p "${GATE%/*}" &&
		awk -F: -v wait="flock $LOCK rm -f $GATE" '/\/rdma_cm\.ko/ {
			sub(/.*\//, "", $1)
			sub(/\.ko.*/, "", $1)
			print "install", $1, wait, "&& modprobe", $1, "$CMDLINE_OPTS"
		}' "/lib/modules/$release/modules.dep" >"$GATE"
}
