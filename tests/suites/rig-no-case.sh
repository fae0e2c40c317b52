# SPDX-License-Identifier: GPL-2.0
#
# The rig notices that only the set-up of this suite passed.
# run: modules=kcma CASE=misspelt
#
# fails: ^CASE=misspelt selects no case$

check "the set-up" true
"$BIN/faulty"
