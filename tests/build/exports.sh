# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Our exports and their CRCs are stock's, or no module is linked.

# The real cma/Kbuild, around a module of the exports given.
small_module() {
	mkdir -p source/cma source/ucma
	touch source/ucma/Kbuild
	{
		cat "$tree/cma/Kbuild"
		echo 'rdma_cm-y := small.o'
	} >source/cma/Kbuild
	{
		echo '#include <linux/export.h>'
		printf '%s\n' "$@" | sed -E 's/.*\((.*)\)/int \1; &;/'
		echo 'static const char license[] __used __section(".modinfo") = "license=GPL";'
	} >source/cma/small.c
}

test_a_module_is_linked_only_with_stocks_exports_and_crcs() {
	use_kernel 6.1
	doctor "$headers/Module.symvers" '/\/rdma_cm\t/{/\trdma_(listen|notify)\t/!d}'
	copy_source

	small_module 'EXPORT_SYMBOL_GPL(rdma_listen)' 'EXPORT_SYMBOL(rdma_novel)' \
		'EXPORT_SYMBOL(kcma_own)'
	refused kbuild modules
	said 'rdma_notify: kcma lacks it' 'rdma_novel: only kcma has it' 'in kcma EXPORT_SYMBOL_GPL'
	[[ $(grep -c '^    ' output) == 3 ]]

	small_module 'EXPORT_SYMBOL(rdma_listen)' 'EXPORT_SYMBOL(rdma_notify)'
	sed -i 's/^override /unused-/' source/cma/Kbuild
	refused kbuild modules
	said "rdma_listen: EXPORT_SYMBOL with CRC $(awk '$2 == "rdma_listen" { print $1 }' \
		"$headers/Module.symvers"), but in kcma"
	[[ ! -e source/cma/rdma_cm.ko ]]

	small_module 'EXPORT_SYMBOL(rdma_listen)' 'EXPORT_SYMBOL(rdma_notify)'
	kbuild modules CONFIG_DEBUG_INFO_BTF_MODULES=
	[[ -e source/cma/rdma_cm.ko ]]
}

# Debian builds no kernel with gendwarfksyms, so a script stands in for the tool.
test_gendwarfksyms_gives_stocks_crcs() {
	use_kernel 7.3
	doctor "$headers/Module.symvers" \
		'/\/rdma_cm\t/{/\trdma_listen\t/!d; s/^0x0+/0x12345678/}'
	printf '0x00000001\tmodule_layout\tvmlinux\tEXPORT_SYMBOL\t\n' >>"$headers/Module.symvers"
	own_directory "$headers/scripts"
	rm -rf "$headers/scripts/gendwarfksyms"
	install -D /dev/stdin "$headers/scripts/gendwarfksyms/gendwarfksyms" <<-'EOF'
		#!/bin/sh
		sed 's/.*/#SYMVER & 0xaaaaaaaa/'
	EOF
	copy_source
	small_module 'EXPORT_SYMBOL(rdma_listen)' 'EXPORT_SYMBOL(kcma_own)'
	kbuild modules CONFIG_MODVERSIONS=y CONFIG_GENDWARFKSYMS=y CONFIG_DEBUG_INFO_BTF_MODULES=
	grep -P '^0x12345678\trdma_listen\t' source/Module.symvers
	grep -P '^0xaaaaaaaa\tkcma_own\t' source/Module.symvers
}
