// SPDX-License-Identifier: GPL-2.0
/* Calls and shell commands on other threads. */
#include <linux/kthread.h>
#include <linux/llist.h>
#include <linux/sched/task.h>
#include <linux/umh.h>
#include "internal.h"

#define COMMAND_MAX 1024

struct job {
	struct llist_node node;
	int (*fn)(void *arg);
	void *arg;
	struct task_struct *task;
	struct completion done;
	bool started;
	int result;
};

static LLIST_HEAD(jobs);

static int job_main(void *arg)
{
	struct job *job = arg;

	WRITE_ONCE(job->started, true);
	job->result = job->fn(job->arg);
	complete_all(&job->done);
	return 0;
}

struct job *job_start(int (*fn)(void *arg), void *arg)
{
	struct job *job = cmtest_alloc(sizeof(*job));

	job->fn = fn;
	job->arg = arg;
	init_completion(&job->done);
	job->task = kthread_create(job_main, job, "cmtest_job");
	OK(PTR_ERR_OR_ZERO(job->task));
	get_task_struct(job->task);
	llist_add(&job->node, &jobs);
	wake_up_process(job->task);
	return job;
}
EXPORT_SYMBOL_GPL(job_start);

static int destroy_endpoint(void *ep)
{
	ep_destroy(ep);
	return 0;
}

struct job *job_destroy(struct endpoint *ep)
{
	return job_start(destroy_endpoint, ep);
}
EXPORT_SYMBOL_GPL(job_destroy);

static int run_shell(void *command)
{
	return call_usermodehelper("/bin/sh", (char *[]){ "sh", "-ec", command, NULL },
				   (char *[]){ "PATH=/usr/sbin:/usr/bin", NULL }, UMH_WAIT_PROC);
}

struct job *job_shell(const char *fmt, ...)
{
	char *command = cmtest_alloc(COMMAND_MAX);
	va_list args;

	va_start(args, fmt);
	EXPECT(vsnprintf(command, COMMAND_MAX, fmt, args) < COMMAND_MAX);
	va_end(args);
	return job_start(run_shell, command);
}
EXPORT_SYMBOL_GPL(job_shell);

bool job_done(struct job *job)
{
	return completion_done(&job->done);
}
EXPORT_SYMBOL_GPL(job_done);

bool job_blocked(struct job *job)
{
	return READ_ONCE(job->started) && READ_ONCE(job->task->__state) == TASK_UNINTERRUPTIBLE;
}
EXPORT_SYMBOL_GPL(job_blocked);

int job_wait(struct job *job)
{
	return wait_for_completion_timeout(&job->done, cmtest_patience()) ? job->result : -ETIME;
}
EXPORT_SYMBOL_GPL(job_wait);

void jobs_join(void)
{
	struct job *job;

	llist_for_each_entry(job, llist_del_all(&jobs), node) {
		wait_for_completion(&job->done);
		kthread_stop(job->task);
		put_task_struct(job->task);
	}
}
