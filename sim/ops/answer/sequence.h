/* The answer of an op that is a row of kernels on one chip. */
#pragma once

#include "sim/ops/answer/job.h"
#include "sim/schedule/sequence.h"

/* Times it and reports it, with each kernel's time among the details. */
bool tr_answer_sequence(tr_job *job, const tr_sequence *sequence, tr_error *error);
