# SPDX-License-Identifier: GPL-2.0
#
# rdma_resolve_addrinfo() of the current librdmacm, against the virtual HCA's SA.
# run: kernel=6.12 device=vhca conda=rdma-core modules=kcma

# shellcheck source=tests/vhca/fabric.sh
. "$TREE/tests/vhca/fabric.sh"

subnet() {
	modprobe ib_uverbs && vhca_load && vhca plug 0 && vhca plug 1 || return
	for _ in {1..9}; do
		vhca service 21 1061b58 store || return
	done
}

require "the subnet comes up" subnet
busybox mount -t tmpfs none "$CONDA/etc/libibverbs.d"
echo "driver ipathverbs" >"$CONDA/etc/libibverbs.d/ipathverbs.driver"
LD_LIBRARY_PATH=$CONDA/lib "$BIN/ib_addrinfo"
