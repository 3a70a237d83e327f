/* The answer of an op that is a list of kernels on one chip. */
#pragma once

#include "sim/ops/answer/job.h"
#include "sim/schedule/action_list.h"

/* Times it and reports it, with each kernel's time among the details. `flops` are the
 * useful ones. */
bool tr_answer_kernels(tr_job *job, const tr_action_list *list, double flops, tr_error *error);
