// SPDX-License-Identifier: GPL-2.0
/*
 * Idle time for the benchmark: from each halt to the next interrupt, on a machine with one CPU.
 * Since Linux 7.3 the kernel's own account is good only to a tick.
 */
#include <linux/module.h>
#include <linux/timekeeping.h>
#include <linux/tracepoint.h>

static u64 idle_ns;
module_param(idle_ns, ullong, 0444);
MODULE_PARM_DESC(idle_ns, "Result: idle time since the module was loaded");

static u64 idle_since;

static void wake(void *data)
{
	if (idle_since)
		idle_ns += ktime_get_mono_fast_ns() - idle_since;
	idle_since = 0;
}

static void change_idle_state(void *data, unsigned int state, unsigned int cpu)
{
	if (state == UINT_MAX)
		wake(data);
	else
		idle_since = ktime_get_mono_fast_ns();
}

static void attach(struct tracepoint *point, void *attached)
{
	void *probe = NULL;

	if (!strcmp(point->name, "cpu_idle"))
		probe = change_idle_state;
	if (!strcmp(point->name, "local_timer_entry") || !strcmp(point->name, "irq_handler_entry"))
		probe = wake;
	if (probe && !tracepoint_probe_register(point, probe, NULL))
		++*(int *)attached;
}

/* The module stays until the guest ends. */
static int __init idle_clock_init(void)
{
	int attached = 0;

	for_each_kernel_tracepoint(attach, &attached);
	WARN_ON(attached != 3);
	return 0;
}
module_init(idle_clock_init);

MODULE_DESCRIPTION("Idle time in nanoseconds, for the benchmark");
MODULE_LICENSE("GPL");
