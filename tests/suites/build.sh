# SPDX-License-Identifier: GPL-2.0
#
# The probes, and the kernels that the build refuses.
# run: host=1 modules=kcma

require "the kernels are set up" "$TREE/tests/rig/setup" 6.1 7.3
"$TREE/tests/build/run" "${CASE-}"
