// SPDX-License-Identifier: GPL-2.0
#include "id.h"

#define CREATE_TRACE_POINTS
#include "trace.h"
