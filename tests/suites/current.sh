# SPDX-License-Identifier: GPL-2.0
#
# The example programs of the current rdma-core, from conda-forge.
# run: kernel=6.12 device=rxe conda=rdma-core
# run: kernel=6.1 device=siw conda=rdma-core

PATH=$CONDA/bin:$PATH

uses_its_own_library() { ldd "$(command -v rping)" | grep "$CONDA/.*librdmacm"; }

require "device" soft_device
mount -o bind /etc/libibverbs.d "$CONDA/etc/libibverbs.d"
require "rping uses the current librdmacm" uses_its_own_library
. "$TREE/tests/lib/examples.sh"
[[ $MODULES == stock ]] || LD_LIBRARY_PATH=$CONDA/lib "$BIN/abi" 'current_*' || exit
check "no id is left" await 30 no_ids
