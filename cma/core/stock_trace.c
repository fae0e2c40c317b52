// SPDX-License-Identifier: GPL-2.0
#include "core/id.h"

#define TRACE_INCLUDE_PATH core
#define TRACE_INCLUDE_FILE stock_trace
#define CREATE_TRACE_POINTS
#include "core/stock_trace.h"
