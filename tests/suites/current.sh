# SPDX-License-Identifier: GPL-2.0
#
# The example programs of the current rdma-core, from conda-forge.
# run: kernel=6.12 device=rxe conda=rdma-core
# run-all: device=siw conda=rdma-core

PATH=$CONDA/bin:$PATH

uses_its_own_library() { ldd "$(command -v rping)" | grep "$CONDA/.*librdmacm"; }

require "device" soft_device
mount -o bind /etc/libibverbs.d "$CONDA/etc/libibverbs.d"
require "rping uses the current librdmacm" uses_its_own_library
. "$TREE/tests/lib/examples.sh"
next_port
cmtime="cmtime -C $ADDR4 -b $ADDR4 -p $port -c 30"
# It also connects with made-up QP numbers, which iWARP cannot. On one device the
# two ends need different ones.
ready=tcp_listening except_on_siw check "cmtime" pair "$cmtime -L" "$cmtime -q 5000"
LD_LIBRARY_PATH=$CONDA/lib "$BIN/abi" 'current_*' || exit
