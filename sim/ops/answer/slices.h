/* The search for the slice of a torus. Each candidate is the op's whole answer on one slice. */
#pragma once

#include "sim/ops/answer/job.h"

/* Answers the job on its fastest slice, the most compact in a tie, and sets its mapping. */
bool tr_answer_on_best_slice(const tr_op *op, tr_job *job, tr_error *error);
