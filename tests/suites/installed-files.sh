# SPDX-License-Identifier: GPL-2.0
#
# What a developer gets from an installation: headers, a manual and a licence.
# run: host=1 make=examples

PREFIX=$TREE/build/$KERNEL/examples/prefix

# compiles HEADER COMPILER FLAG...
compiles() {
	echo "#include <$1>" | "${@:2}" -I"$PREFIX/include/kcma" -Wall -Wextra -Wshadow -Werror \
		-fsyntax-only -
}

manual() { MANWIDTH=200 man --warnings -l "$PREFIX/share/man/man3/libkcma.3"; }

manual_has_every_prototype() {
	local text prototype

	text=$(manual | tr -d ' \t\n')
	tr -d ' \t\n' <"$PREFIX/include/kcma/libkcma.h" |
		grep -oE '(int|constchar\*)kcma_[a-z_]+\([^)]*\);' >prototypes
	equal "$(wc -l <prototypes)" "$(nm -D "$PREFIX/lib/libkcma.so" | grep -c ' T kcma_')" || return
	while read -r prototype; do
		[[ $text == *"$prototype"* ]] || { echo "no $prototype"; return 1; }
	done <prototypes
}

manual_has_every_event() {
	local text event

	text=$(manual)
	grep -ohP '\b(RDMA_CM|KCMA)_EVENT_\K[A-Z_]+' /usr/include/rdma/rdma_cma.h \
		"$PREFIX/include/kcma/kcma.h" >events || return
	while read -r event; do
		[[ $text == *"$event"* ]] || { echo "no $event"; return 1; }
	done <events
}

manual_has_no_warning() { equal "$(manual 2>&1 >/dev/null)" ""; }

any_program_may_use() { equal "$(grep -rL 'SPDX-License-Identifier: .* OR Linux-OpenIB' "$@")" ""; }

# A module's -I must bring in no header that the kernel has, and no search must find symbols.
nothing_passes_for_the_kernels() {
	equal "$(cd "$PREFIX/include/kcma/kernel" && echo ./*/*)" \
		"./kcma/cm.h ./kcma/sdp.h ./uapi/kcma.h" &&
		equal "$(find "$PREFIX" -name '*.symvers' -o -name rdma -o -name linux -o \
			-name 'rdma_*.h' -o -name 'ib_*.h')" ""
}

check "libkcma.h compiles alone as C" compiles libkcma.h gcc -x c -std=c11
check "libkcma.h compiles alone as C++" compiles libkcma.h g++ -x c++
check "the manual has every prototype" manual_has_every_prototype
check "the manual has every event" manual_has_every_event
check "the manual has no warning" manual_has_no_warning
check "the library, headers and examples have rdma-core's licence" any_program_may_use \
	"$PREFIX/include" "$PREFIX/share/doc/libkcma/examples" "$TREE"/shim/lib/*.[ch]
check "nothing passes for the kernel's own headers or symbols" nothing_passes_for_the_kernels
